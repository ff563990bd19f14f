"""One vertex's way through a VU program, as people read it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dreambox import vu
from dreambox.vu.dataflow import destination, executed, flows
from dreambox.vu.instructions import FRAME_BUDGET, INPUT_SLOTS, REGISTERS, Instruction, Opcode
from dreambox.vu.runner import Vectors

_LOADERS = [vu.assemble(f"ld r0 {slot}  st pos r0") for slot in range(INPUT_SLOTS)]


class Step(NamedTuple):
    instruction: Instruction
    read: dict[str, Vectors]
    """The registers that it reads, as they were."""
    written: dict[str, Vectors]
    """The register or output that it writes, if any. Colours are not yet clamped."""


def number(value: float) -> str:
    """The fewest digits that give this float32 back."""
    return str(np.float32(value)).removesuffix(".0")


def vector(values: Iterable[float]) -> str:
    return f"({', '.join(map(number, values))})"


def assignments(values: Mapping[str, Vectors]) -> str:
    return ", ".join(f"{name} = {vector(value)}" for name, value in values.items())


def budget_share(cycles: int) -> str:
    return f"{cycles:,} cycles, {cycles / FRAME_BUDGET:.2%} of a frame's {FRAME_BUDGET:,}"


@lru_cache(maxsize=256)
def used_slots(program: vu.Program, opcode: Opcode) -> tuple[int, ...]:
    """The slots that a program's `ld` or `ldc` instructions name."""
    slots = (instruction.source for instruction in executed(program) if instruction.opcode == opcode)
    return tuple(sorted({slot % INPUT_SLOTS if opcode == Opcode.LD else slot for slot in slots}))


def loaded_inputs(program: vu.Program, **vertices: Any) -> dict[int, Vectors]:
    """What each `ld` of a program gets, for every vertex. The arguments are those of `vu.run`."""
    return {slot: vu.run(_LOADERS[slot], **vertices).pos for slot in used_slots(program, Opcode.LD)}


def trace(
    program: vu.Program, inputs: Mapping[int, Vectors], constants: Mapping[int, ArrayLike] | None, vertex: int
) -> list[Step]:
    own = {slot: rows[vertex] for slot, rows in inputs.items()}
    registers = vu.run(program, own, constants, trace=True).registers
    assert registers is not None
    steps, before = [], np.zeros((REGISTERS, 4), np.float32)
    for instruction, after in zip(executed(program), registers[:, 0], strict=True):
        read = {name: before[int(name[1:])] for cells in flows(instruction).values() for name, _ in cells}
        result = after[instruction.source if instruction.opcode == Opcode.ST else instruction.target]
        name = destination(instruction)
        steps.append(Step(instruction, read, {name: result} if name else {}))
        before = after
    return steps


def describe_vertex(
    program: vu.Program, inputs: Mapping[int, Vectors], constants: Mapping[int, ArrayLike] | None, vertex: int
) -> list[str]:
    """A line for each instruction. It starts with the source line's number, or failing that its own."""
    lines = []
    for index, step in enumerate(trace(program, inputs, constants, vertex)):
        if step.written:
            label = f"line {program.lines[index]}" if program.lines else f"#{index + 1}"
            lines.append(f"{label:8} {step.instruction!s:24} {assignments(step.written)}")
    return lines
