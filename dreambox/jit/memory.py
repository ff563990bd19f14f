"""Memory that Python and kernels share: structs and spans. `backend/memory.py` compiles them.

numba's arrays and records need its runtime, which counts references, and a wrapper that unpacks them at each
call. These are plain C data: Python owns them through ctypes, a kernel gets only pointers, and so the machine
code runs with no numba and no GIL.
"""

# The functions with no body exist only in kernels.
# mypy: disable-error-code="empty-body"

import ctypes
import inspect
import mmap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin, overload

import numpy as np

i8 = Annotated[int, ctypes.c_int8]
u8 = Annotated[int, ctypes.c_uint8]
i16 = Annotated[int, ctypes.c_int16]
u16 = Annotated[int, ctypes.c_uint16]
i32 = Annotated[int, ctypes.c_int32]
u32 = Annotated[int, ctypes.c_uint32]
i64 = Annotated[int, ctypes.c_int64]
f32 = Annotated[float, ctypes.c_float]
f64 = Annotated[float, ctypes.c_double]
Address = i64


class Span[T](ctypes.Structure):
    """A run of numbers or structs. In a kernel it has `len`, items, and slices that are never clamped.

    As a struct's field, `Span[i16]` points at memory elsewhere, which it keeps alive if Python assigned
    it, and `Annotated[Span[i16], 8]` is eight items in place: to Python, a ctypes array.
    """

    _fields_ = (("address", ctypes.c_int64), ("length", ctypes.c_int64), ("owner", ctypes.py_object))

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: slice) -> Span[T]: ...
        def __getitem__(self, index: int | slice) -> Any: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...


def c_type(annotation: Any) -> Any:
    """The ctypes type of a field."""
    if get_origin(annotation) is Annotated:
        base, detail = get_args(annotation)
        return c_type(get_args(base)[0]) * detail if isinstance(detail, int) else detail
    if get_origin(annotation) is Span:
        return Span
    return {int: ctypes.c_int64, float: ctypes.c_double}.get(annotation, annotation)


if TYPE_CHECKING:

    class Struct(ctypes.Structure): ...

else:

    class _Layout(type(ctypes.Structure)):
        def __init__(cls, *args):
            super().__init__(*args)
            cls._fields_ = [(name, c_type(kind)) for name, kind in inspect.get_annotations(cls).items()]

    class Struct(ctypes.Structure, metaclass=_Layout):
        """A C struct, declared by annotations. Kernels pass it by reference; assigning one copies it."""


def span_of(buffer: Any) -> Span[Any]:
    """In Python: a span over a contiguous NumPy array, a ctypes array or a bytes-like object."""
    if isinstance(buffer, ctypes.Array):
        return Span(ctypes.addressof(buffer), len(buffer), ctypes.py_object(buffer))
    array = buffer if isinstance(buffer, np.ndarray) else np.frombuffer(buffer, np.uint8)
    if not array.flags.c_contiguous:
        raise ValueError("a span needs a contiguous array")
    return Span(array.ctypes.data, array.size, array)


def allocate(item: Any, count: int) -> Any:
    """In Python: a zeroed, page-aligned ctypes array. A page costs nothing until it is touched."""
    kind = c_type(item) * count
    return kind.from_buffer(mmap.mmap(-1, ctypes.sizeof(kind), access=mmap.ACCESS_COPY))


def address_of(value: Struct | Span[Any]) -> int:
    """Where a struct, or a span's first item, is. Python may ask too."""
    return int(value.address) if isinstance(value, Span) else ctypes.addressof(value)


def span_at[T](item: type[T], address: int, length: int) -> Span[T]:
    """A span over raw memory."""


def reinterpret[T](span: Span[Any], item: type[T]) -> Span[T]:
    """The same bytes as items of another type. They need no alignment."""


def scratch[T](item: type[T], length: int) -> Span[T]:
    """Uninitialised items on the stack, until the kernel returns. The length is a constant."""


def copy[T](target: Span[T], source: Span[T]) -> None:
    """Copy all of `source` to the start of `target`. They may overlap."""


def fill(target: Span[Any], byte: int) -> None:
    """Set every byte."""


def prefetch(address: int, size: int) -> None:
    """Start to bring these bytes into the cache. Any address is harmless."""


def call_native(function: int, *arguments: int) -> int:
    """Call the C function at an address. Its arguments and its result are pointer-sized integers."""
