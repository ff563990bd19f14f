"""`span_of` for ctypes arrays."""

import ctypes
from typing import Any

from dreambox import jit


def span_of(buffer: Any) -> jit.Span[Any]:
    if isinstance(buffer, ctypes.Array):
        return jit.Span(ctypes.addressof(buffer), len(buffer), ctypes.py_object(buffer))
    return jit.span_of(buffer)
