"""The matrix register."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


class MatrixRegister:
    """Sixteen float32 in `rows`, zero at boot, for row vectors."""

    def __init__(self) -> None:
        self.rows = np.zeros((4, 4), np.float32)

    def load(self, matrix: ArrayLike) -> None:
        self.rows[:] = np.reshape(matrix, (4, 4))

    def multiply(self, matrix: ArrayLike) -> None:
        """register = register x matrix."""
        self.rows[:] = _product(self.rows, np.reshape(matrix, (4, 4)))

    def transform(self, vectors: ArrayLike) -> NDArray[np.float32]:
        """Each vec4 x register."""
        return _product(vectors, self.rows)


def _product(vectors: ArrayLike, matrix: ArrayLike) -> NDArray[np.float32]:
    # Not `@`, whose order of sums depends on the CPU.
    with np.errstate(all="ignore"):
        terms = np.asarray(vectors, np.float32)[..., None] * np.asarray(matrix, np.float32)
        total: NDArray[np.float32] = terms[..., 0, :] + terms[..., 1, :] + terms[..., 2, :] + terms[..., 3, :]
    return total
