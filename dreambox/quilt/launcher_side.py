"""A launcher's end of the framebuffer stream: one run of one game, as a child process."""

import contextlib
import itertools
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from io import RawIOBase
from typing import Self, cast

from dreambox.devices.game import Outcome
from dreambox.errors import DreamboxError
from dreambox.input import MouseState
from dreambox.input.controls import Event, KeyEvent
from dreambox.input.keys import KEY_CODES
from dreambox.quilt.arguments import Launch
from dreambox.quilt.packets import (
    GREETING,
    MAX_FRAME_LINE,
    InputPacket,
    PacketError,
    Pixels,
    decode_frame,
    encode_input,
)
from dreambox.quilt.pipes import read_chunks, split_lines, write_all

_LINE_ENDINGS = (b"\n", b"\r\n", b"\r")
_UNREAD_INPUT = 1024  # packets kept for a game that is not reading them
_GRACE_SECONDS = 2
_PROBE_PATIENCE = 3  # times the timeout: a probe loads everything, and ours may compile
_LONGEST_LOOK_SECONDS = 0.25  # a longer wait between two looks at a game means that we were suspended
_LAST_WORD_SECONDS = 0.25  # a game whose last frame is the last one wanted still gets to win or lose


class GameFailed(DreamboxError):
    """A hosted game would not start, broke the protocol, hung or crashed."""


class HostedGame:
    """`show` gets up to `frames` frames, on a thread of ours. After `timeout` seconds with none, it hangs."""

    def __init__(
        self,
        command: Sequence[str],
        launch: Launch,
        show: Callable[[Pixels], None],
        timeout: float,
        frames: int | None = None,
    ) -> None:
        try:
            # A session of its own, so that a wrapper script's children can be ended with it.
            self._process = subprocess.Popen(
                [*command, *launch.words()],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise GameFailed(f"it cannot be started: {error.strerror}") from None
        self.frames = 0
        self._show, self._timeout, self._frame_limit = show, timeout, frames
        self._is_probe = launch.is_probe
        self._looked_at = time.monotonic()
        self._watched = 0.0  # seconds, without those for which we were suspended; the times below are of it
        self._heard = 0.0
        self._exited_at: float | None = None
        self._ending: bytes | None = None
        self._fault: str | None = None
        self._cut_short = False
        self._is_listening = True
        self._mouse = InputPacket()
        self._input: queue.Queue[InputPacket | None] = queue.Queue()
        self._greeted = threading.Event()
        self._reader = threading.Thread(target=self._receive, name="frames in", daemon=True)
        self._reader.start()
        threading.Thread(target=self._send_input, name="input out", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """End the game: by asking, and then by force."""
        self._signal(force=False)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._signal(force=True)
        self._process.wait()
        self._input.put(None)
        self._greeted.set()

    def handle(self, event: Event) -> None:
        if isinstance(event, KeyEvent):
            key = KEY_CODES.get(event.name, 0)
            packet = self._mouse._replace(key=key, character=event.character, released=not event.down)
        elif isinstance(event, MouseState):
            self._mouse = InputPacket(x=min(event.x, 0x7FFF), y=min(event.y, 0x7FFF), buttons=event.buttons)
            packet = self._mouse._replace(scroll=max(-128, min(event.scroll, 127)))
        else:
            return  # the protocol has only keys and the mouse
        if self._input.qsize() < _UNREAD_INPUT:
            self._input.put(packet)

    def outcome(self) -> Outcome | None:
        """None while the game runs. Raises GameFailed."""
        status, now = self._process.poll(), self._look()
        if status is not None:
            self._exited_at = self._exited_at or now
        # A child of the game may hold the pipe open after the game has gone.
        drained = not self._reader.is_alive() or now - (self._exited_at or now) > _GRACE_SECONDS
        if self._fault:
            raise GameFailed(self._fault)
        if self.frames == self._frame_limit and (status is None or not drained):
            return Outcome.QUIT if now - self._heard > _LAST_WORD_SECONDS else None
        if status is not None and drained:
            return self._judge(status)
        awaited = "exit" if self._is_probe else "frame" if self._ending else "greeting"
        patience = self._timeout * (_PROBE_PATIENCE if self._is_probe else 1)
        if status is None and now - self._heard > patience:
            raise GameFailed(f"it hangs: no {awaited} came in {patience:g} s")
        return None

    def _look(self) -> float:
        previous, self._looked_at = self._looked_at, time.monotonic()
        self._watched += min(self._looked_at - previous, _LONGEST_LOOK_SECONDS)
        return self._watched

    def _judge(self, status: int) -> Outcome:
        if status < 0:
            raise GameFailed(f"it died of signal {-status} ({signal.strsignal(-status)})")
        if status not in (outcome.value for outcome in Outcome):
            raise GameFailed(f"it crashed with exit status {status}")
        if self._ending is None and not (self._is_probe and status == Outcome.WIN.value):
            raise GameFailed(f"it exited with status {status}, and never wrote {GREETING.decode()}")
        if self._cut_short:
            raise GameFailed(f"it exited with status {status} in the middle of frame {self.frames + 1}")
        if self._is_probe and status != Outcome.WIN.value:
            raise GameFailed(f"it exited with status {status}, not {Outcome.WIN.value}")
        return Outcome(status)

    def _receive(self) -> None:
        with cast(RawIOBase, self._process.stdout) as pipe:
            chunks = itertools.takewhile(lambda _: self._is_listening, read_chunks(pipe))
            try:
                first = self._read_greeting(chunks)
                if self._ending:
                    self._read_frames(itertools.chain([first], chunks), self._ending[-1:])
            except PacketError as error:
                self._fault = f"frame {self.frames + 1}: {error}" if self._ending else str(error)

    def _read_greeting(self, chunks: Iterator[bytes]) -> bytes:
        """Learn the game's line ending. The result is what came after the greeting."""
        start = b""
        for chunk in chunks:
            start += chunk
            for ending in _LINE_ENDINGS:
                if start.startswith(GREETING + ending * 2):
                    self._ending = ending
                    self._greeted.set()
                    return start.removeprefix(GREETING + ending * 2)
            if not any((GREETING + ending * 2).startswith(start) for ending in _LINE_ENDINGS):
                raise PacketError(
                    f"it wrote {repr(start[:40])[1:]}, not {GREETING.decode()} and two newlines"
                )
        return b""

    def _read_frames(self, chunks: Iterator[bytes], ending: bytes) -> None:
        def noting_cuts() -> Iterator[bytes]:
            for chunk in filter(None, chunks):
                self._cut_short = not chunk.endswith(ending) and self.frames != self._frame_limit
                yield chunk

        for line in split_lines(noting_cuts(), MAX_FRAME_LINE, ending):
            if self.frames == self._frame_limit:
                self._cut_short = False
                continue  # keep the pipe moving, so that the game can leave
            if line is None:
                raise PacketError(f"its line is longer than any frame, over {MAX_FRAME_LINE:,} characters")
            self._show(decode_frame(line))
            if not self._is_probe:
                self._heard = self._watched
            self.frames += 1

    def _send_input(self) -> None:
        self._greeted.wait()
        with contextlib.suppress(OSError), cast(RawIOBase, self._process.stdin) as pipe:
            while packet := self._input.get():
                write_all(pipe, encode_input(packet)[:-1] + (self._ending or b"\n"))

    def _signal(self, force: bool) -> None:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL if force else signal.SIGTERM)
        elif force:
            self._process.terminate()
        else:
            # Windows has no signal that asks, but a game quits when its output is closed.
            self._is_listening = False
