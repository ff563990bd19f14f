"""The matrix register. Its native imports work on the same sixteen numbers, with the same kernel."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.jit import kernel
from dreambox.plumbing.saved import Saved

NAN_BITS = 0x7FC00000  # every NaN that is computed becomes this one, since CPUs differ in a NaN's bits


@kernel
def component(vector: Any, matrix: Any, i: int) -> Any:
    """Of vector x matrix. Python runs it too, on whole arrays: `@` sums in an order that varies by CPU."""
    return (
        vector[0] * matrix[i]
        + vector[1] * matrix[4 + i]
        + vector[2] * matrix[8 + i]
        + vector[3] * matrix[12 + i]
    )


class MatrixRegister:
    """Sixteen float32 in `rows`, zero at boot, for row vectors."""

    def __init__(self) -> None:
        self.rows = np.zeros((4, 4), np.float32)

    def load(self, matrix: ArrayLike) -> None:
        self.rows[:] = np.reshape(matrix, (4, 4))

    def multiply(self, matrix: ArrayLike) -> None:
        """register = register x matrix."""
        self.rows[:] = _product(self.rows, matrix)

    def transform(self, vectors: ArrayLike) -> NDArray[np.float32]:
        """Each vec4 x register."""
        return _product(vectors, self.rows)

    def save_state(self) -> Saved:
        return {"rows": self.rows.tobytes()}

    def load_state(self, saved: Saved) -> None:
        self.load(np.frombuffer(saved["rows"], np.float32))


def _product(vectors: ArrayLike, matrix: ArrayLike) -> NDArray[np.float32]:
    with np.errstate(all="ignore"):
        x, y, z, w = np.moveaxis(np.asarray(vectors, np.float32), -1, 0)
        numbers = np.asarray(matrix, np.float32).reshape(16)
        product = np.stack([component((x, y, z, w), numbers, i) for i in range(4)], axis=-1)
    return np.where(np.isnan(product), np.uint32(NAN_BITS).view(np.float32), product)
