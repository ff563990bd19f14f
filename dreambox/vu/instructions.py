"""The VU's instruction set, and its sizes."""

from enum import IntEnum
from typing import NamedTuple

MAX_WORDS = 64
INPUT_SLOTS = 8
CONSTANT_SLOTS = 16
REGISTERS = 16
OUTPUTS = ("pos", "tex", "col", "ocol")
POS, TEX, COL, OCOL = range(4)
FRAME_BUDGET = 1_200_000  # cycles

# Where each field of an instruction word starts.
TARGET_BIT, SOURCE_BIT, SWIZZLE_BIT, MASK_BIT = 6, 10, 14, 22


class Opcode(IntEnum):
    LD = 0
    ST = 1
    LDC = 2
    ADD = 3
    SUB = 4
    MUL = 5
    DIV = 6
    DOT = 7
    ABS = 8
    SIGN = 9
    SQRT = 10
    POW = 11
    EXP = 12
    LOG = 13
    MIN = 14
    MAX = 15
    SIN = 16
    COS = 17
    TAN = 18
    ASIN = 19
    ACOS = 20
    ATAN = 21
    ATAN2 = 22
    SHF = 23
    MULM = 24
    END = 63


# As a bit set, the arithmetic that reads its target as well as its source.
READS_TARGET = sum(
    1 << Opcode[name] for name in ("ADD", "SUB", "MUL", "DIV", "DOT", "POW", "MIN", "MAX", "ATAN2", "MULM")
)


class VertexFormat(IntEnum):
    FLOAT1 = 0
    FLOAT2 = 1
    FLOAT3 = 2
    FLOAT4 = 3
    UNORM4 = 4
    SNORM4 = 5


class Instruction(NamedTuple):
    opcode: int
    target: int = 0
    source: int = 0
    swizzle: int = 0
    mask: int = 0

    @classmethod
    def decode(cls, word: int) -> Instruction:
        target, source, mask = (word >> bit & 15 for bit in (TARGET_BIT, SOURCE_BIT, MASK_BIT))
        return cls(word & 63, target, source, word >> SWIZZLE_BIT & 255, mask)

    def encode(self) -> int:
        operands = self.target << TARGET_BIT | self.source << SOURCE_BIT
        return self.opcode | operands | self.swizzle << SWIZZLE_BIT | self.mask << MASK_BIT

    def __str__(self) -> str:
        if self.opcode not in set(Opcode):
            return f"shf r0 r0 xyzw 0b0000  // unknown opcode {self.opcode} does nothing, like this"
        name = Opcode(self.opcode).name.lower()
        match self.opcode:
            case Opcode.END:
                return name
            case Opcode.LD:
                return f"{name} r{self.target} {self.source % INPUT_SLOTS}"
            case Opcode.LDC:
                return f"{name} r{self.target} {self.source}"
            case Opcode.ST:
                return f"{name} {OUTPUTS[self.target % len(OUTPUTS)]} r{self.source}"
            case Opcode.SHF:
                letters = "".join("xyzw"[self.swizzle >> 2 * i & 3] for i in range(4))
                return f"{name} r{self.target} r{self.source} {letters} 0b{self.mask:04b}"
        return f"{name} r{self.target} r{self.source}"
