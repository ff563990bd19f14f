"""dreambox unpack"""

from pathlib import Path

import click

from dreambox.plumbing.terminal import one_line


@click.command()
@click.argument("cart")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="DIR", help="CART's name if not given."
)
def command(cart: str, output: Path | None) -> None:
    """Copy the files of CART, a .dbx, a disc image or a bundled cart, into a new or empty folder.

    Nothing in it is run.
    """
    from dreambox.carts.cart import locate
    from dreambox.carts.packing import unpack
    from dreambox.storage import open_volume

    path = locate(cart)
    output = output or Path(path.stem)
    with open_volume(path) as volume:
        count = unpack(volume, output)
    click.echo(f"unpacked {count:,} file{'s' * (count != 1)} into {one_line(output)}")
