"""The run loop: one console, stepped on a thread of its own from boot to its end."""

import threading
from collections.abc import Callable

from dreambox.console import GRACE, Console
from dreambox.devices.game import Outcome
from dreambox.frontends.recording.pictures import Picture

Hook = Callable[[Console], None]

_PATIENCE_SECONDS = GRACE + 1


class Session:
    """Each frame runs the `before` hooks, the console, and the `after` hooks, all on that thread."""

    def __init__(self, boot: Callable[[], Console], frames: int | None) -> None:
        self.before: list[Hook] = []
        self.after: list[Hook] = []
        self.console: Console | None = None
        self.outcome = Outcome.QUIT
        self.error: BaseException | None = None
        self.last_picture: Picture | None = None
        self.is_running = self.is_paused = self.reached_limit = False
        self._boot, self._frames = boot, frames
        self._stopping = False
        self._change = threading.Event()
        self._thread = threading.Thread(target=self._run, name="console", daemon=True)

    def start(self, on_end: Callable[[], None]) -> None:
        self._on_end, self.is_running = on_end, True
        self._thread.start()

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused
        self._change.set()

    def stop(self) -> None:
        """End the game. A cart that runs on all the same is left to it, with its files flushed."""
        self._stopping = True
        self._change.set()
        if self.is_running and self.console:
            self.console.interrupt()
        self._thread.join(_PATIENCE_SECONDS)
        if self.is_running and self.console:
            self.console.machine.files.flush()

    def _run(self) -> None:
        try:
            with self._boot() as self.console:
                self._play(self.console)
        except BaseException as error:  # it is the main thread's to report
            self.error = error
        self.is_running = False
        self._on_end()

    def _play(self, console: Console) -> None:
        while console.outcome is None and not self.reached_limit and self._may_go_on():
            for hook in self.before:
                hook(console)
            frame = console.frame
            console.step()
            if console.frame == frame:
                break  # it was interrupted before it began
            for hook in self.after:
                hook(console)
            self.reached_limit = console.frame == self._frames
        self.outcome = console.outcome or Outcome.QUIT
        self.last_picture = console.screen

    def _may_go_on(self) -> bool:
        while self.is_paused and not self._stopping:
            self._change.wait()
            self._change.clear()
        return not self._stopping
