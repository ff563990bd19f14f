"""dreambox info"""

import click

from dreambox.plumbing.terminal import printable

CART_SUFFIXES = (".iso", ".zip", ".py", ".wasm")


@click.command()
@click.argument("file")
def command(file: str) -> None:
    """Describe FILE: a cart of any kind, a disc image, a picture or an animation.

    Nothing in it is run.
    """
    from dreambox.carts.cart import locate, open_cart
    from dreambox.carts.description import describe
    from dreambox.carts.packing import is_packed
    from dreambox.storage.disc import is_disc

    path = locate(file)
    if path.is_dir() or path.suffix.lower() in CART_SUFFIXES or is_packed(path) or is_disc(path):
        with open_cart(path) as cart:
            click.echo(describe(cart))
    else:
        from dreambox import formats

        click.echo(printable(formats.describe(path)))
