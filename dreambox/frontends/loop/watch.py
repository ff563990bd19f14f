"""Notices when a cart's files are saved.

It polls, which works the same on every system and file server. The libraries for this watch a whole tree or
none of it, and a lone script's folder may be the user's home.
"""

import contextlib
import itertools
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

from dreambox.plumbing.folders import CAPTURE_NAME
from dreambox.storage import CARD_FILES

MAX_WATCHED = 2000
POLL_SECONDS = 0.15
_CLUTTER = (".", "#", "__pycache__", *CARD_FILES.values())

Snapshot = dict[str, tuple[int, int]]


class Watcher:
    """Hidden files, editors' backups, memory cards and this run's outputs (`ignored`) do not count."""

    def __init__(self, cart: Path, ignored: Iterable[Path]) -> None:
        self._cart = cart.resolve()
        # A lone script imports from its folder.
        self._root = self._cart.parent if cart.suffix.lower() == ".py" else self._cart
        self._ignored = {str(path.resolve()) for path in ignored}
        self._logs = [os.fstat(stream) for stream in (1, 2)]
        self._running = self._latest = self._snapshot()
        self._polled = time.monotonic()
        self._changed = False

    def has_changed(self) -> bool:
        """Whether the files differ from those at the last `reset`, and have stopped changing."""
        if not self._changed and time.monotonic() - self._polled >= POLL_SECONDS:
            previous, self._latest = self._latest, self._snapshot()
            self._changed = self._running != self._latest == previous
            self._polled = time.monotonic()
        return self._changed

    def reset(self) -> None:
        self._running, self._changed = self._latest, False

    def _snapshot(self) -> Snapshot:
        """Nearest first, for as many files and folders as we watch."""
        found: Snapshot = {}
        paths = list(dict.fromkeys([str(self._cart), str(self._root)]))
        for path in paths:
            with contextlib.suppress(OSError):  # it is being replaced this instant
                status = os.stat(path)  # noqa: PTH116 (a Path would cost more than the call)
                if stat.S_ISDIR(status.st_mode):
                    with os.scandir(path) as entries:
                        counted = (entry.path for entry in entries if self._counts(entry))
                        paths += itertools.islice(counted, MAX_WATCHED - len(paths))
                elif not any(os.path.samestat(status, log) for log in self._logs):
                    found[path] = status.st_mtime_ns, status.st_size
        return found

    def _counts(self, entry: os.DirEntry[str]) -> bool:
        is_clutter = entry.name.startswith(_CLUTTER) or entry.name.endswith("~")
        return not (CAPTURE_NAME.match(entry.name) or is_clutter or entry.path in self._ignored)
