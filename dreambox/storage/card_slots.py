"""The two memory cards, as a cart sees them.

Every look at a card and every change to one is a question to `Answers`, so a replay needs no copy of it.
The cards are no part of a saved state, and loading one never takes them back in time. A state holds only the
saves that the cart used. Where a card lacks one, the cart sees the state's copy, until it saves over that.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dreambox.answers import Answers, DamagedAnswer
from dreambox.plumbing.saved import Saved, checked, within
from dreambox.storage.card import CARD_FILES, Card
from dreambox.storage.card_image import CARD_BYTES, SECTOR, Icon, Save, sectors_for
from dreambox.storage.errors import Errno, FileError, NotFound
from dreambox.storage.volume import Entry

_LONGEST_QUESTION = 100  # a longer one has a name that no card can hold
_DONE, _FAILED = b"=", b"!"


class Slots:
    """A path is that of a save, as in "/ma/best"."""

    def __init__(self, folder: Path | str | None, answers: Answers, warn: Callable[[str], None]) -> None:
        self._folder, self._answers, self._warn = folder, answers, warn
        self.cards = self._open_cards({})
        self._used: dict[str, bytes] = {}  # the paths, each with what the last state held of it
        self._copies: dict[str, Save] = {}

    def use_throwaways(self, images: Mapping[str, bytes]) -> None:
        self._folder, self._copies = None, {}
        self.cards = self._open_cards(images)

    def take_cards_of(self, other: Slots) -> None:
        self._folder = other._folder
        throwaways = other.cards if other._folder is None else {}
        self.cards = self._open_cards({device: card.contents() for device, card in throwaways.items()})

    def locate(self, path: str) -> tuple[Card, str]:
        before, device, name = [*path.split("/", 2), ""][:3]
        if before:
            raise KeyError(path)
        return self.cards[device], name

    def require(self, device: str) -> None:
        """Fails if the card is damaged."""

        def look() -> bytes:
            self.cards[device].read()
            return b""

        self._ask(f"card /{device}/", look)

    def exists(self, path: str) -> bool:
        return self._ask(f"exists {path}", lambda: b"yes" if self.find(path) else b"no") == b"yes"

    def entries(self, device: str) -> list[Entry]:
        def look() -> bytes:
            image = self.cards[device].read()
            copies = [save for path, save in self._copies.items() if path.startswith(f"/{device}/")]
            saves = [*image, *(save for save in copies if save.name not in image)]
            return json.dumps(
                [(save.name, len(save.data), save.created, save.modified) for save in saves]
            ).encode()

        question, numbers = f"list /{device}/", range(1 << 64)
        answer = self._ask(question, look)
        try:
            return [
                Entry(
                    checked(name, str),
                    within(size, numbers),
                    False,
                    within(made, numbers),
                    within(changed, numbers),
                )
                for name, size, made, changed in json.loads(answer)
            ]
        except ValueError, TypeError, RecursionError:
            raise DamagedAnswer(question) from None

    def read(self, path: str) -> bytes:
        data = self._ask(f"read {path}", lambda: self._existing(path).data)
        if self._answers.is_given(f"read {path}"):  # for play that goes on after the replay
            self._copies[path] = Save(self.locate(path)[1], data)
        self._used.setdefault(path, b"")
        return data

    def open_for_writing(self, path: str) -> Save:
        """Only its size is an answer: a cart cannot read what it writes over."""
        card, _ = self.locate(path)

        def look() -> bytes:
            size = len(self._existing(path).data)
            card.require_writable(Errno.EROFS)
            return b"%d" % size

        size = self._ask(f"size {path}", look)
        if not (size.isdigit() and len(size) < 10 and int(size) <= CARD_BYTES):
            raise DamagedAnswer(f"size {path}")
        save = self.of_size(path, int(size))
        if self._answers.is_given(f"size {path}"):
            self._copies.setdefault(path, save)
        self._used.setdefault(path, b"")
        return save

    def create(self, path: str, size: int, icon: Icon | None, now: int) -> Save:
        card, name = self.locate(path)

        def create() -> None:
            with card.editing(Errno.ENOSPC) as image:
                if name in image or path in self._copies:
                    raise FileError(f"{path!r} already exists", Errno.EEXIST)
                if not 0 <= size <= CARD_BYTES:
                    raise FileError(f"a card has no room for a file of {size:,} bytes", Errno.ENOSPC)
                image.put(Save(name, bytes(size), now, now, icon or Icon()))

        self._change("create", path, create)
        return Save(
            name, bytes(sectors_for(min(max(size, 0), CARD_BYTES)) * SECTOR), now, now, icon or Icon()
        )

    def write(self, path: str, data: bytes, icon: Icon | None, now: int) -> None:
        card, name = self.locate(path)

        def write() -> None:
            with card.editing(Errno.ENOSPC) as image:
                old = image.get(name) or self._copies.get(path) or Save(name, b"", now)
                image.put(replace(old, data=data, modified=now, icon=icon or old.icon))
            self._copies.pop(path, None)

        self._change("write", path, write)

    def delete(self, path: str) -> None:
        card, name = self.locate(path)

        def delete() -> None:
            with card.editing() as image:
                if name in image:
                    image.delete(name)
                elif path not in self._copies:
                    raise NotFound(f"{path!r} is not on the card")
            self._copies.pop(path, None)

        self._change("delete", path, delete)

    def flush(self, path: str, flush: Callable[[], None] | None) -> None:
        """`flush` saves an open file's writes, and is None if there are none."""
        card, name = self.locate(path)

        def save() -> None:
            if flush and path in self._copies:
                with card.editing() as image:
                    image.put(image.get(name) or self._copies[path])
                del self._copies[path]
            if flush:
                flush()

        self._change("flush", path, save)

    def find(self, path: str) -> Save | None:
        card, name = self.locate(path)
        return card.read().get(name) or self._copies.get(path)

    def peek(self, path: str) -> Save | None:
        """As `find`, but a damaged card has no saves."""
        with suppress(FileError):
            return self.find(path)
        return None

    def of_size(self, path: str, size: int) -> Save:
        """The save there if it is of that size, or else one of zeros."""
        save = self.peek(path)
        return save if save and len(save.data) == size else Save(self.locate(path)[1], bytes(size))

    def save_state(self) -> Saved:
        for path, last in self._used.items():
            data = save.to_bytes() if (save := self.peek(path)) else b""
            self._used[path] = last if data == last else data
        return {path: data for path, data in self._used.items() if data}

    def load_state(self, saved: Saved) -> None:
        self._copies = {}
        self._used = {path: checked(data, bytes) for path, data in checked(saved, dict).items()}
        for path, data in self._used.items():
            if not self.peek(path):
                self._copies[path] = replace(Save.from_bytes(data), name=self.locate(path)[1])

    def _open_cards(self, images: Mapping[str, bytes | None]) -> dict[str, Card]:
        return {
            device: Card(
                None if self._folder is None else Path(self._folder, name), images.get(device), self._warn
            )
            for device, name in CARD_FILES.items()
        }

    def _existing(self, path: str) -> Save:
        if save := self.find(path):
            return save
        raise NotFound(f"{path!r} is not on the card")

    def _change(self, verb: str, path: str, change: Callable[[], None]) -> None:
        def look() -> bytes:
            change()
            return b""

        self._ask(f"{verb} {path}", look)
        if self._answers.is_given(f"{verb} {path}"):
            with suppress(FileError):  # a replay's own cards follow as well as they can
                change()
        self._used.setdefault(path, b"")

    def _ask(self, question: str, look: Callable[[], bytes]) -> bytes:
        """A failure is an answer too."""
        question = question[:_LONGEST_QUESTION]
        failures = []

        def outcome() -> bytes:
            try:
                return _DONE + look()
            except FileError as error:
                failures.append(error)
                return _FAILED + json.dumps([error.code.name, str(error)]).encode()

        answer = self._answers.ask(question, outcome)
        if failures:
            raise failures.pop()
        if answer.startswith(_DONE):
            return answer[1:]
        try:
            name, message = json.loads(answer[1:])
            code = Errno[name]
        except ValueError, TypeError, KeyError, RecursionError:
            raise DamagedAnswer(question) from None
        raise NotFound(str(message)) if code is Errno.ENOENT else FileError(str(message), code)
