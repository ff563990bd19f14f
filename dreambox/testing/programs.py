"""VU programs under test: comparisons that say where a wrong value came from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import ArrayLike

from dreambox import vu
from dreambox.debug.vu_trace import Step, assignments, loaded_inputs, number, trace, vector
from dreambox.vu.dataflow import COMPONENTS, Cell, flows, last_writer, place
from dreambox.vu.instructions import OUTPUTS, Opcode
from dreambox.vu.runner import Vectors
from dreambox.vu.values import floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(vu.Outputs):
    """What `vu.run` gives, and what it was given."""

    constants: Mapping[int, ArrayLike] | None
    arguments: Mapping[str, Any]

    def expect(self, *, tolerance: float = 1e-5, **outputs: ArrayLike) -> None:
        """Fail unless each output that is named has these rows. A single row serves every vertex.

        Rows of under four numbers check the first components. `tolerance` is relative for numbers above 1.
        """
        __tracebackhide__ = True
        if not outputs or not len(self.pos):
            raise vu.VuError("there is nothing to compare: expect needs a vertex, and an output such as pos=")
        failures = [self._compare(name, rows, tolerance) for name, rows in outputs.items()]
        if any(failures):
            pytest.fail("\n\n".join(filter(None, failures)))

    def _expected(self, name: str, rows: ArrayLike) -> Vectors:
        if name not in OUTPUTS:
            raise vu.VuError(f"there is no output {name!r}: they are {', '.join(OUTPUTS)}")
        expected, count = np.atleast_2d(floats(rows, f"the expected {name}")), len(self.pos)
        if expected.ndim != 2 or len(expected) not in (1, count) or not 1 <= expected.shape[1] <= 4:
            raise vu.VuError(
                f"the expected {name} needs a row of 1 to 4 numbers, or one for each of the {count:,} "
                f"vertices, not shape {expected.shape}"
            )
        return np.broadcast_to(expected, (count, expected.shape[1]))

    def _compare(self, name: str, rows: ArrayLike, tolerance: float) -> str | None:
        expected, actual = self._expected(name, rows), getattr(self, name)
        compared = actual[:, : expected.shape[1]]
        wrong = ~(
            np.isclose(compared, expected, rtol=tolerance, atol=0, equal_nan=True)
            | np.isclose(compared, expected, rtol=0, atol=tolerance)
        )
        if not wrong.any():
            return None
        vertex, component = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
        inputs = loaded_inputs(self.program, **self.arguments)
        steps = trace(self.program, inputs, self.constants, vertex)
        lines = [
            f"vertex {vertex}: {name}.{COMPONENTS[component]} is {number(actual[vertex, component])}, "
            f"not {number(expected[vertex, component])}",
            f"actual   {vector(actual[vertex])}",
            f"expected {vector(expected[vertex])}",
            *_origin(self.program, steps, (name, component)),
            f"{wrong.any(axis=1).sum():,} of {len(wrong):,} vertices have a wrong {name}",
        ]
        return "\n  ".join(lines)


def _origin(program: vu.Program, steps: list[Step], cell: Cell) -> list[str]:
    """Follows a value back through the instructions that only move it, to the one that made it."""
    lines: list[str] = []
    before = len(steps)
    while True:
        name = f"{cell[0]}.{COMPONENTS[cell[1]]}"
        index = last_writer(program, cell, before)
        if index is None:
            return [*lines, f"{name} is never written" + (" before that" if lines else "")]
        step, before = steps[index], index
        lines.append(f"{name} was last written at {place(program, index)}: {step.instruction}")
        if step.instruction.opcode not in (Opcode.ST, Opcode.SHF):
            return [*lines, f"  which read {assignments(step.read)}"] if step.read else lines
        (cell,) = flows(step.instruction)[cell]


class Bench:
    """`dreambox.vu`, for tests: it also takes source and paths, which start from the test's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def assemble(self, program: vu.Program | bytes | str | os.PathLike[str]) -> vu.Program:
        if isinstance(program, str) and not (program.lower().endswith(".vu") and "\n" not in program):
            return vu.assemble(program)
        if isinstance(program, str | os.PathLike):
            return vu.assemble_file(self._folder / program)
        return vu.Program.of(program)

    def run(
        self,
        program: vu.Program | bytes | str | os.PathLike[str],
        inputs: Mapping[int, ArrayLike] | None = None,
        constants: Mapping[int, ArrayLike] | None = None,
        *,
        trace: bool = False,
        **vertices: Any,
    ) -> Result:
        arguments = {"inputs": inputs, **vertices}
        outputs = vu.run(self.assemble(program), constants=constants, trace=trace, **arguments)
        return Result(**vars(outputs), constants=constants, arguments=arguments)
