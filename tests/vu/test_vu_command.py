import struct
from pathlib import Path

import pytest
from click.testing import CliRunner

from dreambox import vu
from dreambox.cli import main
from dreambox.vu.warnings import find_warnings

SOURCE = "// Scales a position.\nld r0 0\nldc r1 0\nmul r0 r1\nst pos r0\n"
REST = "\nld r9 0 st tex r9 st col r9 st ocol r9"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("2-scale.vu").write_text(SOURCE)


def call(arguments, status=0):
    result = CliRunner().invoke(main, ["vu", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ld r0 0 st pos r0", []),
        ("ld r0 0\nadd r0 r1\nadd r0 r1 st pos r0", [(2, "r1 is read before")]),
        ("ld r0 0 sqrt r1 r0 st pos r1", []),
        ("ld r0 0\nmax r1 r0 st pos r1", [(2, "r1 is read before")]),
        ("ld r0 0 shf r1 r0 xyzw 0b0011\nst pos r1", [(2, "r1.zw is read before")]),
        ("ld r0 0 shf r1 r0 xyzw 0b0011 shf r0 r1 yxww 0b0011 st pos r0", []),
        ("ld r0 0 ldc r4 0 ldc r5 1 ldc r6 2\nmulm r0 r4 st pos r0", [(2, "r7 is read before")]),
        ("ld r5 0 ldc r14 0 ldc r15 0\nmulm r5 r14 st pos r5", [(2, "`mulm` reads r14 to r17, past r15")]),
        ("ld r0 0", [(2, "pos is never stored")]),
    ],
)
def test_warnings(source, expected):
    found = [str(hazard) for hazard in find_warnings(vu.assemble(source + REST, "a.vu"))]
    assert len(found) == len(expected)
    assert all(
        text.startswith(f"a.vu:{line}: warning: {start}")
        for text, (line, start) in zip(found, expected, strict=True)
    )


def test_nothing_after_the_end_counts():
    found = find_warnings(vu.assemble("end\nst pos r0", "a.vu"))
    assert [hazard.place for hazard in found] == ["a.vu:1"] * 4
    assert len(find_warnings(b"")) == 4


def test_asm_reports_warnings_and_the_cost():
    result = call("asm 2-scale.vu -o scale.bin")
    assert Path("scale.bin").read_bytes() == bytes(vu.assemble(SOURCE))
    assert "2-scale.vu:5: warning: tex is never stored" in result.stderr and not result.stdout
    assert "5 cycles a vertex: a frame has room for 240,000, or 80,000 triangles" in result.stderr


@pytest.mark.parametrize("name", ["scale.bin", "scale.H", "scale.rs"])
def test_every_output_disassembles(name):
    call(f"asm 2-scale.vu -o {name}")
    assert call(f"dis {name}").stdout == SOURCE.partition("\n")[2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.h",
            "/* = {0x1} */\nint a[] = {\n0x0, /* see http://x */ 0x03C00457UL,\n/* 0x1,\n*/ 0x3Fu};",
        ),
        ("a.rs", "// /*\npub static A: &[u32] = &[0x0_u32, 0x03c0_0457, /* end */ 0x3fu32];"),
    ],
)
def test_an_array_may_be_edited_by_hand(name, text):
    Path(name).write_text(text)
    assert call(f"dis {name}").stdout == "ld r0 0\nshf r1 r1 xxxx 0b1111\n"


def test_arrays_are_named_as_identifiers():
    c, rust = (
        call("asm 2-scale.vu --format c").stdout,
        call("asm 2-scale.vu --format rust --name grow").stdout,
    )
    assert "static const uint32_t vu_2_scale_vu[5] = {\n    0x00000000, // ld r0 0\n" in c
    assert rust.startswith("pub const GROW: [u32; 5] = [\n") and rust.endswith("0x0000003f, // end\n];\n")


def test_an_error_shows_its_line():
    Path("bad.vu").write_bytes(b"\xef\xbb\xbfld r0 0\r\n/*\x1b*/\tmul r0 r16 // grow\r\n")
    assert call("asm bad.vu -o bad.bin", 1).stderr.splitlines() == [
        "dreambox: bad.vu:2:14: expected a register from r0 to r15, found 'r16'; write it like `mul r0 r1`",
        "  /*\\x1b*/ mul r0 r16 // grow",
        "                  ^",
    ]
    assert not Path("bad.bin").exists()


def test_run_and_trace():
    result = call("run 2-scale.vu -i 0=1,2,3 -i 0=0.1 -c 0=2,2,2,1 --trace")
    assert "  pos  (2, 4, 6, 1)\n" in result.stdout
    assert (
        "  line 4   mul r0 r1                r0 = (0.2, 0, 0, 1)\n" in result.stdout.partition("vertex 1")[2]
    )
    assert "these 2 vertices take 10 cycles" in result.stderr


def test_run_on_raw_vertices():
    Path("mesh.raw").write_bytes(struct.pack("<6f", 0, 1, 2, 0, 3, 4))
    result = call("run 2-scale.vu --vertices mesh.raw --stride 12 --layout 0=4,float2 -c 0=1,1,1,1")
    assert [line for line in result.stdout.splitlines() if "pos" in line] == [
        "  pos  (1, 2, 0, 1)",
        "  pos  (3, 4, 0, 1)",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("asm 2-scale.vu -o 2-scale.vu", 1, "would overwrite"),
        ("asm 2-scale.vu -o other.vu", 2, "a name for source"),
        ("asm missing.vu", 1, "missing.vu"),
        ("dis source.bin", 1, "ends in .vu"),
        ("dis odd.bin", 1, "odd.bin: a program is up to 64 words of 4 bytes, not 5 bytes"),
        ("dis two.h", 1, "expected one array"),
        ("run 2-scale.vu -i 8=1", 1, "no input slot 8"),
        ("run 2-scale.vu -i 0=1,2,3,4,5", 2, "1 to 4 numbers"),
        ("run 2-scale.vu -c 0=1,2,3", 2, "4 numbers for each slot"),
        ("run 2-scale.vu -c 15=1,2,3,4,5,6,7,8", 1, "no constant slot 16"),
        ("run 2-scale.vu --stride 4", 2, "either -i, or --vertices"),
        ("run 2-scale.vu --vertices odd.bin", 1, "one vertex takes 32"),
        ("run 2-scale.vu --vertices odd.bin --layout 0=0,half", 2, "FLOAT1"),
    ],
)
def test_bad_input(arguments, status, message):
    Path("source.bin").write_text(SOURCE)
    Path("odd.bin").write_bytes(bytes(5))
    Path("two.h").write_text("int a[] = {0x0}; int b[] = {0x3f};")
    assert message in call(arguments, status).stderr
    assert Path("2-scale.vu").read_text() == SOURCE
