"""Text from carts and files, made safe to show."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

# C0 and C1 controls but tab and newline; line separators; direction overrides; halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each control code spelled out, as in `\\x1b`. It keeps its tabs and lines."""
    return _UNSAFE.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    """A name or a title that cannot pass itself off as further lines of output."""
    return printable(str(text)).replace("\n", "\\n")


class _PrintableStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # click tells text streams from binary ones by this error
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        encoding = self._stream.encoding or "utf-8"  # on Windows, a pipe's may lack a title's letters
        self._stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _ErrorStream(_PrintableStream):
    """If it is closed or full, its text is dropped: that must not end a game, or change the exit status."""

    def write(self, text: str) -> int:
        try:
            super().write(text)
            self._stream.flush()
        except OSError:
            with Path(os.devnull).open("wb") as nothing:
                os.dup2(nothing.fileno(), self._stream.fileno())
        return len(text)


@contextmanager
def printable_streams() -> Iterator[None]:
    """Whatever goes to `sys.stdout` and `sys.stderr` is made printable, be it by `logging` or a traceback."""
    streams = sys.stdout, sys.stderr
    sys.stdout = sys.stdout and _PrintableStream(sys.stdout)
    sys.stderr = sys.stderr and _ErrorStream(sys.stderr)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams
