"""Writes down a play session, with its loads, rewinds and resets, as a script for `dreambox.replay`."""

from typing import BinaryIO

from dreambox.carts.running import Run
from dreambox.console import Console
from dreambox.replay import picture_check
from dreambox.scripts.reading import MAX_MOMENTS
from dreambox.scripts.writing import ScriptWriter
from dreambox.states.timeline import Snapshot

CHECK_FRAMES = 120


class InputRecorder:
    """Call `add` before the first step, or before each. From then on it is a witness of the console.

    A jump to a moment of this recording is one line. Any other carries its state.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._console: Console | None = None
        self._unwritten = bytearray()
        self._jumps: list[Snapshot | None] = []  # of a row of them, only the last matters
        self._returns: dict[tuple[int, bool], int] = {}  # as `Script.returns`
        self._has_said_reads_back = self._is_rescaled = False

    def add(self, console: Console) -> None:
        if not self._console:
            self._console, self._first_step = console, console.timeline.steps
            self._writer = ScriptWriter(console.machine, console.cart, self._unwritten.extend)
            if console.frame:
                self.jumped(console.timeline.snapshot())
            console.timeline.witnesses.append(self)
        self._write()

    def close(self) -> None:
        if console := self._console:
            console.timeline.witnesses = [each for each in console.timeline.witnesses if each is not self]
            if self._jumps:
                self._write_jump()
            elif self._writer.frames % CHECK_FRAMES and not self._is_rescaled:
                self._check(console.timeline.run, self._writer.frames)
            self._writer.flush()
            self._unwritten += f"{max(1, self._writer.frames)} end\n".encode()
            self._write()

    def before_frame(self, run: Run) -> None:
        self._is_rescaled = False
        self._write_jump()
        self._writer.before_frame(run.machine)

    def after_frame(self, run: Run) -> None:
        writer = self._writer
        if writer.is_full:
            return
        if run.has_read_back and not self._has_said_reads_back:
            self._has_said_reads_back = True
            writer.add_lines(["reads-back"])
        if (writer.frames + 1) % CHECK_FRAMES == 0:
            self._check(run, writer.frames + 1)
        writer.after_frame(run.machine)
        if writer.is_full:
            run.machine.log.warn(f"the input recording is full, and ends at frame {writer.frames}")

    def rescaled(self, run: Run) -> None:
        self._is_rescaled = True
        self._write_jump()
        self._writer.note_scale(run.machine)

    def jumped(self, to: Snapshot | None) -> None:
        self._jumps = [to]

    def _write(self) -> None:
        """Not from inside a step, where a full disk would be taken for the cart's fault."""
        self._file.write(self._unwritten)
        self._unwritten.clear()

    def _check(self, run: Run, frame: int) -> None:
        """Only a Python cart can go astray."""
        if self._console and frame and run.is_python and run.is_between_frames:
            self._writer.add_lines([f"{frame} check {picture_check(self._console)}"])

    def _write_jump(self) -> None:
        if self._jumps and not self._writer.is_full:
            self._writer.add_actions([self._spell(self._jumps.pop())])
            self._writer.forget()

    def _spell(self, to: Snapshot | None) -> str:
        assert self._console
        if not to:
            return "reset"
        frame = (to.step or 0) - self._first_step
        if frame > 0 and sum(last > frame for last in self._returns.values()) < MAX_MOMENTS:
            self._returns[frame, to.is_rough] = self._writer.frames + 1
            return f"back {frame}" + " rough" * to.is_rough
        return f"load {self._writer.add_data(self._console.timeline.encode(to))}"
