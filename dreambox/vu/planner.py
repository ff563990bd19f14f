"""Turns a program into steps on single components, once per upload.

A value is a row: one component of a batch of vertices. Loads, stores and shuffles only rename rows, so
they cost nothing per vertex. Nor does a component that repeats its neighbour or reaches no output.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, copy, fill, i16, i32, kernel, scratch, stage, u8, u32
from dreambox.vu.instructions import (
    CONSTANT_SLOTS,
    INPUT_SLOTS,
    MASK_BIT,
    MAX_WORDS,
    READS_TARGET,
    REGISTERS,
    SOURCE_BIT,
    SWIZZLE_BIT,
    TARGET_BIT,
    Opcode,
)

ZERO_ROW = 0
FIRST_CONSTANT_ROW = 1
FIRST_INPUT_ROW = FIRST_CONSTANT_ROW + 4 * CONSTANT_SLOTS
FIRST_RESULT_ROW = FIRST_INPUT_ROW + 4 * INPUT_SLOTS
MAX_STEPS = 4 * MAX_WORDS
ROWS = FIRST_RESULT_ROW + MAX_STEPS


class Step(Struct):
    """result = opcode(left[0], right[0]). DOT uses all four of each, and serves for MULM too."""

    opcode: i16
    result: i16
    left: Annotated[Span[i16], 4]
    right: Annotated[Span[i16], 4]


class Plan(Struct):
    outputs: Annotated[Span[i16], 16]  # the row of each output component
    used_constants: i32  # bit sets of slots
    used_inputs: i32
    cycles: i32
    step_count: i32
    steps: Annotated[Span[Step], MAX_STEPS]  # last, so that a copy can stop at step_count


@kernel
def differ(a: Step, b: Step) -> bool:
    difference = a.opcode ^ b.opcode
    for i in range(4):
        difference |= (a.left[i] ^ b.left[i]) | (a.right[i] ^ b.right[i])
    return difference != 0


@kernel
def keep_step(plan: Plan) -> int:
    """Append the step that has been written past the end, unless a recent one has its value."""
    step = plan.steps[plan.step_count]
    for earlier in range(max(plan.step_count - 3, 0), plan.step_count):
        if not differ(plan.steps[earlier], step):
            return plan.steps[earlier].result
    step.result = FIRST_RESULT_ROW + plan.step_count
    plan.step_count += 1
    return step.result


@kernel
def plan_component(plan: Plan, word: int, component: int, registers: Span[i16]) -> int:
    """The row that an instruction leaves in one component of its target."""
    opcode, target, source = word & 63, word >> TARGET_BIT & 15, word >> SOURCE_BIT & 15
    if opcode == Opcode.LD:
        return FIRST_INPUT_ROW + 4 * (source & INPUT_SLOTS - 1) + component
    if opcode == Opcode.LDC:
        return FIRST_CONSTANT_ROW + 4 * source + component
    if opcode == Opcode.SHF and word >> MASK_BIT + component & 1:
        return registers[4 * source + (word >> SWIZZLE_BIT + 2 * component & 3)]
    if opcode == Opcode.SHF or opcode > Opcode.MULM:
        return registers[4 * target + component]
    if opcode == Opcode.DOT and component:
        return ZERO_ROW
    step = plan.steps[plan.step_count]
    step.opcode = Opcode.DOT if opcode == Opcode.MULM else opcode
    for i in range(4):
        part = i if step.opcode == Opcode.DOT else component
        step.right[i] = registers[4 * source + part]
        step.left[i] = registers[4 * target + part] if READS_TARGET >> opcode & 1 else step.right[i]
        if opcode == Opcode.MULM:
            step.right[i] = registers[4 * (source + i & REGISTERS - 1) + component]
    return keep_step(plan)


@kernel
def drop_unused(plan: Plan) -> None:
    used = scratch(u8, ROWS)
    fill(used, 0)
    for i in range(len(plan.outputs)):
        used[plan.outputs[i]] = 1
    for index in range(plan.step_count - 1, -1, -1):
        step = plan.steps[index]
        for i in range(4 * used[step.result]):
            used[step.left[i]] = used[step.right[i]] = 1
    kept = 0
    for index in range(plan.step_count):
        plan.steps[kept] = plan.steps[index]
        kept += used[plan.steps[kept].result]
    plan.step_count = kept
    slots = 0
    for i in range(FIRST_RESULT_ROW - FIRST_CONSTANT_ROW):
        slots |= used[FIRST_CONSTANT_ROW + i] << (i >> 2)
    plan.used_constants, plan.used_inputs = slots & (1 << CONSTANT_SLOTS) - 1, slots >> CONSTANT_SLOTS


@stage
def make_plan(plan: Plan, words: Span[u32]) -> None:
    """`words` holds at most MAX_WORDS instructions that are not stores."""
    registers, results = scratch(i16, 64), scratch(i16, 4)
    fill(registers, ZERO_ROW)
    fill(plan.outputs, ZERO_ROW)
    plan.step_count = plan.cycles = 0
    for index in range(len(words)):
        word = words[index]
        target, source = word >> TARGET_BIT & 15, word >> SOURCE_BIT & 15
        plan.cycles += 1
        if word & 63 == Opcode.END:
            break
        if word & 63 == Opcode.ST:
            copy(plan.outputs[4 * (target & 3) :], registers[4 * source : 4 * source + 4])
        else:
            for component in range(4):
                results[component] = plan_component(plan, word, component, registers)
            copy(registers[4 * target :], results)
    drop_unused(plan)
