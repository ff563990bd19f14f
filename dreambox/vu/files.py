"""Programs as files: source, binary, or an array to compile into a C or Rust game."""

import re
from pathlib import Path

from dreambox.plumbing.terminal import one_line
from dreambox.vu.assembler import MAX_SOURCE_SIZE, AssemblyError, assemble_file
from dreambox.vu.instructions import MAX_WORDS
from dreambox.vu.program import Program, VuError

KINDS = {".c": "c", ".h": "c", ".rs": "rust"} | dict.fromkeys([".vu", ".asm", ".s", ".txt"], "source")
QUOTED_WIDTH = 100
_ARRAY = re.compile(r"=\s*&?[{\[]([^=}\]]*)[}\]]")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_WORD = re.compile(r"0x([0-9a-f]{1,8})(?:u32|[ul]{0,2})", re.IGNORECASE)


def kind_of(path: Path) -> str:
    return KINDS.get(path.suffix.lower(), "binary")


def read_source(path: Path) -> Program:
    """As `assemble_file`, but an error also shows the line, with a caret under the mistake."""
    try:
        return assemble_file(path)
    except AssemblyError as error:
        line = _text(path).split("\n")[error.line - 1].replace("\t", " ")
        start = max(error.column - 1 - QUOTED_WIDTH // 2, 0)
        before, rest = line[start : error.column - 1], line[error.column - 1 : start + QUOTED_WIDTH]
        raise VuError(f"{error}\n  {one_line(before + rest)}\n  {' ' * len(one_line(before))}^") from None


def read_program(path: Path) -> Program:
    kind = kind_of(path)
    if kind == "source":
        return read_source(path)
    try:
        return Program(_binary_words(path) if kind == "binary" else _array_words(path), str(path))
    except VuError as error:
        raise VuError(f"{path}: {error}") from None


def as_array(program: Program, language: str, name: str) -> str:
    """`name` is made into an identifier."""
    name = re.sub(r"\W", "_", name, flags=re.ASCII)
    name = name if name[:1].isalpha() else f"vu_{name}"
    words = "".join(
        f"    0x{word:08x}, // {instruction}\n"
        for word, instruction in zip(program.words, program.instructions, strict=True)
    )
    if language == "rust":
        return f"pub const {name.upper()}: [u32; {len(program.words)}] = [\n{words}];\n"
    return f"#include <stdint.h>\n\nstatic const uint32_t {name}[{len(program.words)}] = {{\n{words}}};\n"


def _text(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_SOURCE_SIZE)


def _binary_words(path: Path) -> tuple[int, ...]:
    with path.open("rb") as file:
        code = file.read(4 * MAX_WORDS + 1)
    if code and min(code) >= ord("\t"):  # the top byte of an instruction is under 4
        raise VuError("this is not a binary VU program; if it is source, give it a name that ends in .vu")
    if len(code) > 4 * MAX_WORDS:
        raise VuError(f"a binary VU program has at most {4 * MAX_WORDS} bytes")
    return Program.of(code).words


def _array_words(path: Path) -> tuple[int, ...]:
    arrays = _ARRAY.findall(_COMMENT.sub(" ", _text(path)))
    items = " ".join(arrays).replace("_", "").replace(",", " ").split()
    words = [_WORD.fullmatch(item) for item in items]
    if len(arrays) != 1 or len(words) > MAX_WORDS or not all(words):
        raise VuError(f"expected one array of up to {MAX_WORDS} hexadecimal words, as `vu asm` writes")
    return tuple(int(word[1], 16) for word in words if word)
