"""dreambox host"""

import sys
from typing import Any

import click

from dreambox.cli.run import DIFFICULTY, FILE
from dreambox.devices.game import DEFAULT_DIFFICULTY
from dreambox.devices.screen import SCREEN_SIZE
from dreambox.quilt.arguments import MAX_WINDOW_SIDE, Launch

SIDE = click.IntRange(1, MAX_WINDOW_SIDE)


@click.command(context_settings={"show_default": True})
@click.argument("games", nargs=-1, required=True, metavar="GAME...")
@click.option(
    "--difficulty", type=DIFFICULTY, default=DEFAULT_DIFFICULTY, metavar="D", help="What games are told."
)
@click.option("--size", type=(SIDE, SIDE), default=SCREEN_SIZE, metavar="W H", help="The window's size.")
@click.option("--headless", is_flag=True, help="No window.")
@click.option("--frames", type=click.IntRange(min=1), metavar="N", help="End each game after N frames.")
@click.option("--screenshot", type=FILE, metavar="F.png", help="Save the last frame, at its own size.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=10,
    metavar="SECONDS",
    help="End a game that sends no frame for this long. A probe has three times as long.",
)
@click.option("--trust", is_flag=True, help="Run packed Python carts from elsewhere.")
def command(difficulty: int, size: tuple[int, int], **given: Any) -> None:
    """Be an Indie Quilt launcher: play each GAME in turn, and report its win, loss or quit.

    GAME is a program that speaks the framebuffer protocol, a command line in quotes, or a cart. The exit
    status is 1 if any game failed.
    """
    from dreambox.frontends.host import HostOptions, host

    sys.exit(host(HostOptions(**given, launch=Launch(difficulty, *size, framebuffer=True))))
