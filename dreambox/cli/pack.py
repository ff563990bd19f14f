"""dreambox pack"""

from pathlib import Path

import click

from dreambox.plumbing.terminal import one_line


@click.command()
@click.argument("folder")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="F.dbx|F.iso",
    help="FOLDER's name and .dbx if not given.",
)
def command(folder: str, output: Path | None) -> None:
    """Make a .dbx or a disc from FOLDER, or from a bundled cart such as `demo`.

    The same files always give the same bytes. A .dbx runs as a program, for a launcher to start. A disc
    of a WebAssembly cart also plays on the original console.
    """
    from dreambox.carts.cart import open_cart
    from dreambox.carts.packing import DISC_SUFFIX, SUFFIX, pack

    with open_cart(folder) as cart:
        output = output or Path(cart.path.resolve().name + SUFFIX)
        left_out = pack(cart, output)
    for path, reason in left_out.items():
        click.echo(f"left out {one_line(path)}: {reason}")
    click.echo(f"packed {cart.title} into {one_line(output)} ({output.stat().st_size:,} bytes)")
    if cart.is_python and output.suffix.lower() == DISC_SUFFIX:
        click.echo("it is a Python cart, so it plays on dreambox and not on the original console")
