"""dreambox info"""

import click

from dreambox.plumbing.terminal import one_line

CART_SUFFIXES = (".iso", ".zip", ".py", ".wasm")


@click.command()
@click.argument("file")
def command(file: str) -> None:
    """Describe FILE: a cart, a disc image, or an asset of any kind.

    An asset is an image, a model, a sound, a MIDI file, a SoundFont, a font or VU source. Nothing is run.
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
        from dreambox.cli.asset_facts import asset_facts
        from dreambox.formats.pictures.containers import as_lines

        click.echo(as_lines({label: one_line(fact) for label, fact in asset_facts(path).items()}))
