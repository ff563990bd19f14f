"""`machine.files`: the cart under /cd/, and the memory cards under /ma/ and /mb/."""

import io
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from dreambox.storage.archive import ZipVolume
from dreambox.storage.card import CARD_FILES, Card
from dreambox.storage.card_image import CARD_BYTES, Icon, Save
from dreambox.storage.disc import DiscVolume, is_disc
from dreambox.storage.errors import Errno, FileError, NotFound, host_errors
from dreambox.storage.file import File
from dreambox.storage.folder import FolderVolume
from dreambox.storage.save_file import SaveFile
from dreambox.storage.volume import Entry, Volume

_log = logging.getLogger("dreambox")


def open_volume(path: Path) -> Volume:
    """A folder, a disc image or a zip file."""
    if path.is_dir():
        return FolderVolume(path)
    with host_errors(f"cannot read {path}"):
        disc = path.suffix.lower() == ".iso" or is_disc(path)
    return DiscVolume(path) if disc else ZipVolume(path)


class Files:
    """Every failure is a `FileError`; a missing file's is a `FileNotFoundError` too.

    >>> files = Files()
    >>> files.write_text("/ma/best", "1200")
    >>> files.read_text("/ma/best")
    '1200'

    The cards are those in `data_dir`, or else blank throwaways. `now` dates the saves. `warn` hears, once
    each, of troubles that a game might hide from the player.
    """

    def __init__(
        self,
        volume: Volume | None = None,
        data_dir: Path | str | None = None,
        *,
        now: Callable[[], float] = time.time,
        warn: Callable[[str], None] = _log.warning,
    ) -> None:
        self._volume: Volume | None = volume or Volume()
        self._clock = now
        self._listener = warn
        self._warnings: set[str] = set()
        self._writing: list[SaveFile] = []
        self._cards = {
            device: Card(None if data_dir is None else Path(data_dir, name), warn=self._warn)
            for device, name in CARD_FILES.items()
        }

    def read_bytes(self, path: str) -> bytes:
        """A whole file. One on a card is padded with zeros to a multiple of 512 bytes."""
        with self.open(path) as file:
            return file.read()

    def read_text(self, path: str) -> str:
        """A whole UTF-8 file, without a card's padding."""
        with io.TextIOWrapper(io.BytesIO(self.read_bytes(path).rstrip(b"\0")), "utf-8-sig") as text:
            try:
                return text.read()
            except UnicodeDecodeError:
                raise FileError(f"{path!r} is not UTF-8 text", Errno.EINVAL) from None

    def write_bytes(self, path: str, data: bytes, icon: Icon | None = None) -> None:
        """Create or replace a file on a card, all at once."""
        card, name = self._locate_save(path)
        self._flush(path)
        now = self._now()
        with card.editing(Errno.ENOSPC) as image:
            old = image.get(name) or Save(name, b"", now)
            image.put(Save(name, memoryview(data).tobytes(), old.created, now, icon or old.icon))

    def write_text(self, path: str, text: str, icon: Icon | None = None) -> None:
        self.write_bytes(path, text.encode(), icon)

    def delete(self, path: str) -> None:
        card, name = self._locate_save(path)
        self._flush(path)
        with card.editing() as image:
            if name not in image:
                raise NotFound(f"{path!r} is not on the card")
            image.delete(name)

    def exists(self, path: str) -> bool:
        """Whether `open` would find a file there. It never fails."""
        try:
            with self._locate(path) as (device, name):
                return name in device.read() if isinstance(device, Card) else device.is_file(name)
        except FileError:
            return False

    def entries(self, path: str) -> list[Entry]:
        """What is in a folder or on a card, files first."""
        with self._locate(path) as (device, name):
            if isinstance(device, Volume):
                return device.entries(name)
            image = device.read()
        if name:
            raise NotFound(f"{path!r} is not there: a card has no folders")
        return [Entry(save.name, len(save.data), False, save.created, save.modified) for save in image]

    def open(self, path: str, mode: Literal["rb", "wb"] = "rb") -> File:
        """A binary file. Mode "wb" writes over parts of an existing card file, whose size is fixed."""
        if mode not in ("rb", "wb"):
            raise FileError(f"a file opens with mode 'rb' or 'wb', not {mode!r}", Errno.EINVAL)
        if mode == "rb":
            with self._locate(path) as (device, name):
                if isinstance(device, Volume):
                    return device.open(name)
        card, name = self._locate_save(path)
        self._flush(path)
        save = card.read().get(name)
        if save is None:
            raise NotFound(f"{path!r} is not on the card")
        if mode == "rb":
            return File(path, io.BytesIO(save.data), len(save.data))
        card.require_writable(Errno.EROFS)
        return self._start_writing(path, card, save)

    def create(self, path: str, size: int, icon: Icon | None = None) -> File:
        """A new card file of zeros, open for writing. Its size is rounded up to a multiple of 512."""
        card, name = self._locate_save(path, on_disc=Errno.ENODEV)
        now = self._now()
        with card.editing(Errno.ENOSPC) as image:
            if name in image:
                raise FileError(f"{path!r} already exists", Errno.EEXIST)
            if not 0 <= size <= CARD_BYTES:
                raise FileError(f"a card has no room for a file of {size:,} bytes", Errno.ENOSPC)
            image.put(Save(name, bytes(size), now, now, icon or Icon()))
            save = image.get(name)
        assert save
        return self._start_writing(path, card, save)

    def has_device(self, device: str) -> bool:
        """Whether "cd", "ma" or "mb" is there. An ejected disc and a damaged card are not."""
        if device in self._cards:
            try:
                self._cards[device].read()
            except FileError:
                return False
            return True
        return device == "cd" and self._volume is not None

    def eject(self, device: str) -> None:
        """Take the disc out for good. Its open files can still be read."""
        if device in self._cards:
            raise FileError("a memory card cannot be ejected", Errno.ENOTTY)
        if device != "cd":
            raise FileError(f"there is no device {device!r}", Errno.ENODEV)
        self._volume = None

    def flush(self) -> None:
        """Put on the cards what was written to files that are still open."""
        with ExitStack() as each:  # one failure must not cost the other files
            for file in self._writing[::-1]:
                each.callback(file.flush)

    def close(self) -> None:
        """Flush and close those files. The volume stays open: it belongs to the cart."""
        with ExitStack() as each:
            for file in self._writing[::-1]:
                each.callback(file.close)

    def snapshot_cards(self) -> dict[str, bytes]:
        """The image of each card that was ever written, by device: for a replay to start from."""
        snapshot = {}
        for device, card in self._cards.items():
            try:
                contents = card.contents()
            except OSError:
                contents = b""  # to a game, an unreadable card and a damaged one are the same
            if contents is not None:
                snapshot[device] = contents
        return snapshot

    def restore_cards(self, snapshot: Mapping[str, bytes]) -> None:
        """Swap both cards for throwaways that start from a snapshot."""
        self.close()
        self._cards = {device: Card(None, snapshot.get(device), self._warn) for device in CARD_FILES}

    @contextmanager
    def _locate(self, path: str) -> Iterator[tuple[Volume | Card, str]]:
        """A path's device and the rest of it. The player hears of a damaged cart met meanwhile."""
        before, name, rest, *_ = [*path.split("/", 2), "", ""]
        device = self._volume if name == "cd" else self._cards.get(name)
        if before or device is None:
            ejected = not before and name == "cd"
            cause = "the disc was ejected" if ejected else "a path starts with /cd/, /ma/ or /mb/"
            raise FileError(f"{path!r} is on no device: {cause}", Errno.ENODEV)
        try:
            yield device, rest
        except FileError as error:
            if error.code in (Errno.EIO, Errno.EFBIG):
                self._warn(str(error))
            raise

    def _locate_save(self, path: str, on_disc: Errno = Errno.EROFS) -> tuple[Card, str]:
        with self._locate(path) as (device, name):
            if isinstance(device, Volume):
                raise FileError(f"{path!r} is read-only: saves go under /ma/ or /mb/", on_disc)
            return device, name

    def _start_writing(self, path: str, card: Card, save: Save) -> File:
        file = SaveFile(path, card, save, self._now)
        self._writing = [*(other for other in self._writing if not other.closed), file]
        return file

    def _flush(self, path: str) -> None:
        """A game that never closes a save still finds what it wrote there."""
        for file in self._writing:
            if file.name == path:
                file.flush()

    def _now(self) -> int:
        return max(0, int(self._clock()))

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self._listener(message)
