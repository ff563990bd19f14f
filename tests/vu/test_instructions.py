"""Each instruction against NumPy."""

import struct

import numpy as np
import pytest
from pyglm import glm

from dreambox import vu
from dreambox.vu import VertexFormat

SPECIALS = [0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, -3, np.inf, -np.inf, np.nan, 1e-40, -1e-40, 3e38, -3e38]
EXACT = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "min": np.minimum,
    "max": np.maximum,
    "abs": lambda d, s: np.abs(s),
    "sign": lambda d, s: np.sign(s),
    "sqrt": lambda d, s: np.sqrt(s),
}
FUNCTIONS = {"exp": np.exp, "log": np.log, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
PERIODIC = {"sin": np.sin, "cos": np.cos, "tan": np.tan}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def apply(instruction, d, s):
    program = vu.assemble(f"ld r0 0  ld r1 1  {instruction}  st pos r0")
    return vu.run(program, {0: d.reshape(-1, 4), 1: s.reshape(-1, 4)}).pos.ravel()


@pytest.fixture(scope="module")
def operands():
    """Every pair of special values, then numbers of every size."""
    rng = np.random.default_rng(1)
    special = np.tile(np.reshape(np.meshgrid(SPECIALS, SPECIALS), (2, -1)), 4)
    ranges = [rng.uniform(-reach, reach, (2, 40_000)) for reach in (1, 4, 110, 1e4)]
    any_bits = rng.integers(0, 1 << 32, (2, 40_000), "u4").view("f4")
    return np.hstack([special, *ranges, any_bits]).astype("f4")


def assert_accurate(actual, exact, relative=0.0):
    expected = exact.astype("f4")
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(actual[~finite], expected[~finite])
    allowed = np.maximum(4 * np.spacing(np.abs(expected)), relative * np.abs(exact) if relative else 1e-6)
    wrong = finite & ~(np.abs(actual - exact) <= allowed)
    assert not wrong.any(), (actual[wrong][:5], expected[wrong][:5])


@pytest.mark.parametrize("name", EXACT)
def test_exact_arithmetic(name, operands):
    np.testing.assert_array_equal(apply(f"{name} r0 r1", *operands), EXACT[name](*operands))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name, operands):
    assert_accurate(apply(f"{name} r0 r1", *operands), FUNCTIONS[name](operands[1].astype(float)))


@pytest.mark.parametrize("name", PERIODIC)
def test_periodic_functions(name, operands):
    poles = (np.arange(-6364, 6364) * np.pi / 2).astype("f4")
    angles = np.concatenate(
        [poles, np.where(np.isfinite(operands[1]) & (abs(operands[1]) > 1e4), 0, operands[1])]
    )
    assert_accurate(apply(f"{name} r0 r1", angles, angles), PERIODIC[name](angles.astype(float)))


def test_huge_angles_still_give_a_sine():
    angles = np.geomspace(1e4, 3e38, 4000, dtype="f4")
    assert (abs(apply("sin r0 r1", angles, angles)) <= 1).all()


def test_atan2(operands):
    assert_accurate(apply("atan2 r0 r1", *operands), np.arctan2(*operands.astype(float)))


def test_pow(operands):
    rng = np.random.default_rng(2)
    base = np.exp(rng.uniform(-1, 1, 100_000) * rng.choice([0.01, 0.5, 80], 100_000))
    near_overflow = np.array([base, rng.uniform(-87, 87, 100_000) / np.log(base)], "f4")
    d, s = np.hstack([operands, near_overflow, np.round(operands)])
    assert_accurate(apply("pow r0 r1", d, s), np.power(d.astype(float), s.astype(float)), 1e-5)


def test_dot():
    assert apply("dot r0 r1", np.array([1, 2, 3, 4]), np.array([5, 6, 7, 8])).tolist() == [70, 0, 0, 0]


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("shf r0 r1 zwxy 0b0011", [7, 8, 3, 4]),
        ("shf r0 r0 yzwx 15", [2, 3, 4, 1]),
        ("shf r0 r1 xxxx 0", [1, 2, 3, 4]),
        ("mulm r0 r0", [11, 14, 17, 20]),
        ("ld r15 1  mulm r0 r15", [22, 28, 34, 40]),
        ("st pos r1  end", [5, 6, 7, 8]),
    ],
)
def test_operands_are_read_before_the_result_is_written(instruction, expected):
    assert apply(instruction, np.array([1, 2, 3, 4]), np.array([5, 6, 7, 8])).tolist() == expected


