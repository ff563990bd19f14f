"""An assembled program."""

import struct
from dataclasses import dataclass, field
from functools import cached_property

from dreambox.errors import DreamboxError
from dreambox.vu.instructions import MAX_WORDS, Instruction, Opcode


class VuError(DreamboxError, ValueError):
    """A program, or what it is given to run on, is wrong."""


@dataclass(frozen=True)
class Program:
    """`bytes(program)` is its words. `lines` has the source line, from 1, of each word that was written."""

    words: tuple[int, ...]
    name: str = field(default="<program>", compare=False)
    source: str = field(default="", compare=False, repr=False)
    lines: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, program: Program | bytes) -> Program:
        if isinstance(program, Program):
            return program
        code = code_of(program)
        return cls(struct.unpack(f"<{len(code) // 4}I", code))

    def __hash__(self) -> int:
        return hash(self._code)  # bytes remember theirs

    def __bytes__(self) -> bytes:
        return self._code

    @cached_property
    def _code(self) -> bytes:
        return struct.pack(f"<{len(self.words)}I", *self.words)

    @property
    def instructions(self) -> list[Instruction]:
        return [Instruction.decode(word) for word in self.words]

    @property
    def cycles(self) -> int:
        """The cost of one vertex: the length up to and including the first `end`."""
        ends = (i + 1 for i, instruction in enumerate(self.instructions) if instruction.opcode == Opcode.END)
        return next(ends, len(self.words))


def code_of(program: Program | bytes) -> bytes:
    if not isinstance(program, (Program, bytes, bytearray, memoryview)):
        raise VuError(f"a program is bytes or what vu.assemble gives, not {type(program).__name__}")
    code = program._code if isinstance(program, Program) else bytes(program)
    if len(code) % 4 or len(code) > 4 * MAX_WORDS:
        raise VuError(f"a program is up to {MAX_WORDS} words of 4 bytes, not {len(code)} bytes")
    return code


def disassemble(program: Program | bytes) -> str:
    """Source that assembles to the same program. It leaves out the last `end`, which the assembler adds."""
    instructions = Program.of(program).instructions
    if instructions and instructions[-1].opcode == Opcode.END:
        instructions.pop()
    return "".join(f"{instruction}\n" for instruction in instructions)
