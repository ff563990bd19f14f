"""Rewrites a module so that all of its state can be reached from outside.

A module need not export its globals or tables, and wasmtime has no name for a function that it finds in
one. So the rewritten module exports them all, and has one more table, the catalogue, of every function that
can be referred to: a function's place there is its name in a saved state. The start function becomes an
export too, so that an instance can be made without running anything. The code is left byte for byte.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from dreambox.errors import DreamboxError

CATALOGUE, START = "dreambox:catalogue", "dreambox:start"
MAX_ITEMS = 1_000_000  # segments, their entries, globals and exports, in all

_HEADER_SIZE = 8
_CUSTOM, _TABLES = 0, 4  # kinds of section
_GLOBALS, _EXPORTS, _START, _ELEMENTS, _CODE, _DATA, _DATA_COUNT = range(6, 13)
_ORDER = [1, 2, 3, _TABLES, 5, 13, _GLOBALS, _EXPORTS, _START, _ELEMENTS, _DATA_COUNT, _CODE, _DATA]
_FUNCTION, _TABLE, _GLOBAL = 0, 1, 3  # kinds of export
_FUNCREF, _REF_FUNC, _END = 0x70, 0xD2, 0x0B
# The instructions of a constant expression: those with a number after them, and the others' lengths.
_WITH_NUMBER = {0x23, 0x41, 0x42, 0xD0}
_OPERAND_SIZES = {0x43: 4, 0x44: 8, 0xFD: 17, 0x6A: 0, 0x6B: 0, 0x6C: 0, 0x7C: 0, 0x7D: 0, 0x7E: 0}


class Unreadable(DreamboxError):
    """The module is malformed, or past a limit."""


@dataclass(frozen=True)
class Exposed:
    """`globals` and `tables` are the names of the added exports."""

    code: bytes
    globals: list[str]
    tables: list[str]
    shift: int  # how many bytes further on the code now is
    can_drop: bool  # it may have segments to drop, which nothing but a new instance brings back


class _Reader:
    def __init__(self, code: bytes) -> None:
        self.code, self.at = code, _HEADER_SIZE
        self.functions: set[int] = set()  # those met so far that can be referred to
        self._items = 0

    def byte(self) -> int:
        self.at += 1
        return self.code[self.at - 1]

    def number(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            value |= ((byte := self.byte()) & 0x7F) << shift
            if byte < 0x80:
                return value
        raise Unreadable("a number has no end")

    def skip_bytes(self) -> None:
        length = self.number()
        self.at += length

    def count(self, items: int) -> range:
        self._items += items
        if self._items > MAX_ITEMS:
            raise Unreadable(f"it has more than {MAX_ITEMS:,} segments, table entries, globals and exports")
        return range(items)

    def vector(self) -> range:
        return self.count(self.number())

    def expression(self) -> None:
        length = 0
        while (opcode := self.byte()) != _END:
            self.count(length > 0)
            length += 1
            if opcode == _REF_FUNC:
                self.functions.add(self.number())
            elif opcode in _WITH_NUMBER:
                self.number()
            else:
                self.at += _OPERAND_SIZES[opcode]

    def sections(self) -> Iterator[tuple[int, slice, slice]]:
        """Each one's kind, all of its bytes, and its contents."""
        while self.at < len(self.code):
            self.count(1)
            start, kind, size = self.at, self.byte(), self.number()
            yield kind, slice(start, self.at + size), slice(self.at, self.at + size)
            self.at += size

    def mutable_globals(self) -> Iterator[int]:
        for index in self.vector():
            _, is_mutable = self.byte(), self.byte()
            self.expression()
            if is_mutable:
                yield index

    def exports(self) -> None:
        for _ in self.vector():
            self.skip_bytes()
            kind, index = self.byte(), self.number()
            if kind == _FUNCTION:
                self.functions.add(index)

    def element_segment(self) -> bool:
        """Returns whether it is passive."""
        flags = self.number()
        if flags & 3 == 2:
            self.number()  # its table
        if not flags & 1:
            self.expression()  # its offset
        if flags & 3:
            self.byte()  # its type
        for _ in self.vector():
            if flags & 4:
                self.expression()
            else:
                self.functions.add(self.number())
        return flags & 3 == 1

    def data_segment(self) -> bool:
        """Returns whether it is passive."""
        flags = self.number()
        if flags == 2:
            self.number()  # its memory
        if flags != 1:
            self.expression()  # its offset
        self.skip_bytes()
        return flags == 1


def expose(code: bytes) -> Exposed:
    """The console offers no globals or tables to import, so a module's own are numbered from 0."""
    try:
        return _expose(code)
    except LookupError:
        raise Unreadable("it is cut short, or has an instruction that the console lacks") from None


def _expose(code: bytes) -> Exposed:
    reader = _Reader(code)
    sections = list(reader.sections())
    places = {kind: contents for kind, _, contents in sections}

    def enter(kind: int) -> bool:
        reader.at = places[kind].start if kind in places else 0
        return kind in places

    def extended(kind: int, items: list[bytes]) -> bytes:
        count, old = (reader.number(), code[reader.at : places[kind].stop]) if enter(kind) else (0, b"")
        return bytes([kind]) + _sized(_number(count + len(items)) + old + b"".join(items))

    table_count = len(reader.vector()) if enter(_TABLES) else 0
    tables = {f"dreambox:table{index}": index for index in range(table_count)}
    mutable = {
        f"dreambox:global{index}": index for index in (reader.mutable_globals() if enter(_GLOBALS) else ())
    }
    if enter(_EXPORTS):
        reader.exports()
    passive = [reader.element_segment() for _ in (reader.vector() if enter(_ELEMENTS) else ())]
    if _DATA_COUNT in places and enter(_DATA):  # without that section, no instruction can name a segment
        passive += [reader.data_segment() for _ in reader.vector()]

    exports = [_export(name, _GLOBAL, index) for name, index in mutable.items()]
    exports += [_export(name, _TABLE, index) for name, index in (tables | {CATALOGUE: table_count}).items()]
    if enter(_START):
        exports.append(_export(START, _FUNCTION, reader.number()))
    size, functions = _number(len(reader.functions)), b"".join(map(_number, sorted(reader.functions)))
    filling = b"\2" + _number(table_count) + b"\x41\0\x0b\0" + size + functions  # active, from entry 0
    changed = {
        _TABLES: extended(_TABLES, [bytes([_FUNCREF, 1]) + size + size]),
        _EXPORTS: extended(_EXPORTS, exports),
        _START: b"",
        _ELEMENTS: extended(_ELEMENTS, [filling]),
    }

    pieces, replaced = [code[:_HEADER_SIZE]], set(changed)
    for kind, whole, _ in sections:
        if kind != _CUSTOM:
            due = _ORDER[: _ORDER.index(kind) + 1] if kind in _ORDER else []
            pieces += [changed.pop(each) for each in due if each in changed]
        if kind not in replaced:
            pieces.append(code[whole])
    rewritten = b"".join([*pieces, *changed.values()])
    return Exposed(rewritten, list(mutable), list(tables), len(rewritten) - len(code), any(passive))


def _number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _number(value >> 7)


def _sized(contents: bytes) -> bytes:
    return _number(len(contents)) + contents


def _export(name: str, kind: int, index: int) -> bytes:
    return _sized(name.encode()) + bytes([kind]) + _number(index)
