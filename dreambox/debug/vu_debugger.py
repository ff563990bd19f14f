"""One vertex of a captured frame: its registers after each instruction, and a test that repeats it."""

import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from dreambox import vu
from dreambox.debug.frame import Frame
from dreambox.debug.replay.draw import draw_numbered
from dreambox.debug.vu_trace import describe_vertex, number, trace, used_slots
from dreambox.plumbing.terminal import one_line
from dreambox.vdp.capture import CaptureError
from dreambox.vu.instructions import OUTPUTS, Opcode


class Vertex:
    def __init__(self, frame: Frame, draw: int, vertex: int) -> None:
        self._draw, self._vertex = draw_numbered(frame.capture, draw), vertex
        if not 0 <= vertex < self._draw.vertex_count:
            raise CaptureError(
                f"draw {draw} has no vertex {vertex}: it has {self._draw.vertex_count:,}, counted from 0"
            )
        self._program = frame.with_source(self._draw.program)

    def as_text(self) -> list[str]:
        return describe_vertex(self._program, self._draw.inputs, self._draw.constants, self._vertex)

    def steps(self) -> list[dict[str, Any]]:
        """What each instruction read and wrote, and all that had been written by then."""
        steps = []
        known: dict[str, list[str]] = {}
        for step in trace(self._program, self._draw.inputs, self._draw.constants, self._vertex):
            known |= {name: [*map(number, value)] for name, value in (step.read | step.written).items()}
            steps.append({"read": [*step.read], "written": [*step.written], "registers": dict(known)})
        return steps

    def as_test(self) -> str:
        """For pytest, with the `vu` fixture. It holds the program, so it runs in any folder."""
        draw, vertex = self._draw, self._vertex
        constants = np.vstack([matrix.T for matrix in draw.constants.values()])
        given = {
            "inputs": {slot: rows[vertex] for slot, rows in draw.inputs.items()},
            "constants": {slot: constants[slot] for slot in used_slots(self._program, Opcode.LDC)},
        }
        lines = [f"program = {_program_literal(self._program)}", "out = vu.run(", "    program,"]
        if self._program.name.lower().endswith(".vu"):
            lines.insert(0, f"# To test the file itself, give its path instead: {self._program.name!a}")
        for name, slots in given.items():
            rows = (f"        {slot}: {_vector_literal(value)}," for slot, value in slots.items())
            lines += [f"    {name}={{", *rows, "    },"]
        expected = (f"    {name}={_vector_literal(getattr(draw.outputs, name)[vertex])}," for name in OUTPUTS)
        body = "\n".join([*lines, ")", "out.expect(", *expected, ")"])
        return f"def test_draw_{draw.number}_vertex_{vertex}(vu):\n{textwrap.indent(body, '    ')}\n"


def _vector_literal(values: Iterable[np.float32]) -> str:
    return f"[{', '.join(str(v) if np.isfinite(v) else f'float({str(v)!r})' for v in values)}]"


def _program_literal(program: vu.Program) -> str:
    """A cart's comments must stay inside the string, whatever they hold."""
    with suppress(vu.VuError):  # not all words can be written as source
        source = program.source or vu.disassemble(program)
        if vu.assemble(source, program.name) == program:
            lines = (one_line(line.expandtabs()).rstrip() for line in source.strip("\n").split("\n"))
            text = textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")
            return '"""\n{}\n"""'.format(text.replace("\\", "\\\\").replace('"', '\\"'))
    return f'bytes.fromhex("{bytes(program).hex()}")'
