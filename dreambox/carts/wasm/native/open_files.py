"""What the native `fs_*` imports know of a program's files. One game reads 60,000 times as it starts."""

from typing import Annotated

from dreambox.jit import Span, Struct, u8

HANDLES = 32
BUFFER_SIZE = 16384


class OpenFile(Struct):
    is_open: int
    size: int
    position: int
    furthest: int  # that it can seek to
    # The part of the file that is in `buffer`. It is (0, -1) for none, which even an empty read misses.
    start: int
    end: int
    buffer: Annotated[Span[u8], BUFFER_SIZE]


class OpenFiles(Struct):
    errno: int  # its address in the program's memory, checked; -1 until the program has been asked
    files: Annotated[Span[OpenFile], HANDLES + 1]  # by handle; 0 is never open
