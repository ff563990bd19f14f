"""Captures a console's frame, with the code that made its calls and the sources of its VU programs."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from dreambox import vu
from dreambox.console import Console
from dreambox.debug.cart_code import CartCode
from dreambox.debug.frame import MAX_SOURCE_SIZE, Frame
from dreambox.errors import DreamboxError
from dreambox.storage import Volume
from dreambox.vdp.capture import Recorder
from dreambox.vdp.front.commands import Call
from dreambox.vu import assembler

MAX_FILES_SEARCHED, MAX_SOURCES_READ = 2000, 200


class FrameRecorder:
    """Make it before a frame and `stop` it after, on the thread that runs the cart."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._recorder = Recorder(console.machine.vdp, CartCode(console).stack)

    def stop(self) -> Frame:
        """The frame that the console has just run, or has crashed in."""
        console, capture = self._console, self._recorder.stop()
        known = {bytes(program): program for program in assembler.recent_programs.copy()}
        if console.cart:
            known |= {bytes(program): program for program in _programs_in(console.cart.volume)}
        events = (*capture.settings, *capture.events)
        uploads = dict.fromkeys(event.data for event in events if event.call == Call.UPLOAD_VU_PROGRAM)
        sources = [known[code] for code in uploads if code in known]
        crash = str(console.crash or "")
        return Frame(
            capture,
            console.title,
            console.frame + bool(crash),
            console.log_lines,
            crash,
            tuple(program for program in sources if len(program.source) <= MAX_SOURCE_SIZE),
        )


def _programs_in(volume: Volume) -> Iterator[vu.Program]:
    """The VDP only sees words. A .vu file that assembles to the same ones is taken to be their source."""
    paths = (path for path in islice(_paths(volume), MAX_FILES_SEARCHED) if path.lower().endswith(".vu"))
    for path in islice(paths, MAX_SOURCES_READ):
        with suppress(DreamboxError, OSError), volume.open(path) as file:
            yield vu.assemble(file.read(MAX_SOURCE_SIZE + 1).decode(errors="replace"), path)


def _paths(volume: Volume) -> Iterator[str]:
    """The shallowest come first."""
    folders = deque([""])
    while folders:
        folder = folders.popleft()
        with suppress(DreamboxError, OSError):
            for entry in volume.entries(folder):
                yield (path := f"{folder}/{entry.name}".lstrip("/"))
                if entry.is_dir and not entry.name.startswith("."):
                    folders.append(path)
