"""The layout of a memory card, byte for byte as the original console has it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Self

from dreambox.plumbing.file_kinds import CARD_SIGNATURE
from dreambox.storage.errors import Errno, FileError

if TYPE_CHECKING:
    from PIL.Image import Image

SECTOR = 512
SECTORS = 8192
CARD_BYTES = SECTORS * SECTOR
MAX_NAME = 28
_SLOTS = 255

_HEADER = struct.Struct("<4sHH")  # signature, first free region, first inode table
_TABLE = struct.Struct(f"<H{_SLOTS}H")  # next table, inodes
_REGION = struct.Struct("<HH")  # next region, sectors
_INODE = struct.Struct(f"<QQ{MAX_NAME}sHH128s32s")


class _Inode(NamedTuple):
    created: int
    modified: int
    name: bytes
    start: int
    sectors: int
    icon: bytes
    palette: bytes


@dataclass(frozen=True)
class Icon:
    """A save's picture: 16x16 pixels of 4 bits, and 16 RGB565 colours."""

    pixels: bytes = bytes(128)
    palette: bytes = bytes(32)

    @classmethod
    def from_image(cls, image: Image) -> Self:
        """Any Pillow image, scaled to fit and reduced to 16 colours."""
        from PIL.Image import Quantize

        small = image.convert("RGB").resize((16, 16)).quantize(16, Quantize.MEDIANCUT)
        channels = bytes(small.getpalette() or ()).ljust(48, b"\0")[:48]
        colors = [r >> 3 << 11 | g >> 2 << 5 | b >> 3 for r, g, b in struct.iter_unpack("3B", channels)]
        # The left pixel in the high nibble is a guess, not checked against the original.
        return cls(small.tobytes("raw", "P;4"), struct.pack("<16H", *colors))


@dataclass(frozen=True)
class Save:
    """A file on a card, where its data fills whole sectors. Times are Unix seconds."""

    name: str
    data: bytes = field(repr=False)
    created: int = 0
    modified: int = 0
    icon: Icon = field(default=Icon(), repr=False)

    def to_bytes(self) -> bytes:
        """Its inode's sector and then its data: all that a card knows of it."""
        return _INODE.pack(*_inode_of(self, 0)).ljust(SECTOR, b"\0") + self.data

    @classmethod
    def from_bytes(cls, data: bytes) -> Save:
        inode = _Inode(*_INODE.unpack_from(data.ljust(SECTOR)))
        if len(data) != (1 + inode.sectors) * SECTOR:
            raise FileError("its length is not what its header says", Errno.EINVAL)
        return _save_of(inode, data[SECTOR:])


