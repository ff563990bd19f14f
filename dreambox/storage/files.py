"""`machine.files`: the cart under /cd/, and the memory cards under /ma/ and /mb/."""

import io
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from dreambox.answers import Answers
from dreambox.plumbing.saved import Saved, checked, within
from dreambox.storage.archive import ZipVolume
from dreambox.storage.card import CARD_FILES
from dreambox.storage.card_image import CARD_BYTES, Icon, Save
from dreambox.storage.card_slots import Slots
from dreambox.storage.disc import DiscVolume, is_disc
from dreambox.storage.errors import Errno, FileError, NotFound, host_errors
from dreambox.storage.file import File
from dreambox.storage.folder import FolderVolume
from dreambox.storage.open_saves import SaveReader, SaveWriter, digest
from dreambox.storage.volume import Entry, Volume

DISC = "cd"
DEVICES = (DISC, *CARD_FILES)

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
        answers: Answers | None = None,
    ) -> None:
        self._volume = volume or Volume()
        self._is_ejected = False
        self._clock = now
        self._listener = warn
        self._warnings: set[str] = set()
        self._writing: list[SaveWriter] = []
        self._slots = Slots(data_dir, answers or Answers(), self._warn)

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
        self._require_save(path)
        self._flush(path)
        self._slots.write(path, memoryview(data).tobytes(), icon, self._now())

    def write_text(self, path: str, text: str, icon: Icon | None = None) -> None:
        self.write_bytes(path, text.encode(), icon)

    def delete(self, path: str) -> None:
        self._require_save(path)
        self._flush(path)
        self._slots.delete(path)

    def exists(self, path: str) -> bool:
        """Whether `open` would find a file there. It never fails."""
        try:
            with self._locate(path) as (device, name):
                return self._volume.is_file(name) if device == DISC else self._slots.exists(path)
        except FileError:
            return False

    def entries(self, path: str) -> list[Entry]:
        """What is in a folder or on a card, files first."""
        with self._locate(path) as (device, name):
            if device == DISC:
                return self._volume.entries(name)
        if name:
            self._slots.require(device)
            raise NotFound(f"{path!r} is not there: a card has no folders")
        return self._slots.entries(device)

    def open(self, path: str, mode: Literal["rb", "wb"] = "rb") -> File:
        """A binary file. Mode "wb" writes over parts of an existing card file, whose size is fixed."""
        if mode not in ("rb", "wb"):
            raise FileError(f"a file opens with mode 'rb' or 'wb', not {mode!r}", Errno.EINVAL)
        if mode == "rb":
            with self._locate(path) as (device, name):
                if device == DISC:
                    return self._volume.open(name)
        self._require_save(path)
        self._flush(path)
        if mode == "rb":
            return SaveReader(path, self._slots.read(path))
        return self._start_writing(path, self._slots.open_for_writing(path))

    def create(self, path: str, size: int, icon: Icon | None = None) -> File:
        """A new card file of zeros, open for writing. Its size is rounded up to a multiple of 512."""
        self._require_save(path, on_disc=Errno.ENODEV)
        return self._start_writing(path, self._slots.create(path, size, icon, self._now()))

    def has_device(self, device: str) -> bool:
        """Whether "cd", "ma" or "mb" is there. An ejected disc and a damaged card are not."""
        if device in CARD_FILES:
            try:
                self._slots.require(device)
            except FileError:
                return False
            return True
        return device == DISC and not self._is_ejected

    def eject(self, device: str) -> None:
        """Take the disc out for good. Its open files can still be read."""
        if device in CARD_FILES:
            raise FileError("a memory card cannot be ejected", Errno.ENOTTY)
        if device != DISC:
            raise FileError(f"there is no device {device!r}", Errno.ENODEV)
        self._is_ejected = True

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
        """The image of each card that was ever written, by device."""
        images = {device: card.contents() for device, card in self._slots.cards.items()}
        return {device: image for device, image in images.items() if image is not None}

    def restore_cards(self, snapshot: Mapping[str, bytes]) -> None:
        """Swap both cards for throwaways that start from a snapshot."""
        self.close()
        self._slots.use_throwaways(snapshot)

    def save_state(self) -> Saved:
        """Its open files are saved by whoever holds them, with `save_file`."""
        return {"ejected": self._is_ejected, "saves": self._slots.save_state()}

    def load_state(self, saved: Saved) -> None:
        """The files that are open for writing are saved and closed, as if the game had been quit."""
        with suppress(FileError):  # the log has heard of it
            self.close()
        self._is_ejected = bool(saved["ejected"])
        self._slots.load_state(saved["saves"])

    def abandon_half_saves(self) -> None:
        """Before a jump in time. A game that is in the middle of saving keeps its older save whole."""
        for file in self._writing:
            file.is_held_back |= file.is_half_way(self._slots.of_size(file.name, file.size))

    def save_file(self, file: File) -> Saved:
        """An open file, but for its position."""
        saved: Saved = {"name": file.name, "size": file.size}
        if isinstance(file, SaveWriter):
            writes = file.save_writes()
            return saved | {"writes": writes, "over": writes and digest(self._slots.peek(file.name))}
        return saved | {"data": file.data} if isinstance(file, SaveReader) else saved

    def load_file(self, saved: Saved) -> File:
        path = checked(saved["name"], str)
        if "data" in saved:
            return SaveReader(path, checked(saved["data"], bytes))
        if "writes" in saved:
            size = within(saved["size"], range(CARD_BYTES + 1))
            writer = self._start_writing(path, self._slots.of_size(path, size))
            if saved["writes"]:
                writer.load_writes(saved["writes"])
                writer.is_held_back |= saved["over"] != digest(self._slots.peek(path))
            return writer
        file = self._volume.open(path)
        if file.size != saved["size"]:
            file.close()
            raise FileError(f"the game had {path!r} open, which has since changed its size")
        return file

    def take_cards_of(self, other: Files) -> None:
        """After a replay on throwaway cards: go on with the other's, as if a state had been loaded."""
        saves = self._slots.save_state()
        writers = {file: digest(self._slots.peek(file.name)) for file in self._writing if not file.closed}
        self._slots.take_cards_of(other._slots)
        self._slots.load_state(saves)
        for file, written_over in writers.items():
            file.move_to(self._slots.locate(file.name)[0], self._slots.of_size(file.name, file.size))
            file.is_held_back |= written_over != digest(self._slots.peek(file.name))

    @contextmanager
    def _locate(self, path: str) -> Iterator[tuple[str, str]]:
        """A path's device and the rest of it. The player hears of a damaged cart met meanwhile."""
        before, device, rest, *_ = [*path.split("/", 2), "", ""]
        if before or device not in DEVICES:
            raise FileError(f"{path!r} is on no device: a path starts with /cd/, /ma/ or /mb/", Errno.ENODEV)
        if device == DISC and self._is_ejected:
            raise FileError(f"{path!r} is on no device: the disc was ejected", Errno.ENODEV)
        try:
            yield device, rest
        except FileError as error:
            if error.code in (Errno.EIO, Errno.EFBIG):
                self._warn(str(error))
            raise

    def _require_save(self, path: str, on_disc: Errno = Errno.EROFS) -> None:
        with self._locate(path) as (device, _):
            if device == DISC:
                raise FileError(f"{path!r} is read-only: saves go under /ma/ or /mb/", on_disc)

    def _start_writing(self, path: str, save: Save) -> SaveWriter:
        file = SaveWriter(path, self._slots.locate(path)[0], save, self._now, self._slots.flush)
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
