"""dreambox new"""

from pathlib import Path

import click

from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import one_line

NEXT_STEPS = {
    "python": ["dreambox run . --watch", "pytest"],
    "c": ["pip install ziglang", "python build.py", "dreambox run . --watch", "pytest"],
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--lang", type=click.Choice(list(NEXT_STEPS), case_sensitive=False), default="python", show_default=True
)
def command(folder: Path, lang: str) -> None:
    """Write a small working game into DIR, a new or empty folder, with a VU program, a texture and a test."""
    import shutil
    import tempfile
    from importlib import resources

    import tomlkit

    from dreambox.carts.manifest import FORMAT, MANIFEST, MAX_TEXT
    from dreambox.carts.packing import unpack
    from dreambox.storage import open_volume

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DreamboxError(f"{folder} exists and is not an empty folder, so it was left as it is")
    programs = Path(str(resources.files("dreambox.programs")))
    manifest = {
        "format": FORMAT,
        "title": one_line(folder.resolve().name)[:MAX_TEXT],
        "version": "0.1",
        "author": "",
    }
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary)
        with open_volume(programs / "templates" / lang) as template:
            unpack(template, draft)  # without the modes, which may be read-only
        if lang == "c":
            shutil.copyfile(programs / "include" / "dreambox.h", draft / "dreambox.h")
        (draft / MANIFEST).write_text(tomlkit.dumps(manifest), encoding="utf-8")
        with open_volume(draft) as volume:
            unpack(volume, folder)  # every file or none
    click.echo(f"Made {one_line(folder)}. In that folder:")
    click.echo("".join(f"\n  {step}" for step in NEXT_STEPS[lang]))
