"""The vertex unit: assemble a program, and run it on vertices.

>>> from dreambox import vu
>>> program = vu.assemble("ld r0 0  ldc r1 0  mul r0 r1  st pos r0")
>>> vu.run(program, inputs={0: [[1, 2, 3, 1]]}, constants={0: [2, 2, 2, 1]}).pos.tolist()
[[2.0, 4.0, 6.0, 1.0]]
"""

from dreambox.vu.assembler import AssemblyError, assemble, assemble_file
from dreambox.vu.instructions import VertexFormat
from dreambox.vu.program import Program, VuError, disassemble
from dreambox.vu.runner import Outputs, run

__all__ = [
    "AssemblyError",
    "Outputs",
    "Program",
    "VertexFormat",
    "VuError",
    "assemble",
    "assemble_file",
    "disassemble",
    "run",
]
