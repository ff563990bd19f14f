"""`dreambox inspect`."""

import os
import shlex
import sys
import time
from collections.abc import Sequence
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from dreambox.carts import trust as trusting
from dreambox.carts.cart import locate
from dreambox.carts.errors import CartCrash
from dreambox.cli.run import DIFFICULTY, FILE
from dreambox.console import Console
from dreambox.debug.calls import counted
from dreambox.debug.frame import Frame, read_frame
from dreambox.debug.history import as_text, pixel_histories
from dreambox.debug.page import Page
from dreambox.debug.page.server import Server
from dreambox.debug.recording import FrameRecorder
from dreambox.debug.replay.draw import draw_numbered, draws_of
from dreambox.debug.vu_debugger import Vertex
from dreambox.devices.game import DEFAULT_DIFFICULTY
from dreambox.errors import DreamboxError
from dreambox.frontends.recording.pictures import capture_path
from dreambox.plumbing.file_kinds import PAGE
from dreambox.plumbing.outputs import Output, check_outputs
from dreambox.plumbing.terminal import one_line
from dreambox.replay import Replay
from dreambox.vdp import HEIGHT, WIDTH
from dreambox.vdp.capture import CaptureError

MAX_PIXELS = 64
PAGE_SUFFIXES = (".html", ".htm")

Pair = tuple[int, int]


def _pairs(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> list[Pair]:
    try:
        return [(int(first), int(second)) for first, second in (value.split(",") for value in values)]
    except ValueError:
        raise click.BadParameter(f"give two whole numbers, as {param.metavar}") from None


@click.command("inspect")
@click.argument("cart")
@click.option(
    "--frame",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="Counting from 1. The default is the first, or the last of --input.",
)
@click.option("-o", "--output", type=FILE, metavar="F.html", help="Save the page, which stands alone.")
@click.option("--serve", is_flag=True, help="Open the page in a browser, and answer it until Ctrl-C.")
@click.option("--pixel", "pixels", multiple=True, callback=_pairs, metavar="X,Y", help="A pixel's history.")
@click.option(
    "--vertex",
    "vertices",
    multiple=True,
    callback=_pairs,
    metavar="DRAW,VERTEX",
    help="A vertex's way through the VU program.",
)
@click.option(
    "--from-draw",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Leave earlier draws' pictures out of the page.",
)
@click.option("--input", "script", type=FILE, metavar="F", help="Get there by a recorded or written session.")
@click.option("--difficulty", type=DIFFICULTY, metavar="D", help="What the game is told.")
@click.option("--trust", is_flag=True, help="Run a packed Python cart from elsewhere, and remember it.")
def command(
    cart: str,
    output: Path | None,
    serve: bool,
    pixels: list[Pair],
    vertices: list[Pair],
    from_draw: int,
    **start: Any,
) -> None:
    """Explain one frame of CART in a browser: its calls, pixels, textures and VU programs.

    CART may also be a page that -o or F9 saved, which holds its frame. --pixel and --vertex print their
    answers, and may be repeated. Without them or -o, the page is served until Ctrl-C; or, if there is
    no terminal, saved under a new name.
    """
    _check_pixels(pixels)
    is_page = Path(cart).suffix.lower() in PAGE_SUFFIXES and not Path(cart).is_dir()
    if is_page and any(start.values()):
        raise click.UsageError(
            "a page holds one frame, so it takes no --frame, --input, --difficulty or --trust"
        )
    if not (output or serve or pixels or vertices):
        serve = _is_attended()
        output = None if serve else capture_path(".html")
    if output and output.suffix.lower() not in PAGE_SUFFIXES:
        raise click.BadParameter("a page's name ends in .html", param_hint="-o")
    check_outputs([Output("-o", output, PAGE)], [start["script"]])
    frame = read_frame(Path(cart)) if is_page else _capture(locate(cart), **start)

    if from_draw > 1:
        draw_numbered(frame.capture, from_draw)
    for draw, vertex in vertices:
        click.echo("\n  ".join([f"draw {draw}, vertex {vertex}", *Vertex(frame, draw, vertex).as_text()]))
    histories = pixel_histories(frame.capture, pixels) if pixels else {}
    for pixel, history in histories.items():
        click.echo("\n".join(as_text(pixel, history)))
    if output or serve:
        page = Page(frame, histories, from_draw, vertices)
        about = f"frame {frame.number}, {counted(len(draws_of(frame.capture)), 'draw')}"
        if output:
            page.write(output)
            click.echo(one_line(f"wrote {output}: {about}"), err=True)
        if serve:
            _serve(page, about)
        elif not (pixels or vertices):
            reopening = shlex.join(["dreambox", "inspect", str(output), "--serve"])
            click.echo(one_line(f"for all its answers: {reopening}"), err=True)
    if frame.crash and not is_page:
        raise DreamboxError(frame.crash)


def _is_attended() -> bool:
    """A script must not be kept waiting for a Ctrl-C."""
    return bool(os.environ.get("BROWSER") or (sys.stderr and sys.stderr.isatty()))


def _serve(page: Page, about: str) -> None:
    with closing(Server(page)) as server, suppress(KeyboardInterrupt):
        click.echo(f"serving {about}, until Ctrl-C, at {server.url}", err=True)
        server.open_in_browser()
        while True:
            time.sleep(60)  # on Windows, Ctrl-C interrupts no other kind of wait


def _check_pixels(pixels: list[Pair]) -> None:
    if len(pixels) > MAX_PIXELS:
        raise click.BadParameter(f"the limit is {MAX_PIXELS} pixels", param_hint="--pixel")
    for x, y in pixels:
        if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
            problem = f"{x},{y} is off the screen, which goes from 0,0 to {WIDTH - 1},{HEIGHT - 1}"
            raise click.BadParameter(problem, param_hint="--pixel")


def _capture(
    cart: Path, number: int | None, script: Path | None, difficulty: int | None, trust: bool
) -> Frame:
    replay = Replay.load(script) if script else Replay("")
    number = number or replay.end or replay.last_change or 1
    options = {"difficulty": difficulty or DEFAULT_DIFFICULTY, "trust": trust or trusting.ask}
    # What a cart prints is kept apart from the answers.
    with redirect_stdout(sys.stderr), replay.boot(cart, **options) as console:
        _run_up_to(console, replay, number)
        recorder = FrameRecorder(console)
        with suppress(CartCrash):  # what it drew until then may say why
            replay.play(console, 1)
        return recorder.stop()


def _run_up_to(console: Console, replay: Replay, number: int) -> None:
    try:
        replay.play(console, number - 1)
    except CartCrash as crash:
        raise CaptureError(f"frame {number} never came, since in frame {console.frame + 1} {crash}") from None
    if console.outcome:
        ending = console.outcome.name.lower()
        raise CaptureError(f"frame {number} never came: the game ended ({ending}) in frame {console.frame}")
