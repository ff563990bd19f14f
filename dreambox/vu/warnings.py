"""What a program leaves to chance on the original console, where registers and outputs start undefined."""

from typing import NamedTuple

from dreambox.vu.dataflow import COMPONENTS, Cell, executed, flows, place
from dreambox.vu.instructions import OUTPUTS, REGISTERS, Opcode
from dreambox.vu.program import Program


class Hazard(NamedTuple):
    instruction: int
    """Its index."""
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: warning: {self.problem}"


def find_warnings(program: Program | bytes) -> list[Hazard]:
    program = Program.of(program)
    found: list[tuple[int, str]] = []
    known: set[Cell] = set()  # written, or already warned of
    for index, instruction in enumerate(executed(program)):
        flow = flows(instruction)
        unknown = {cell for cells in flow.values() for cell in cells} - known
        if instruction.opcode == Opcode.MULM and (last := instruction.source + 3) >= REGISTERS:
            found.append((index, f"`mulm` reads r{instruction.source} to r{last}, past r{REGISTERS - 1}"))
            unknown -= {(f"r{n % REGISTERS}", c) for n in range(REGISTERS, last + 1) for c in range(4)}
        found += [(index, f"{name} is read before it is written") for name in _names(unknown)]
        known |= unknown | flow.keys()
    end = max(min(program.cycles, len(program.lines) or program.cycles) - 1, 0)
    found += [(end, f"{output} is never stored") for output in OUTPUTS if (output, 0) not in known]
    return [
        Hazard(index, place(program, index), f"{problem}, which is undefined on the original console")
        for index, problem in found
    ]


def _names(cells: set[Cell]) -> list[str]:
    """Such as r1 and r2.zw."""
    names = []
    for register in sorted({name for name, _ in cells}, key=lambda name: int(name[1:])):
        letters = "".join(letter for c, letter in enumerate(COMPONENTS) if (register, c) in cells)
        names.append(register if letters == COMPONENTS else f"{register}.{letters}")
    return names
