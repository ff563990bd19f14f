import math

import numpy as np
import pytest

from dreambox import sdk


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        (sdk.box(1, 2, 3), 6),
        (sdk.sphere(1, 64), 4 / 3 * math.pi),
        (sdk.cylinder(1, 2, 64), 2 * math.pi),
        (sdk.cone(1, 3, 64), math.pi),
        (sdk.torus(2, 0.5, 64, 48), math.pi**2),
        (sdk.box().faceted().transformed(sdk.transform(scale=-2)) + sdk.box(), 9),
        (sdk.box().transformed(sdk.transform(scale=(-2, 1, 1), yaw=1)), 2),
    ],
)
def test_a_shape_is_closed_and_faces_outwards(mesh, volume):
    mesh = mesh.triangles()
    a, b, c = (mesh.vertices["position"][corner::3] + 5 for corner in range(3))
    assert (np.cross(a, b) * c).sum() / 6 == pytest.approx(volume, rel=0.01)
    normals = mesh.vertices["normal"]
    assert np.allclose(np.linalg.norm(normals, axis=1), 1)
    assert (normals * mesh.faceted().vertices["normal"]).sum(axis=1).min() > 0.3