@pytest.mark.parametrize("kind", [np.array, glm.mat4], ids=["numpy", "glm"])
def test_mulm_gives_matrix_times_vector(kind):
    matrix = kind(glm.translate(glm.vec3(10, 20, 30)) * glm.scale(glm.vec3(2)))
    program = vu.assemble("ld r0 0  ldc r4 2  ldc r5 3  ldc r6 4  ldc r7 5  mulm r0 r4  st pos r0")
    assert vu.run(program, {0: [[1, 2, 3]]}, {2: matrix}).pos.tolist() == [[12, 24, 36, 1]]


def test_unknown_opcodes_do_nothing_and_fields_wrap():
    load_slot_9, store_output_5 = 9 << 10, 1 | 5 << 6
    out = vu.run(struct.pack("<4I", load_slot_9, 40, 62, store_output_5), {1: [1, 2, 3, 4]})
    assert out.tex.tolist() == [[1, 2, 3, 4]]


def test_nothing_carries_over_between_vertices():
    out = vu.run(vu.assemble("ld r0 0  add r1 r0  st pos r1"), {0: np.ones((200, 4))})
    assert (out.pos == 1).all() and not out.tex.any() and not out.col.any()


def test_only_colours_are_clamped():
    program = vu.assemble("ld r0 0  st tex r0  st col r0  st ocol r0")
    out = vu.run(program, {0: [-1, 0.5, 7, np.nan]})
    assert out.col.tolist() == out.ocol.tolist() == [[0, 0.5, 1, 0]]
    assert out.tex[0, :3].tolist() == [-1, 0.5, 7]


def test_the_longest_program():
    program = vu.assemble("ld r0 0  ld r1 0 " + "add r0 r1 " * 61 + "st pos r0")
    assert vu.run(program, {0: [1, 2, 3, 4]}).pos.tolist() == [[62, 124, 186, 248]]


def fetched(data, kind, stride, offset=0):
    return vu.run(
        vu.assemble("ld r0 7  st pos r0"), vertices=data, layout={7: (offset, kind)}, stride=stride
    ).pos


def test_normalised_formats_are_exact():
    every = np.arange(256, dtype="u1")
    assert (fetched(every, VertexFormat.UNORM4, 4).ravel() == every / np.float32(255)).all()
    assert (
        fetched(every, VertexFormat.SNORM4, 4).ravel() == np.maximum(every.view("i1") / np.float32(127), -1)
    ).all()


@pytest.mark.parametrize("size", range(1, 5))
def test_float_formats_need_no_alignment_and_fill_in(size):
    data = b"x" + struct.pack("<4f", 5, 6, 7, 8)
    assert (
        fetched(data * 2, VertexFormat(size - 1), 17, 1).tolist()
        == [[5, 6, 7, 8][:size] + [0, 0, 0, 1][size:]] * 2
    )


def test_bytes_past_the_end_read_as_zero():
    data = struct.pack("<3f", 1, 2, 3)
    assert fetched(data, VertexFormat.FLOAT4, 4, 4).tolist() == [[2, 3, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0]]
    assert not fetched(data, VertexFormat.FLOAT4, 4, 2**31 - 1).any()


def test_a_trace_has_every_register_after_every_instruction():
    out = vu.run(vu.assemble("ld r9 0  add r9 r9  st col r9"), {0: [[1, 2, 3, 4], [5, 6, 7, 8]]}, trace=True)
    assert out.registers.shape == (4, 2, 16, 4)
    assert out.registers[:, 1, 9, 0].tolist() == [5, 10, 10, 10]
    assert not np.delete(out.registers, 9, 2).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inputs": {8: [1]}}, "no input slot 8"),
        ({"inputs": [[1, 2]]}, "dict by slot"),
        ({"inputs": {0: [1, 2, 3, 4, 5]}}, "input 0 needs a row"),
        ({"inputs": {0: [[1], [2, 3]]}}, "regular array"),
        ({"inputs": {0: [[1]] * 2, 1: [[1]] * 3}}, "input 1 has 3"),
        ({"constants": {16: [0] * 4}}, "no constant slot 16"),
        ({"constants": {13: np.eye(4)}}, "cannot start at 13"),
        ({"constants": {0: [1, 2, 3]}}, "4 numbers or a 4x4"),
        ({"vertices": b"", "stride": 0}, "stride"),
        ({"vertices": b"", "layout": {0: (0, 9)}}, "layout of slot 0"),
        ({"vertices": b"", "inputs": {}}, "not both"),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(vu.VuError, match=message):
        vu.run(vu.assemble(""), **arguments)


def test_every_nan_comes_out_with_the_same_bits():
    odd = np.array([[0xFFC00000, 0x7F800001, 0xFFFFFFFF, 0x7F800000]], "u4").view("f4")
    out = vu.run(vu.assemble("ld r0 0  st tex r0  sub r0 r0  st pos r0"), inputs={0: odd})
    assert {*out.pos.view("u4").flat, *out.tex.view("u4")[0, :3]} == {0x7FC00000}
