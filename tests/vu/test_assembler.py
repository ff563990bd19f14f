import pytest

from dreambox import vu
from dreambox.vu.instructions import Opcode

END = 63


def test_words_are_the_sdks():
    program = vu.assemble("ld r1 2  st ocol r15  ldc r3 0xF  shf r0 r1 zwxy 0b00_11  mulm r2 r4")
    shuffle = 23 | 1 << 10 | 0b01001110 << 14 | 3 << 22
    assert program.words == (
        1 << 6 | 2 << 10,
        1 | 3 << 6 | 15 << 10,
        2 | 3 << 6 | 15 << 10,
        shuffle,
        4248,
        END,
    )
    assert bytes(program)[-4:] == b"\x3f\0\0\0"


def test_end_is_appended_below_64_words():
    assert vu.assemble("end").words == (END, END)
    assert vu.assemble("end").cycles == 1
    full = vu.assemble("add r0 r0 " * 64)
    assert END not in full.words and full.cycles == 64


def test_spelling_is_free():
    loose = "\ufeff# one\r\nLD R0, 0o7; /* two\n*/SHF r1,r0,BGRA,015// three"
    assert vu.assemble(loose) == vu.assemble("ld r0 7 shf r1 r0 zyxw 15")
    assert vu.assemble(loose).lines == (2, 3)


def test_disassembly_assembles_to_the_same_words():
    arithmetic = [f"{opcode.name} r{opcode % 16} r3" for opcode in Opcode if 2 < opcode < 23 or opcode == 24]
    program = vu.assemble(" ".join(["ld r1 7 ldc r2 9 st tex r4 shf r5 r6 wxxy 9 end", *arithmetic]))
    assert vu.assemble(vu.disassemble(bytes(program))) == program
    assert "unknown opcode 40" in vu.disassemble(bytes([40, 0, 0, 0]))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ld r0 0\n  mull r0 r1", "wave.vu:2:3: expected an instruction, found 'mull'; did you mean `mul`?"),
        ("ld r0 8", "1:7: expected an input slot from 0 to 7"),
        ("ldc r0 16", "the highest is 15"),
        ("ld r0 0x", "like `ld r0 0`"),
        ("add r16 r0", "1:5: expected a register"),
        ("st position r0", "pos, tex, col or ocol"),
        ("shf r0 r0 xyz 1", "four letters"),
        ("shf r0 r0 xyzw 16", "a mask from 0 to 15"),
        ("add r0", "the source ends where a register"),
        ("end /* open", "1:5: this comment never ends"),
        ("end\n" * 65, "65:1: the program is too long"),
        ("\x1b[2J", r"found '\x1b[2j'"),
    ],
)
def test_errors_give_the_place_and_a_hint(source, message):
    with pytest.raises(vu.AssemblyError) as caught:
        vu.assemble(source, "wave.vu")
    assert message in str(caught.value)


def test_files(tmp_path):
    path = tmp_path / "a.vu"
    path.write_text("ld r0 0 // café", "cp1252")
    assert vu.assemble_file(path) == vu.assemble("ld r0 0")
    path.write_text("ld r0 0", "utf-16")
    with pytest.raises(vu.VuError, match="save it as UTF-8"):
        vu.assemble_file(path)
