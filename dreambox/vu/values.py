"""Vectors and matrices as users give them."""

import struct
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from dreambox.vu.program import VuError

if TYPE_CHECKING:
    from pyglm import glm

type Constant = ArrayLike | glm.vec4 | glm.mat4
FLOAT = np.dtype(np.float32)
_GLM_FLOATS = "vec4", "mat4x4"
_pack_vector = struct.Struct("=4f").pack


def floats(values: Constant, what: str) -> NDArray[np.float32]:
    try:
        return np.asarray(values, FLOAT)
    except (TypeError, ValueError) as error:
        raise VuError(f"{what} must be a regular array of numbers: {error}") from None


def constant_bytes(value: Constant) -> bytes:
    """One slot from four numbers, or four slots from the columns of a 4x4 matrix."""
    # The usual forms go first, for speed.
    if type(value) is ndarray and value.dtype is FLOAT:
        if (shape := value.shape) == (4,):
            return value.tobytes()
        if shape == (4, 4):
            return value.T.copy().tobytes()
    if isinstance(value, tuple):
        try:
            return _pack_vector(*value)
        except struct.error, OverflowError:
            pass
    if type(value).__name__ in _GLM_FLOATS:  # by name, as most programs never import PyGLM
        return bytes(value.to_bytes())  # type: ignore[union-attr]
    array = floats(value, "a constant")
    if array.shape not in ((4,), (4, 4)):
        raise VuError(f"a constant is 4 numbers or a 4x4 matrix, not an array of shape {array.shape}")
    return array.tobytes("F")
