"""Native code written in Python.

A `@kernel` is a numba function over structs, spans and lanes. An `@entry` is a kernel that Python, or
other native code, can call. The entries of one module are compiled together by a child process and
cached as machine code, so a warm start never imports numba.

A kernel allocates nothing and raises nothing. Its integers are 64-bit, and a `float32` times a literal
is a `float64`. For the same result on every CPU it uses no libm function, and clamps a float before
turning it into an integer. With DREAMBOX_CHECKED=1 every access through a span is bounds-checked, and a
miss kills the process.
"""

from dreambox.jit.entries import entry, kernel, prepare, stage
from dreambox.jit.memory import (
    Address,
    Span,
    Struct,
    address_of,
    allocate,
    call_native,
    copy,
    f32,
    f64,
    fill,
    i8,
    i16,
    i32,
    i64,
    prefetch,
    reinterpret,
    scratch,
    span_at,
    span_of,
    u8,
    u16,
    u32,
)

__all__ = [
    "Address",
    "Span",
    "Struct",
    "address_of",
    "allocate",
    "call_native",
    "copy",
    "entry",
    "f32",
    "f64",
    "fill",
    "i8",
    "i16",
    "i32",
    "i64",
    "kernel",
    "prefetch",
    "prepare",
    "reinterpret",
    "scratch",
    "span_at",
    "span_of",
    "stage",
    "u8",
    "u16",
    "u32",
]
