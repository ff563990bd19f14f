import math

import numpy as np
import pytest
from pyglm import glm

from dreambox import sdk


def test_a_transform_scales_then_rolls_pitches_yaws_and_moves():
    x, y, z = glm.vec3(1, 0, 0), glm.vec3(0, 1, 0), glm.vec3(0, 0, 1)
    expected = glm.translate(x) * glm.rotate(0.3, y) * glm.rotate(0.5, x) * glm.rotate(0.7, z)
    made = sdk.transform(x, yaw=0.3, pitch=0.5, roll=0.7, scale=np.array([1, 2, 3]))
    assert np.allclose(made, glm.scale(expected, glm.vec3(1, 2, 3)), atol=1e-6)


def test_the_camera_gives_depth_from_0_to_1_and_can_look_straight_down():
    camera = sdk.Camera((0, 10, 0), near=2, far=10, fov=math.pi / 2)
    clips = [camera.projection * camera.view * glm.vec4(0, height, 0, 1) for height in (8, 0)]
    assert [clip.z / clip.w for clip in clips] == pytest.approx([0, 1], abs=1e-6)
    assert camera.to_screen((5, 0, -5)) == pytest.approx((440, 120))
    assert camera.to_screen((0, 11, 0)) is None


def test_compose_and_locate_agree_with_pyglm():
    a, b = sdk.transform((1, 2, 3), yaw=1, scale=2), sdk.transform((4, 5, 6), pitch=2)
    assert np.allclose(sdk.compose(a, b, a), a * b * a, atol=1e-5)
    assert np.allclose(sdk.locate(a, (7, 8, 9)), a * glm.vec3(7, 8, 9))
    assert np.allclose(sdk.Camera((1, 2, 3), (4, 0, 1)).view, glm.lookAt((1, 2, 3), (4, 0, 1), (0, 1, 0)))
