"""Assembly source to words, exactly as the SDK's assembler makes them."""

import difflib
import os
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from dreambox.vu.instructions import (
    CONSTANT_SLOTS,
    INPUT_SLOTS,
    MAX_WORDS,
    OUTPUTS,
    REGISTERS,
    Instruction,
    Opcode,
)
from dreambox.vu.program import Program, VuError

MAX_SOURCE_SIZE = 1 << 20
COMMENT_OR_TOKEN = re.compile(r"(?://|#)[^\n]*|/\*.*?\*/|(?P<token>/\*|(?:(?!//|/\*)[^\s,;#])+)", re.DOTALL)
NUMBER = re.compile(r"0b[01_]+|0o[0-7_]+|0x[0-9a-f_]+|[0-9][0-9_]*")
MNEMONICS = {opcode.name.lower(): opcode for opcode in Opcode}
REGISTER_NAMES = [f"r{number}" for number in range(REGISTERS)]
EXAMPLES = {
    Opcode.LD: "ld r0 0",
    Opcode.LDC: "ldc r0 0",
    Opcode.ST: "st pos r0",
    Opcode.SHF: "shf r0 r1 zwxy 0b0011",
}

# The VDP sees only words, so this is where the inspector finds their source.
recent_programs: deque[Program] = deque(maxlen=256)


class AssemblyError(VuError):
    def __init__(self, file: str, line: int, column: int, problem: str, hint: str) -> None:
        super().__init__(file, line, column, problem, hint)
        self.file, self.line, self.column, self.problem, self.hint = file, line, column, problem, hint

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.problem}; {self.hint}"


class Parser:
    def __init__(self, source: str, name: str) -> None:
        self.source, self.name = source, name
        self.tokens = (match for match in COMMENT_OR_TOKEN.finditer(source) if match["token"])
        self.position, self.token, self.example = 0, "", ""

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.position) + 1

    def error(self, problem: str, hint: str) -> AssemblyError:
        column = self.position - self.source.rfind("\n", 0, self.position)
        return AssemblyError(self.name, self.line, column, problem, hint)

    def unexpected(self, wanted: str, hint: str) -> AssemblyError:
        return self.error(f"expected {wanted}, found {self.token[:40]!r}", hint)

    def advance(self) -> bool:
        match = next(self.tokens, None)
        if match:
            self.position, self.token = match.start(), match[0].lower()
            if self.token == "/*":
                raise self.error("this comment never ends", "close it with */")
        return match is not None

    def operand(self, wanted: str) -> str:
        if not self.advance():
            raise self.error(
                f"the source ends where {wanted} should follow", f"write it like `{self.example}`"
            )
        return self.token

    def choice(self, wanted: str, names: list[str]) -> int:
        if self.operand(wanted) not in names:
            raise self.unexpected(wanted, f"write it like `{self.example}`")
        return names.index(self.token)

    def register(self) -> int:
        return self.choice(f"a register from r0 to r{REGISTERS - 1}", REGISTER_NAMES)

    def number(self, what: str, count: int) -> int:
        wanted = f"{what} from 0 to {count - 1}"
        text = self.operand(wanted)
        digits, base = text.replace("_", ""), {"0b": 2, "0o": 8, "0x": 16}.get(text[:2], 10)
        if not NUMBER.fullmatch(text) or digits[-1] in "ox" or digits == "0b" or len(digits) > 64:
            raise self.unexpected(wanted, f"write it like `{self.example}`")
        if int(digits, base) >= count:
            raise self.unexpected(wanted, f"the highest is {count - 1}")
        return int(digits, base)

    def swizzle(self) -> int:
        letters = self.operand("a swizzle")
        if not re.fullmatch("[xyzwrgba]{4}", letters):
            raise self.unexpected("a swizzle", "write four letters of xyzw or rgba")
        return sum("xyzwrgba".index(letter) % 4 << 2 * i for i, letter in enumerate(letters))

    def instruction(self) -> Instruction:
        if self.token not in MNEMONICS:
            near = difflib.get_close_matches(self.token[:40], MNEMONICS, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"use one of {' '.join(MNEMONICS)}"
            raise self.unexpected("an instruction", hint)
        opcode = MNEMONICS[self.token]
        self.example = EXAMPLES.get(opcode, f"{self.token} r0 r1")
        match opcode:
            case Opcode.END:
                return Instruction(opcode)
            case Opcode.LD:
                return Instruction(opcode, self.register(), self.number("an input slot", INPUT_SLOTS))
            case Opcode.LDC:
                return Instruction(opcode, self.register(), self.number("a constant slot", CONSTANT_SLOTS))
            case Opcode.ST:
                return Instruction(
                    opcode, self.choice("pos, tex, col or ocol", list(OUTPUTS)), self.register()
                )
            case Opcode.SHF:
                return Instruction(
                    opcode, self.register(), self.register(), self.swizzle(), self.number("a mask", 16)
                )
        return Instruction(opcode, self.register(), self.register())

    def words_and_lines(self) -> Iterator[tuple[int, int]]:
        for _ in range(MAX_WORDS):
            if not self.advance():
                return
            line = self.line
            yield self.instruction().encode(), line
        if self.advance():
            raise self.error("the program is too long", f"the VU holds {MAX_WORDS} instructions")


def assemble(source: str, name: str = "<source>") -> Program:
    """Raises `AssemblyError`, whose message starts with `name`, the line and the column."""
    if not isinstance(source, str):
        raise VuError(f"assemble takes text, not {type(source).__name__}; assemble_file takes a path")
    source = re.sub("\r\n?", "\n", source.removeprefix("\ufeff"))
    written = list(Parser(source, name).words_and_lines())
    words = (*(word for word, _ in written), int(Opcode.END))[:MAX_WORDS]
    program = Program(words, name, source, tuple(line for _, line in written))
    recent_programs.append(program)
    return program


def assemble_file(path: str | os.PathLike[str]) -> Program:
    # Only comments can hold text outside ASCII, so their encoding does not matter.
    with Path(path).open(encoding="utf-8", errors="replace") as file:
        source = file.read(MAX_SOURCE_SIZE + 1)
    if len(source) > MAX_SOURCE_SIZE:
        raise VuError(f"{path}: a source file holds at most {MAX_SOURCE_SIZE:,} characters")
    if "\0" in source:
        raise VuError(f"{path}: this is not UTF-8 text; save it as UTF-8")
    return assemble(source, str(path))
