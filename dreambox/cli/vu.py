"""`dreambox vu`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from dreambox import vu
from dreambox.debug.vu_trace import budget_share, describe_vertex, loaded_inputs, vector
from dreambox.plumbing.file_kinds import FileKind, Protect, head, starting
from dreambox.plumbing.outputs import Output, check_outputs, writing_output
from dreambox.plumbing.terminal import one_line
from dreambox.vu.files import as_array, kind_of, read_program, read_source
from dreambox.vu.instructions import FRAME_BUDGET, MAX_WORDS, OUTPUTS
from dreambox.vu.runner import BOOT_LAYOUT, BOOT_STRIDE
from dreambox.vu.warnings import find_warnings

MAX_VERTICES = 1_000_000
MAX_VERTEX_BYTES = 64 << 20
FILE = click.Path(dir_okay=False, path_type=Path)


def _is_binary(path: Path) -> bool:
    code = head(path, 4 * MAX_WORDS + 1)
    return 0 < len(code) <= 4 * MAX_WORDS and len(code) % 4 == 0 and max(code[3::4]) < 4  # the top bytes


def _is_source(path: Path) -> bool:
    with suppress(vu.VuError):
        return bool(vu.assemble_file(path).words)
    return False


_BINARY = FileKind("a binary VU program", _is_binary, Protect.IN_A_CART)
_SOURCE = FileKind("the source of a VU program", _is_source, Protect.ALWAYS)
_ARRAY = FileKind(  # exactly as we write one, with nothing added
    "an array that `vu asm` wrote",
    starting(
        rb"(#include <stdint.h>\s+static const uint32_t|pub const) [^\n]*\n( +0x\w{8}, //[^\n]*\n)*[]}];\s*\Z"
    ),
)


class Slot(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """SLOT=A,B,... as the slot and a list."""

    name = "slot"

    def __init__(self, example: str, read: Any) -> None:
        self._example, self._read = example, read

    def convert(self, value: str, param: Any, ctx: Any) -> tuple[int, Any]:
        try:
            slot, values = value.split("=")
            return int(slot), self._read(*values.replace(",", " ").split())
        except ValueError, KeyError, TypeError:
            self.fail(f"{value!r} is not like {self._example}", param, ctx)


def _row(x: str, y: str = "0", z: str = "0", w: str = "1") -> list[float]:
    return [float(x), float(y), float(z), float(w)]


def _rows(*numbers: str) -> list[list[float]]:
    if not numbers or len(numbers) % 4:
        raise ValueError
    return [_row(*numbers[first : first + 4]) for first in range(0, len(numbers), 4)]


def _place(offset: str, kind: str) -> tuple[int, vu.VertexFormat]:
    return int(offset), vu.VertexFormat[kind.upper()]


@click.group("vu")
def command() -> None:
    """Assemble, disassemble and run VU programs."""


@command.command()
@click.argument("source", type=FILE)
@click.option("-o", "--output", type=FILE, help="A .c, .h or .rs file gets an array; any other, the binary.")
@click.option("--format", "kind", type=click.Choice(["binary", "c", "rust"]), help="Whatever -o is called.")
@click.option("--name", help="The array's name. The default is the source's, with _vu.")
def asm(source: Path, output: Path | None, kind: str | None, name: str | None) -> None:
    """Assemble SOURCE, and report its warnings and its cost.

    Without -o it only checks, or with --format writes to standard output.
    """
    kind = kind or (kind_of(output) if output else None)
    check_outputs([Output("-o", output, _BINARY if kind == "binary" else _ARRAY)], [source])
    program = read_source(source)
    if kind == "source":
        raise click.UsageError(f"{one_line(output)} is a name for source; end it in .bin, .h or .rs")
    _report(program)
    if kind == "binary":
        _write(bytes(program), output)
    elif kind:
        _write(as_array(program, kind, name or f"{source.stem}_vu").encode(), output)


@command.command()
@click.argument("path", metavar="PROGRAM", type=FILE)
@click.option("-o", "--output", type=FILE, help="Write the source here, not to standard output.")
def dis(path: Path, output: Path | None) -> None:
    """Turn PROGRAM, a binary or a C or Rust array, back into source."""
    check_outputs([Output("-o", output, _SOURCE)], [path])
    program = read_program(path)
    _report(program)
    _write(vu.disassemble(program).encode(), output)


@command.command()
@click.argument("path", metavar="PROGRAM", type=FILE)
@click.option(
    "-i",
    "--input",
    "inputs",
    type=Slot("0=1,2,3,1, with 1 to 4 numbers", _row),
    multiple=True,
    metavar="SLOT=X,Y,Z,W",
    help="An input. Give a slot again for each further vertex.",
)
@click.option(
    "-c",
    "--constant",
    "constants",
    type=Slot("0=2,2,2,1, with 4 numbers for each slot", _rows),
    multiple=True,
    metavar="SLOT=X,Y,Z,W",
    help="A constant. Each further four numbers fill the next slot.",
)
@click.option("--vertices", type=FILE, help="Raw vertices, in place of -i.")
@click.option(
    "--layout",
    type=Slot(f"1=16,FLOAT2; the formats are {' '.join(vu.VertexFormat.__members__)}", _place),
    multiple=True,
    metavar="SLOT=OFFSET,FORMAT",
    help="Where --vertices has an input. Other slots are as at boot.",
)
@click.option("--stride", type=click.IntRange(min=1), metavar="BYTES", help="Of --vertices; 32 at boot.")
@click.option("--trace", is_flag=True, help="Show what each instruction writes.")
def run(
    path: Path,
    inputs: Sequence[tuple[int, list[float]]],
    constants: Sequence[tuple[int, list[list[float]]]],
    vertices: Path | None,
    layout: Sequence[tuple[int, tuple[int, vu.VertexFormat]]],
    stride: int | None,
    trace: bool,
) -> None:
    """Run PROGRAM, a source or an assembled one, and print each vertex's outputs."""
    if (vertices and inputs) or (not vertices and (layout or stride)):
        raise click.UsageError("give either -i, or --vertices with its --layout and --stride")
    program = read_program(path)
    given: dict[str, Any]
    if vertices:
        stride = stride or BOOT_STRIDE
        given = {
            "vertices": _read(vertices, stride),
            "layout": {**BOOT_LAYOUT, **dict(layout)},
            "stride": stride,
        }
    else:
        given = {"inputs": {slot: [row for same, row in inputs if same == slot] for slot in dict(inputs)}}
    slots = {first + i: row for first, rows in constants for i, row in enumerate(rows)}
    outputs = vu.run(program, constants=slots, **given)
    loaded = loaded_inputs(program, **given) if trace else {}
    _report(program, len(outputs.pos))
    for vertex in range(len(outputs.pos)):
        steps = describe_vertex(program, loaded, slots, vertex) if trace else []
        results = (f"{name:4} {vector(getattr(outputs, name)[vertex])}" for name in OUTPUTS)
        click.echo("\n  ".join([f"vertex {vertex}", *steps, *results]))


def _read(path: Path, stride: int) -> bytes:
    limit = min(MAX_VERTEX_BYTES, MAX_VERTICES * stride)
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise vu.VuError(f"{path}: the limit is {MAX_VERTICES:,} vertices and {MAX_VERTEX_BYTES >> 20} MiB")
    if len(data) < stride:
        raise vu.VuError(f"{path} has {len(data)} bytes, and one vertex takes {stride}")
    return data


def _report(program: vu.Program, vertices: int = 1) -> None:
    """On standard error, which leaves standard output to the result."""
    lines = [*map(str, find_warnings(program))]
    if program.cycles:
        room = FRAME_BUDGET // program.cycles
        lines.append(
            f"{program.cycles} cycles a vertex: a frame has room for {room:,}, or {room // 3:,} triangles"
        )
    if vertices > 1:
        lines.append(f"these {vertices:,} vertices take {budget_share(vertices * program.cycles)}")
    for line in lines:
        click.echo(one_line(line), err=True)


def _write(data: bytes, path: Path | None) -> None:
    if path:
        with writing_output(path) as file:
            file.write(data)
    else:
        click.echo(data, nl=False)
