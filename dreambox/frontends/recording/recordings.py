"""The files that grow during a run. Each appears whole when it ends, unless no frame was ever run."""

import threading
import wave
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from dreambox.audio import SAMPLE_RATE
from dreambox.console import Console
from dreambox.frontends.loop.session import Hook
from dreambox.plumbing.outputs import writing_output

Recorder = Callable[[Path], AbstractContextManager[Hook]]

MAX_WAV_SAMPLES = 6 * 3600 * SAMPLE_RATE  # its sizes have 32 bits


class Recording:
    """A hook that opens its file at its first frame. Another thread may close it, and so end it."""

    def __init__(self, record: Recorder, path: Path) -> None:
        self.path = path
        self._record = record
        self._add: Hook | None = None
        self._opened = ExitStack()
        self._lock = threading.RLock()

    def __call__(self, console: Console) -> None:
        with self._lock:
            self._add = self._add or self._opened.enter_context(self._record(self.path))
            try:
                self._add(console)
            except OSError:
                self._add = _ignore
                with self._opened:  # which drops the half-written file, and names it in the error
                    raise

    def close(self) -> None:
        with self._lock, self._opened:
            self._add = _ignore


def _ignore(console: Console) -> None:
    pass


@contextmanager
def sound(path: Path) -> Iterator[Hook]:
    with writing_output(path) as file, wave.open(file, "wb") as wav:
        wav.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))

        def add(console: Console) -> None:
            if wav.getnframes() < MAX_WAV_SAMPLES:
                wav.writeframesraw(console.sound.tobytes())
            else:
                console.machine.log.warn(f"{path} is full at six hours, and takes no more sound")

        yield add


@contextmanager
def input_script(path: Path) -> Iterator[Hook]:
    from dreambox.frontends.recording.input_recorder import InputRecorder

    with writing_output(path) as file, closing(InputRecorder(file)) as recorder:
        yield recorder.add
