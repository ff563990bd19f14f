"""This install of dreambox and another, each in processes of its own, to be timed side by side."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dreambox.errors import DreamboxError
from dreambox.plumbing.folders import cache_folder
from tools.bench import stepper

Process = subprocess.Popen[bytes]


class Cost(NamedTuple):
    """In seconds."""

    wall: float
    processor: float


class Install(NamedTuple):
    python: Path
    cache: Path

    @contextmanager
    def start(self, *words: str | Path, stderr: int | None = subprocess.DEVNULL) -> Iterator[Process]:
        """Its Python, with `-P` so that a checkout in the current folder does not stand in for it."""
        command, pipe = [self.python, "-P", *words], subprocess.PIPE
        environment = os.environ | {"DREAMBOX_CACHE": str(self.cache)}
        with subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=stderr, env=environment) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def stepping(self, cart: str | Path) -> Iterator[Stepper]:
        with self.start(stepper.__file__, cart, stderr=None) as process:
            yield Stepper(process)

    @contextmanager
    def with_empty_cache(self) -> Iterator[Install]:
        with tempfile.TemporaryDirectory() as cache:
            yield self._replace(cache=Path(cache))


class Stepper(NamedTuple):
    process: Process

    def frame_cost(self, frames: int, read: bool = True) -> Cost:
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.write(b"%d %d\n" % (frames, read))
        if not (answer := self.process.stdout.readline()):
            raise DreamboxError("the cart could not be timed")
        return Cost(*(float(seconds) / frames for seconds in answer.split()))


def installs(against: Path | None) -> list[Install]:
    """Ours, and then the one whose `dreambox` command or Python is `against`."""
    ours = Install(Path(sys.executable), cache_folder())
    if against is None:
        return [ours]
    return [ours, Install(against.absolute().with_stem("python"), cache_folder() / "against")]
