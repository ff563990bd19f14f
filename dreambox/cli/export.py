"""dreambox export"""

import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from dreambox.cli.run import FILE
from dreambox.errors import DreamboxError
from dreambox.plumbing.exported import IS_EXPORTED
from dreambox.plumbing.terminal import one_line


@click.command()
@click.argument("cart", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="A new or empty folder.",
)
@click.option(
    "--icon", type=FILE, metavar="F.png", help="In place of the cart's icon.png, or a picture of the game."
)
@click.option("--trust", is_flag=True, help="Export a packed Python cart from elsewhere, which runs it.")
def command(cart: str | None, output: Path, icon: Path | None, trust: bool) -> None:
    """Make CART a program for this system, which needs no Python. With no CART, make the emulator.

    It needs the `export` extra. In dreambox's checkout: pip install -e ".[export]"
    """
    if IS_EXPORTED:
        raise DreamboxError("exporting needs Python, and dreambox installed with its `export` extra")
    from dreambox.carts.cart import open_cart
    from dreambox.carts.trust import ask, require
    from dreambox.export.exporting import export

    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the draft is removed
    with nullcontext() if cart is None else open_cart(cart) as opened:
        if opened:
            require(opened, trust or ask)
        program = export(opened, output, icon, lambda text: click.echo(one_line(text)))
    size = sum(path.lstat().st_size for path in output.rglob("*"))
    click.echo(f"exported {one_line(program)} ({size / 1e6:.0f} MB): zip the whole folder to share it")
