"""The run loop: one console, stepped on a thread of its own from boot to its end."""

import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from dreambox.carts.errors import CartCrash
from dreambox.console import GRACE, Console
from dreambox.devices.game import Outcome
from dreambox.frontends.loop.main_loop import IDLE_TICK_SECONDS, MainLoop
from dreambox.frontends.loop.pacer import Pacer

Hook = Callable[[Console], None]

_FRAME_SECONDS = 0.25  # a frame that takes longer to end than this is interrupted
_PATIENCE_SECONDS = GRACE + 1


class CalledOff(Exception):
    """A long job was stopped, and has left the game as it was."""


class Session:
    """Every hook and job runs on the console's thread, between two frames."""

    def __init__(self, boot: Callable[[], Console], frames: int | None) -> None:
        self.before: list[Hook] = []
        self.after: list[Hook] = []
        self.changed: list[Hook] = []
        """After a job or a step back, either of which may have changed the picture."""
        self.ending: list[Hook] = []
        """At the end, unless the cart has crashed."""
        self.settling: list[Hook] = []
        """After a frame or its crash, which they may undo."""
        self.step_back: Hook | None = None
        """While this is set, it runs in place of each frame."""
        self.pacer: Pacer | None = None
        self.opening: Hook | None = None
        """The first job. If it is called off the session ends, as if it had never begun."""
        self.outlives_crash = False
        """Whether a crash only sets `error` and waits, so that a job or a step back can undo it."""
        self.console: Console | None = None
        self.outcome = Outcome.QUIT
        self.error: BaseException | None = None
        self.progress: float | None = None
        """Of the job in hand, from 0 to 1, if it tells."""
        self.is_running = self.is_paused = self.is_in_menu = self.was_interrupted = False
        self._boot, self._frames_left = boot, frames
        self._jobs: deque[Hook] = deque()
        self._is_stopping = self._is_called_off = self._owes_frame = False
        self._change = threading.Event()
        self._has_played, self._has_ended, self._has_closed = (threading.Event() for _ in range(3))
        self._chores: Callable[[], None] | None = None

    @property
    def reached_limit(self) -> bool:
        return self._frames_left == 0 and not self.error

    @property
    def is_playing(self) -> bool:
        return self.is_running and not (self.is_paused or self.is_in_menu or self.error or self.step_back)

    def play(self, loop: MainLoop, until: Callable[[], bool]) -> None:
        """On the main thread, which does the loop's chores meanwhile."""
        self.is_running = True

        def guard(wait: Callable[[Callable[[], bool]], None]) -> None:
            try:
                wait(lambda: not self.is_running or until())
            finally:
                self._stop()

        if _is_traced():
            # pdb and cProfile see only this thread, so it plays, and does the chores between frames.
            self._chores = loop.do_chores
            threading.Thread(target=guard, args=[loop.wait_until], name="guard", daemon=True).start()
            self._run(loop)
        else:
            threading.Thread(target=self._run, args=[loop], name="console", daemon=True).start()
            guard(loop.run_until)

    def wake(self) -> None:
        """After a change to `is_in_menu` or `step_back`."""
        self._change.set()

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused
        self.wake()

    def advance(self) -> None:
        """Pause, or if it is paused already, run one frame."""
        self._owes_frame, self.is_paused = self.is_paused, True
        self.wake()

    def ask(self, job: Hook) -> None:
        """From any thread: have this done before the next frame, even in a pause."""
        self._jobs.append(job)
        self.wake()

    def report_progress(self, done: int, total: int) -> None:
        """For a long job to call as it goes."""
        if self._is_stopping or self._is_called_off:
            raise CalledOff
        self.progress = done / max(total, 1)

    def call_off(self) -> None:
        self._is_called_off = True

    def _stop(self) -> None:
        """End the game. A cart that runs on all the same is left to it, with its files flushed."""
        self._is_stopping = True
        self.wake()
        if not self._has_played.wait(_FRAME_SECONDS) and self.console:
            self.was_interrupted = True
            self.console.interrupt()
        if self._has_played.wait(_PATIENCE_SECONDS):
            self._has_ended.wait()  # our own hooks may take their time, but the cart's `finally` may not
            self._has_closed.wait(_PATIENCE_SECONDS)
        if self.is_running and self.console:
            self.console.machine.files.flush()

    def _run(self, loop: MainLoop) -> None:
        try:
            with self._boot() as self.console:
                try:
                    self._play(self.console)
                finally:
                    self._has_played.set()
                    self._has_ended.set()
        except BaseException as error:  # it is the main thread's to report
            self.error = error
        self.is_running = False
        for stage in (self._has_played, self._has_ended, self._has_closed):
            stage.set()
        loop.wake()

    def _play(self, console: Console) -> None:
        if self.opening and not self._do(self.opening, console):
            return
        while not (self._is_stopping or self.reached_limit or console.outcome):
            if self._chores:
                self._chores()
            if self._jobs:
                self._do(self._jobs.popleft(), console)
            elif step_back := self.step_back:
                self._pace()
                self._do(step_back, console)
            elif self.is_playing or (self._owes_frame and not self.error):
                self._owes_frame = False
                self._pace()
                self._run_frame(console)
            else:
                self._change.wait(IDLE_TICK_SECONDS if self._chores else None)
                self._change.clear()
        self._has_played.set()
        self.outcome = console.outcome or Outcome.QUIT
        if not self.error:
            _call(self.ending, console)

    def _pace(self) -> None:
        if self.pacer:
            self.pacer.wait()

    def _do(self, job: Hook, console: Console) -> bool:
        """Whether it was done."""
        self._is_called_off = False
        try:
            job(console)
        except CalledOff:
            return False
        finally:
            self.progress = None
        self.error = console.crash
        if not self.error:
            _call(self.changed, console)
        return True

    def _run_frame(self, console: Console) -> None:
        _call(self.before, console)
        if console.outcome:
            return  # it was interrupted before it began
        with suppress(CartCrash):
            console.step()
        if self.pacer and console.frame == 1:
            self.pacer.restart()
        if not console.crash:
            _call(self.after, console)
        if self._frames_left:
            self._frames_left -= 1
        _call(self.settling, console)
        self.error = console.crash
        if self.error and not self.outlives_crash:
            raise self.error


def _is_traced() -> bool:
    """Whether this thread is under Python's debugger or profiler. Coverage's tracer follows threads."""
    tools = sys.monitoring.DEBUGGER_ID, sys.monitoring.PROFILER_ID
    if any(map(sys.monitoring.get_tool, tools)):
        return True
    return bool(sys.getprofile()) or getattr(sys.gettrace(), "__module__", "") == "bdb"


def _call(hooks: list[Hook], console: Console) -> None:
    for hook in hooks:
        hook(console)
