"""Text from carts and files, made safe to show, and the standard streams that show it."""

import os
import re
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

# C0 and C1 controls but tab and newline; line separators; direction overrides; halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

MAX_BACKLOG = 4 << 20
WRITE_SECONDS, LAST_WRITE_SECONDS = 0.05, 0.5


def printable(text: str) -> str:
    """The text with each control code spelled out, as in `\\x1b`. It keeps its tabs and lines."""
    return _UNSAFE.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    """A name or a title that cannot pass itself off as further lines of output."""
    return printable(str(text)).replace("\n", "\\n")


class _BackgroundWriter:
    """Writes to a file from a thread of its own, so that nobody else waits for a reader that never comes."""

    def __init__(self, file: int) -> None:
        self._file, self._process = file, os.getpid()
        self._backlog: deque[bytes] = deque()
        self._size = 0
        self._change = threading.Condition()
        threading.Thread(target=self._deliver, name="dreambox output", daemon=True).start()

    def send(self, data: bytes) -> None:
        """While the reader keeps up, it returns once the data is written. Past the backlog, it is dropped."""
        if self._process != os.getpid():  # a forked child has no such thread
            os.write(self._file, data)
            return
        with self._change:
            keeps_up = not self._backlog
            if self._size < MAX_BACKLOG:
                self._backlog.append(data)
                self._size += len(data)
                self._change.notify_all()
        if keeps_up:
            self.wait(WRITE_SECONDS)

    def wait(self, seconds: float) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._backlog, seconds)

    def _deliver(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._backlog)
                count, data = len(self._backlog), b"".join(self._backlog)
            with suppress(OSError), os.fdopen(self._file, "wb", closefd=False) as file:
                file.write(data)
            with self._change:
                for _ in range(count):
                    self._size -= len(self._backlog.popleft())
                self._change.notify_all()


class _PrintableStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.background: _BackgroundWriter | None = None

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # click tells text streams from binary ones by this error
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        encoding = self._stream.encoding or "utf-8"  # on Windows, a pipe's may lack a title's letters
        data = printable(text).encode(encoding, "backslashreplace")
        if self.background:
            self.background.send(data)
        else:
            self._stream.write(data.decode(encoding))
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
        for stream in _printable_streams():
            if stream.background:
                stream.background.wait(LAST_WRITE_SECONDS)
        sys.stdout, sys.stderr = streams


def stop_waiting_for_readers() -> None:
    """Inside `printable_streams`: a launcher may never read our output, and that must not freeze the game."""
    for stream in _printable_streams():
        with suppress(OSError):  # it is no file
            stream.flush()
            stream.background = stream.background or _BackgroundWriter(stream.fileno())


def _printable_streams() -> list[_PrintableStream]:
    streams: set[object] = {sys.stdout, sys.stderr}
    return [stream for stream in streams if isinstance(stream, _PrintableStream)]
