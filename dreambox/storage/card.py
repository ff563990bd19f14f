"""A memory card in its slot: a file that other consoles may be using too, or a throwaway in memory.

Every change takes the folder's lock, reads the card afresh, and replaces the whole file in one step.
So a kill leaves the old card or the new one, and no console writes back a stale copy.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import platformdirs

from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.file_kinds import CARD_FILES as CARD_FILES
from dreambox.storage.card_image import CARD_BYTES, CardImage, blank_card
from dreambox.storage.errors import Errno, FileError, host_errors

LOCK_SECONDS = 5


def default_card_folder() -> Path:
    """Where the original console keeps its cards."""
    return Path(
        os.environ.get("DREAMBOX_DATA")
        or platformdirs.user_data_path("Dreambox", appauthor=False, roaming=True)
    )


class Card:
    """With no path it is a throwaway that starts as `contents`, or blank. Its file appears at the first save.

    `warn` hears of what the player must know even if the game ignores the error: damage and failed saves.
    """

    def __init__(
        self,
        path: Path | None = None,
        contents: bytes | None = None,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._path = Path(os.path.realpath(path)) if path else None
        self._contents = contents
        self.warn = warn
        self._name = f"the memory card {path}" if path else "the memory card"
        self._cached: tuple[object, CardImage] | None = None

    def read(self) -> CardImage:
        """What the card holds now. To change it, use `editing`."""
        with self._reporting("cannot read", Errno.ENODEV):
            version = self._version()
            if self._cached is None or self._cached[0] != version:
                # Windows may overwrite a card in place, and we must not read half of that.
                with self._lock() if os.name == "nt" and version and self._writable() else nullcontext():
                    self._cached = version, self._load()
        return self._cached[1]

    @contextmanager
    def editing(self, failure: Errno = Errno.EIO) -> Iterator[CardImage]:
        """Changes to the image all land when the block ends, or none do. A host's failure has that code."""
        with self._reporting("cannot save to", failure):
            self.require_writable(failure)
            with self._lock():
                image = self._load()
                yield image
                self._store(image.to_bytes())
                self._cached = self._version(), image

    def require_writable(self, failure: Errno) -> None:
        if not self._writable():
            raise self._trouble(f"cannot save to {self._name}: it, or its folder, is read-only", failure)

    def contents(self) -> bytes | None:
        """The card's bytes, damaged or not; None if it has never been written."""
        if self._path is None:
            return self._contents
        try:
            with self._path.open("rb") as file:
                return file.read(CARD_BYTES + 1)
        except FileNotFoundError:
            return None

    def _load(self) -> CardImage:
        contents = self.contents()
        try:
            return CardImage(blank_card() if contents is None else contents)
        except FileError as error:
            raise self._trouble(
                f"{self._name} is damaged, and is left as it is: {error}", Errno.ENODEV
            ) from None

    def _store(self, contents: bytes) -> None:
        if self._path is None:
            self._contents = contents
            return
        with replacing(self._path, fixed_size=True) as file:
            file.write(contents)

    def _version(self) -> object:
        """Something that differs once another console has saved."""
        if self._path is None or not self._path.exists():
            return None
        status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _writable(self) -> bool:
        paths = (self._path, self._path.parent) if self._path else ()
        return all(os.access(path, os.W_OK) or not os.access(path, os.F_OK) for path in paths)

    def _lock(self) -> AbstractContextManager[object]:
        if self._path is None:
            return nullcontext()
        from filelock import FileLock  # slow to import, and most runs never save

        self._path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self._path.with_name(".memcard.lock")).acquire(LOCK_SECONDS, poll_interval=0.002)

    @contextmanager
    def _reporting(self, action: str, code: Errno) -> Iterator[None]:
        try:
            with host_errors(f"{action} {self._name}", code):
                yield
        except FileError as error:
            if error.__cause__:
                self.warn(str(error))
            raise

    def _trouble(self, message: str, code: Errno) -> FileError:
        self.warn(message)
        return FileError(message, code)
