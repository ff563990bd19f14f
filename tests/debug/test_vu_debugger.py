import numpy as np
import pytest
from debug.scenes import corner, record, run_test

from dreambox import vu
from dreambox.debug.edits import with_constant, with_program
from dreambox.debug.history import pixel_histories
from dreambox.debug.vu_debugger import Vertex
from dreambox.vdp import Topology

FLAT = "ld r0 0  st pos r0  ldc r1 {}  st col r1"


@pytest.mark.parametrize(
    "program",
    [b"", bytes([0x30, 0, 0, 0]), bytes(vu.assemble("ldc r9 0  st pos r9  mulm r9 r14  st ocol r9"))],
    ids=["empty", "unknown opcode", "not finite"],
)
def test_any_programs_vertex_is_traced_and_makes_a_test_that_passes(console, tmp_path, program):
    def draw(vdp):
        vdp.upload_vu_program(program)
        vdp.set_vu_cdata(0, (np.nan, -np.inf, -0.0, 1e-42))
        vdp.submit_vu(Topology.TRIANGLES, corner(0, 0))

    vertex = Vertex(record(console, draw)._replace(sources=()), 1, 2)
    assert len(vertex.steps()) == len(program) // 4
    run_test(vertex.as_test(), tmp_path)


def test_a_copied_test_fails_once_the_program_changes(console, tmp_path):
    frame = record(console, lambda vdp: vdp.submit_vu(Topology.TRIANGLES, corner(0, 0)))
    with pytest.raises(pytest.fail.Exception, match=r"col.x is 0, not 1"):
        run_test(Vertex(frame, 1, 0).as_test().replace("st col r2", "st col r3"), tmp_path)


def test_an_edit_reaches_the_draws_that_share_the_program_or_the_call(console):
    def draw(vdp):
        for number in range(4):
            if number == 2:
                vdp.set_vu_cdata(0, np.eye(4))
            if number == 3:
                vdp.upload_vu_program(vu.assemble(FLAT.format(2)))
            vdp.submit_vu(Topology.TRIANGLES, corner(100 * number, 0))

    def colors(frame):
        histories = pixel_histories(frame.capture, [(100 * number + 1, 1) for number in range(4)])
        return ["".join("01"[part > 0] for part in history[-1].color[:3]) for history in histories.values()]

    console.machine.vdp.upload_vu_program(vu.assemble(FLAT.format(1)))
    frame = record(console, draw)
    assert colors(with_constant(frame, 2, 1, "1, 1, 1, 1")) == ["111", "111", "010", "001"]
    assert colors(with_constant(frame, 3, 1, "(1 1 0 1)")) == ["000", "000", "110", "001"]
    assert colors(with_program(frame, 1, FLAT.format(0))) == ["000", "000", "100", "001"]
    assert colors(frame) == ["000", "000", "010", "001"]
