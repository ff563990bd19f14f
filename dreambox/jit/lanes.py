"""Sixteen values at once. LLVM lowers them to AVX-512, AVX2, SSE or NEON, always with the same result.

A compiler vectorises a plain loop only when it can prove that safe, and gives up without a word. With lanes
a kernel is SIMD by construction, and still reads as arithmetic. Sixteen is a 4x4 block of pixels, and the
same on every CPU, so there is one pipeline to write and to test.

Operators and `abs` work lane by lane. A scalar operand takes the type of the lanes, so no
literal promotes them. Integers wrap. `minimum(a, b)` and `maximum(a, b)` give `b` where either is NaN,
so `clamp` is safe for any input. `backend/lanes.py` compiles all of this.
"""

# The bodies are in the backend.
# mypy: disable-error-code="empty-body"

import ctypes
from typing import TYPE_CHECKING, Any, Self

from dreambox.jit.entries import kernel
from dreambox.jit.memory import Span

LANES = 16


class Mask:
    """A truth for each lane."""

    if TYPE_CHECKING:

        def __and__(self, other: Self) -> Self: ...
        def __or__(self, other: Self) -> Self: ...
        def __xor__(self, other: Self) -> Self: ...
        def __invert__(self) -> Self: ...


if TYPE_CHECKING:

    class Lanes:
        def __add__(self, other: Self | float) -> Self: ...
        def __radd__(self, other: float) -> Self: ...
        def __sub__(self, other: Self | float) -> Self: ...
        def __rsub__(self, other: float) -> Self: ...
        def __mul__(self, other: Self | float) -> Self: ...
        def __rmul__(self, other: float) -> Self: ...
        def __truediv__(self, other: Self | float) -> Self: ...
        def __rtruediv__(self, other: float) -> Self: ...
        def __and__(self, other: Self | int) -> Self: ...
        def __or__(self, other: Self | int) -> Self: ...
        def __xor__(self, other: Self | int) -> Self: ...
        def __lshift__(self, other: Self | int) -> Self: ...
        def __rshift__(self, other: Self | int) -> Self: ...
        def __neg__(self) -> Self: ...
        def __abs__(self) -> Self: ...
        def __lt__(self, other: Self | float) -> Mask: ...
        def __le__(self, other: Self | float) -> Mask: ...
        def __gt__(self, other: Self | float) -> Mask: ...
        def __ge__(self, other: Self | float) -> Mask: ...
        def __eq__(self, other: Self | float) -> Mask: ...  # type: ignore[override]
        def __ne__(self, other: Self | float) -> Mask: ...  # type: ignore[override]
        def __getitem__(self, lane: int) -> Any: ...
        def __init__(self, value: Lanes | float) -> None: ...

    class Floats(Lanes): ...

    class Ints(Lanes): ...

    class Shorts(Lanes): ...

else:
    Lanes = ctypes.Array

    class Floats(Lanes):
        """float32. As for the others, `Floats(x)` repeats a scalar or converts other lanes."""

        _type_, _length_ = ctypes.c_float, LANES

    class Ints(Lanes):
        """int32. From floats, which must be in range, it truncates."""

        _type_, _length_ = ctypes.c_int32, LANES

    class Shorts(Lanes):
        """int16. From `Ints` it saturates."""

        _type_, _length_ = ctypes.c_int16, LANES


def lane_numbers() -> Ints:
    """0 to 15."""


def load[Same: Lanes](kind: type[Same], span: Span[Any], index: int) -> Same:
    """The lanes whose bytes start at an item."""


def store(span: Span[Any], index: int, value: Lanes) -> None: ...


def store_triples(span: Span[Any], index: int, value: Ints) -> None:
    """The low three bytes of each lane, side by side."""


def merge[Same: Lanes](span: Span[Same], index: int, mask: Mask, value: Same) -> None:
    """Store only the lanes of the mask."""


def gather[Same: Lanes](
    kind: type[Same], count: int, span: Span[Any], indices: Span[int]
) -> tuple[Same, ...]:
    """For each of sixteen indices, the `count` numbers that start at that item: 4, 8 or 16 bytes of them.

    These are plain loads and shuffles, which beat the gather instructions.
    """


def pick_bytes(span: Span[Any], first: int, second: int, order: Shorts) -> Shorts:
    """Each half picks among the sixteen bytes that start at one of two items.

    A byte of `order` is the number of a byte, from 0 to 15, or 128 for a zero.
    """


def transpose_pairs(a: Shorts, b: Shorts, c: Shorts, d: Shorts) -> tuple[Shorts, Shorts, Shorts, Shorts]:
    """In each half, result n has the nth pair of lanes of a, b, c and d."""


def select[Same: Lanes](mask: Mask, chosen: Same | float, otherwise: Same | float) -> Same:
    """One of the two may be a scalar."""


def minimum[Same: Lanes](a: Same | float, b: Same | float) -> Same: ...


def maximum[Same: Lanes](a: Same | float, b: Same | float) -> Same: ...


def bits(mask: Mask) -> int:
    """Bit n is lane n."""


def lowest_bit(value: int) -> int:
    """The position of the lowest set bit of a nonzero integer."""


def bit_cast[Same: Lanes](kind: type[Same], value: Lanes) -> Same: ...


def float_bits(value: float) -> int:
    """The bits of a scalar float32, as a signed integer."""


def floor(value: Floats) -> Floats: ...


def nearest(value: Floats) -> Floats:
    """The nearest whole number, and the even one of two."""


def sqrt(value: Floats) -> Floats: ...


def shift_unsigned[Same: Lanes](value: Same, places: int) -> Same:
    """A right shift that brings in zeros."""


def add_saturated(a: Shorts, b: Shorts) -> Shorts: ...


def multiply_high(a: Shorts, b: Shorts | int) -> Shorts:
    """(a * b) >> 16, both taken as unsigned."""


def multiply_fraction(a: Shorts, b: Shorts | int) -> Shorts:
    """a * b / 32768, rounded to nearest. They may not both be -32768."""


def interleave[Same: Lanes](a: Same, b: Same) -> tuple[Same, Same]:
    """a[0], b[0], a[1], b[1] and so on."""


@kernel
def clamp[Same: Lanes](value: Same, low: Same | float, high: Same | float) -> Same:
    return minimum(maximum(value, low), high)


@kernel
def store_interleaved[Same: Lanes](span: Span[Any], four: Span[Same]) -> None:
    """Each lane's four 32-bit numbers, one after another."""
    (even_low, even_high), (odd_low, odd_high) = interleave(four[0], four[2]), interleave(four[1], four[3])
    first, second = interleave(even_low, odd_low)
    third, fourth = interleave(even_high, odd_high)
    store(span, 0, first)
    store(span, LANES, second)
    store(span, 2 * LANES, third)
    store(span, 3 * LANES, fourth)
