"""Which components each instruction reads and writes, for warnings and for explaining a result."""

from dreambox.vu.instructions import OUTPUTS, READS_TARGET, REGISTERS, Instruction, Opcode
from dreambox.vu.program import Program

COMPONENTS = "xyzw"
Cell = tuple[str, int]  # a register's or an output's name, and a component


def destination(instruction: Instruction) -> str | None:
    if instruction.opcode == Opcode.ST:
        return OUTPUTS[instruction.target % len(OUTPUTS)]
    return f"r{instruction.target}" if instruction.opcode <= Opcode.MULM else None


def flows(instruction: Instruction) -> dict[Cell, list[Cell]]:
    """Each cell that the instruction writes, with the cells that its new value comes from."""
    opcode, _, source, swizzle, mask = instruction
    d, s = destination(instruction), f"r{source}"
    if d is None:
        return {}
    whole = range(len(COMPONENTS))
    match opcode:
        case Opcode.LD | Opcode.LDC:
            return {(d, c): [] for c in whole}
        case Opcode.SHF:
            return {(d, c): [(s, swizzle >> 2 * c & 3)] for c in whole if mask >> c & 1}
        case Opcode.DOT:
            return {(d, c): [] if c else [(name, i) for name in (d, s) for i in whole] for c in whole}
        case Opcode.MULM:
            columns = [f"r{(source + i) % REGISTERS}" for i in whole]
            return {(d, c): [*((d, i) for i in whole), *((name, c) for name in columns)] for c in whole}
    return {(d, c): [(d, c), (s, c)] if READS_TARGET >> opcode & 1 else [(s, c)] for c in whole}


def executed(program: Program) -> list[Instruction]:
    return program.instructions[: program.cycles]


def last_writer(program: Program, cell: Cell, before: int) -> int | None:
    """The index of the last instruction before that one to write the cell."""
    writers = [i for i, instruction in enumerate(executed(program)[:before]) if cell in flows(instruction)]
    return writers[-1] if writers else None


def place(program: Program, index: int) -> str:
    """Where an instruction was written, as editors and terminals link to it."""
    if index < len(program.lines):
        return f"{program.name}:{program.lines[index]}"
    return f"{program.name}, instruction {index + 1}"
