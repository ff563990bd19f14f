"""dreambox run"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from dreambox.devices.game import DEFAULT_DIFFICULTY, DIFFICULTIES
from dreambox.devices.screen import SCALES
from dreambox.frontends.options import RunOptions
from dreambox.looks import NAMES, Look
from dreambox.quilt.arguments import FRAMEBUFFER_FLAG, LAUNCH_FLAG, Launch
from dreambox.vdp.core import MAX_THREADS

FILE = click.Path(dir_okay=False, path_type=Path)
DIFFICULTY = click.IntRange(DIFFICULTIES[0], DIFFICULTIES[-1])


@click.command()
@click.argument("cart", required=False)
@click.option("--headless", is_flag=True, help="No window or sound, and as fast as it goes.")
@click.option("--frames", type=click.IntRange(min=1), metavar="N", help="Quit after N frames.")
@click.option("--screenshot", type=FILE, metavar="F.png", help="Save the last frame.")
@click.option("--record", type=FILE, metavar="F.gif", help="Record the pictures.")
@click.option("--wav", type=FILE, metavar="F.wav", help="Record the sound.")
@click.option("--record-input", type=FILE, metavar="F", help="Record the session, to replay it exactly.")
@click.option("--input", type=FILE, metavar="F", help="Replay a recorded or hand-written session.")
@click.option("--save-state", type=FILE, metavar="F", help="Save the whole machine at the end.")
@click.option("--load-state", type=FILE, metavar="F", help="Go on from a saved state.")
@click.option("--scale", type=click.Choice(SCALES), help="Draw at this many times 640x480.")
@click.option("--antialias", is_flag=True, help="Draw larger, and filter down.")
@click.option("--look", type=Look.parse, metavar="NAME", help=f"Any of {', '.join(NAMES)}, joined by +.")
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the memory cards in this folder.",
)
@click.option(
    "--threads", type=click.IntRange(1, MAX_THREADS), metavar="N", help="Draw on N threads, not all cores."
)
@click.option("--stats", is_flag=True, help="Print frame times and the use of each budget at the end.")
@click.option("--profile", is_flag=True, help="Print where the time went: the cart's functions, and draws.")
@click.option(
    "--wasm-debug", is_flag=True, help="Compile a WebAssembly cart for GDB or LLDB to step through."
)
@click.option("--watch", is_flag=True, help="Restart whenever one of the cart's files is saved.")
@click.option("--trust", is_flag=True, help="Run a packed Python cart from elsewhere, and remember it.")
@click.option(
    "--difficulty",
    type=DIFFICULTY,
    metavar="D",
    help=f"What the game is told; {DEFAULT_DIFFICULTY} if not given.",
)
@click.option(
    LAUNCH_FLAG,
    "launch",
    type=(int, int, int),
    metavar="D W H",
    help="From a launcher: difficulty and window size.",
)
@click.option(
    FRAMEBUFFER_FLAG,
    "framebuffer",
    is_flag=True,
    help="From a launcher: frames to standard output, with no window.",
)
def command(launch: tuple[int, int, int] | None, framebuffer: bool, **given: Any) -> None:
    """Play CART: a .dbx, a disc image, a folder, a .py, a .wasm, or a bundled cart such as `demo`.

    Without CART, the menu opens. The exit status is 77 for a win, 13 for a loss and 0 for a quit.

    \b
    Pad 0: arrows, W A S D (left stick), L P K O (A B X Y), Return (Start), Space (Select)
    Escape menu, F5 save, F8 load, Backspace rewind, Tab fast forward, F11 fullscreen
    """
    if framebuffer and not launch:
        raise click.UsageError(f"{FRAMEBUFFER_FLAG} goes after {LAUNCH_FLAG} DIFFICULTY WIDTH HEIGHT")
    if launch and given["watch"]:
        raise click.UsageError(f"--watch cannot go with {LAUNCH_FLAG}: a launcher waits for the game to end")
    options = RunOptions(**given, launch=Launch(*launch, framebuffer) if launch else None)
    if options.cart is None and replace(options, cart="") != options.for_another(""):
        raise click.UsageError("Missing argument 'CART', which these options need.")

    from dreambox.frontends.run import run

    sys.exit(run(options))