def sectors_for(size: int) -> int:
    return -(-size // SECTOR)


def _inode_of(save: Save, start: int) -> _Inode:
    name = save.name.encode(errors="surrogateescape")
    if len(name) > MAX_NAME:
        raise FileError(
            f"the name {save.name!r} is longer than a card's {MAX_NAME} bytes", Errno.ENAMETOOLONG
        )
    if not name or b"\0" in name:
        raise FileError(f"a save cannot have the name {save.name!r}", Errno.EINVAL)
    sectors = sectors_for(len(save.data))
    return _Inode(save.created, save.modified, name, start, sectors, save.icon.pixels, save.icon.palette)


def _name_in(inode: _Inode) -> str:
    return inode.name.rstrip(b"\0").decode(errors="surrogateescape")


def _save_of(inode: _Inode, data: bytes) -> Save:
    return Save(_name_in(inode), data, inode.created, inode.modified, Icon(inode.icon, inode.palette))


def blank_card() -> bytes:
    data = bytearray(CARD_BYTES)
    _HEADER.pack_into(data, 0, CARD_SIGNATURE, 2, 1)
    _REGION.pack_into(data, 2 * SECTOR, 0, SECTORS - 2)
    return bytes(data)


class CardImage:
    """A checked copy of a card, to read and to edit. After an edit that fails, throw it away."""

    def __init__(self, data: bytes) -> None:
        if len(data) != CARD_BYTES:
            raise FileError(f"it is not {CARD_BYTES:,} bytes long")
        self._data = bytearray(data)
        signature, region, table = _HEADER.unpack_from(data)
        if signature != CARD_SIGNATURE:
            raise FileError(f"it does not start with {CARD_SIGNATURE.decode()}")
        # Claiming each sector once finds cycles as well as overlaps. The original leaks sectors, so
        # some may stay unclaimed.
        self._claimed = bytearray(SECTORS)
        self._claim(0, 1, "the header")
        self._free: list[range] = []
        self._tables: list[int] = []
        self._slots: list[int] = []
        self._inodes: dict[str, int] = {}
        while region:
            region = self._load_region(region)
        while table:
            table = self._load_table(table)

    def _load_region(self, sector: int) -> int:
        self._claim(sector, 1, "the free list")
        following, length = _REGION.unpack_from(self._data, sector * SECTOR)
        self._claim(sector + 1, length - 1, "the free list")
        self._free.append(range(sector, sector + length))
        return int(following)

    def _load_table(self, sector: int) -> int:
        self._claim(sector, 1, "the list of saves")
        following, *slots = _TABLE.unpack_from(self._data, sector * SECTOR)
        self._tables.append(sector)
        self._slots += slots
        for slot in filter(None, slots):
            self._claim(slot, 1, "the list of saves")
            inode = self._inode(slot)
            self._claim(inode.start, inode.sectors, f"the save {_name_in(inode)!r}")
            self._inodes.setdefault(_name_in(inode), slot)
        return int(following)

    def _claim(self, start: int, count: int, owner: str) -> None:
        if start + count > SECTORS:
            raise FileError(f"{owner} runs past the end")
        if count > 0:
            if 1 in self._claimed[start : start + count]:
                raise FileError(f"{owner} loops, or overlaps something else, at sector {start}")
            self._claimed[start : start + count] = b"\1" * count

    @property
    def free_bytes(self) -> int:
        return sum(map(len, self._free)) * SECTOR

    def __contains__(self, name: str) -> bool:
        return name in self._inodes

    def __iter__(self) -> Iterator[Save]:
        """In the order of their slots."""
        return map(self._save, filter(None, self._slots))

    def get(self, name: str) -> Save | None:
        return self._save(self._inodes[name]) if name in self else None

    def put(self, save: Save) -> None:
        """Add a save, or replace the one of its name: in place, if their sizes allow."""
        sectors = sectors_for(len(save.data))
        if save.name in self and self._inode(self._inodes[save.name]).sectors != sectors:
            self.delete(save.name)
        if save.name in self:
            start = self._inode(self._inodes[save.name]).start
        else:
            start = self._allocate(sectors, save)
            self._inodes[save.name] = self._allocate(1, save)
            if 0 not in self._slots:
                self._tables.append(self._allocate(1, save))
                self._slots += [0] * _SLOTS
            self._slots[self._slots.index(0)] = self._inodes[save.name]
        _INODE.pack_into(self._data, self._inodes[save.name] * SECTOR, *_inode_of(save, start))
        self._data[_bytes_of(start, sectors)] = save.data.ljust(sectors * SECTOR, b"\0")

    def delete(self, name: str) -> None:
        sector = self._inodes.pop(name)
        inode = self._inode(sector)
        self._slots[self._slots.index(sector)] = 0
        self._release(inode.start, inode.sectors)
        self._release(sector, 1)

    def to_bytes(self) -> bytes:
        regions = [region.start for region in self._free if region] + [0]
        tables = [*self._tables, 0]
        _HEADER.pack_into(self._data, 0, CARD_SIGNATURE, regions[0], tables[0])
        for region, following in zip(filter(None, self._free), regions[1:], strict=True):
            _REGION.pack_into(self._data, region.start * SECTOR, following, len(region))
        for index, table in enumerate(self._tables):
            slots = self._slots[index * _SLOTS : (index + 1) * _SLOTS]
            _TABLE.pack_into(self._data, table * SECTOR, tables[index + 1], *slots)
        return bytes(self._data)

    def _inode(self, sector: int) -> _Inode:
        return _Inode(*_INODE.unpack_from(self._data, sector * SECTOR))

    def _save(self, sector: int) -> Save:
        inode = self._inode(sector)
        return _save_of(inode, bytes(self._data[_bytes_of(inode.start, inode.sectors)]))

    def _allocate(self, sectors: int, save: Save) -> int:
        for index, region in enumerate(self._free):
            if len(region) >= sectors:
                self._free[index] = region[sectors:]
                return region.start
        raise FileError(f"the card has no room for {save.name!r} ({len(save.data):,} bytes)", Errno.ENOSPC)

    def _release(self, start: int, sectors: int) -> None:
        self._data[_bytes_of(start, sectors)] = bytes(sectors * SECTOR)
        regions = sorted(filter(None, [*self._free, range(start, start + sectors)]), key=lambda r: r.start)
        self._free = []
        for region in regions:
            if self._free and self._free[-1].stop == region.start:
                region = range(self._free.pop().start, region.stop)
            self._free.append(region)


def _bytes_of(start: int, sectors: int) -> slice:
    return slice(start * SECTOR, (start + sectors) * SECTOR)
