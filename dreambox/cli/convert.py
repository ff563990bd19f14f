"""`dreambox convert`."""

from pathlib import Path
from typing import Any

import click

from dreambox.formats import PixelFormat, convert
from dreambox.plumbing.terminal import one_line


@click.command("convert")
@click.argument("source", metavar="IN", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--format",
    type=click.Choice(PixelFormat, case_sensitive=False),
    help="Pixel format, for VBM, GIDF, KTX and DDS. The default is the one that loses least.",
)
@click.option("--mipmaps/--no-mipmaps", default=None, help="Add the mip levels that it lacks, or drop them.")
@click.option("--fps", type=float, metavar="RATE", help="Frames a second.")
@click.option("--frame", type=int, metavar="N", help="Take only this frame, counting from 0.")
@click.option("--compress", is_flag=True, help="Compress a GIDF bundle's base image.")
@click.option("--vbm-version", type=click.IntRange(1, 2), metavar="1|2", help="The default is 1.")
def command(source: Path, target: Path, **options: Any) -> None:
    """Convert an image or an animation, and say what that loses.

    OUT's extension names its kind: .vbm, .bundle or .gidf, .ktx, .dds, .png, .gif, .webp and so on.
    A name like walk_%03d.png, for IN or OUT, means numbered frames.
    """
    for loss in convert(source, target, **options):
        click.echo(one_line(f"{target}: lost {loss}"), err=True)
