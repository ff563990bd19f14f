"""A game's end of the framebuffer stream: frames to standard output, and input from standard input."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable
from io import FileIO, RawIOBase
from typing import Self

from dreambox.input.controls import Event, KeyEvent
from dreambox.input.keys import KEY_NAMES
from dreambox.input.mouse import MouseButton, MouseState
from dreambox.quilt.packets import GREETING, PacketError, Pixels, decode_input, encode_frame
from dreambox.quilt.pipes import read_chunks, split_lines, widen, write_all

MAX_INPUT_LINE = 64
_MOUSE_BUTTONS = sum(MouseButton)


class GameSide:
    """A slow reader loses whole frames, unless `lossless`, which makes the game wait for it."""

    def __init__(self, incoming: RawIOBase, outgoing: RawIOBase, lossless: bool) -> None:
        self.closed = False
        """Whether the launcher has stopped reading for good."""
        self._incoming, self._outgoing, self._lossless = incoming, outgoing, lossless
        self._waiting: tuple[Pixels, float] | None = None
        self._in_flight = False
        self._change = threading.Condition()
        widen(outgoing)
        self._write(GREETING + b"\n\n")
        threading.Thread(target=self._send_frames, name="frames out", daemon=True).start()

    @classmethod
    def on_standard_streams(cls, lossless: bool) -> Self:
        """Take the pipes for ourselves: whatever a cart or a C library prints goes to standard error."""
        while (nothing := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass  # that filled the place of a standard stream which was not open
        side = cls(FileIO(os.dup(0), "r"), FileIO(os.dup(1), "w"), lossless)
        side.closed |= sys.stdout is None
        os.dup2(nothing, 0)
        os.dup2(2, 1)
        os.close(nothing)
        sys.stdout = sys.stderr
        return side

    def wait_until_idle(self, seconds: float) -> bool:
        """Whether, in that time, it became safe to leave: no packet would be cut short, and no frame lost."""
        with self._change:
            return self._change.wait_for(
                lambda: self.closed or not (self._waiting or self._in_flight), seconds
            )

    def send(self, picture: Pixels, when: float = 0) -> None:
        """Have a frame written, no sooner than a `time.perf_counter` time. The picture must not change."""
        with self._change:
            if self._lossless:
                self._change.wait_for(lambda: self.closed or not self._waiting)
            self._waiting = picture, when
            self._change.notify_all()

    def listen(self, handle: Callable[[Event], None]) -> None:
        threading.Thread(target=self._receive, args=[handle], name="input in", daemon=True).start()

    def _send_frames(self) -> None:
        while not self.closed:
            with self._change:
                while not self._waiting:
                    self._change.wait()
                (picture, when), self._waiting, self._in_flight = self._waiting, None, True
                self._change.notify_all()
            line = encode_frame(picture)
            time.sleep(max(0, when - time.perf_counter()))
            self._write(line)

    def _write(self, data: bytes | bytearray) -> None:
        try:
            write_all(self._outgoing, data)
        except OSError:
            self.closed = True
        with self._change:
            self._in_flight = False
            self._change.notify_all()

    def _receive(self, handle: Callable[[Event], None]) -> None:
        with contextlib.suppress(OSError):
            for line in split_lines(read_chunks(self._incoming), MAX_INPUT_LINE):
                with contextlib.suppress(PacketError):
                    packet = decode_input(line or b"")
                    handle(MouseState(packet.x, packet.y, packet.buttons & _MOUSE_BUTTONS, packet.scroll))
                    if packet.key in KEY_NAMES or packet.character:
                        handle(KeyEvent(KEY_NAMES.get(packet.key, ""), not packet.released, packet.character))
