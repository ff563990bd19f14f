"""`dreambox card`."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from dreambox.errors import DreamboxError
from dreambox.plumbing import file_kinds as kinds
from dreambox.plumbing.file_kinds import CARD_SIGNATURE, EXPORT_SIGNATURE, FileKind, Protect
from dreambox.plumbing.outputs import Output, check_outputs, lies_in_cart, writing_output
from dreambox.plumbing.terminal import one_line
from dreambox.storage import CARD_FILES, Card, FileError, Save, default_card_folder
from dreambox.storage.card_image import CARD_BYTES

# What --force may write over: not a card, a cart, a script or a picture.
_ANY_SAVE = FileKind(
    "a save", lambda path: kinds.identify(path) in (None, kinds.EXPORTED_SAVE), Protect.IN_A_CART
)
_RAW_SAVE = FileKind("a raw save", lambda path: not kinds.identify(path), Protect.ALWAYS)


def _data_dir_option(function: Callable[..., Any]) -> Callable[..., Any]:
    return click.option(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        default=default_card_folder,
        help="The folder that holds the cards, in place of your own.",
    )(function)


def _locate(data_dir: Path, save: str) -> tuple[Card, str]:
    """A save is named as a game names it, or by its bare name if it is on card A."""
    device, slash, name = save.removeprefix("/").partition("/")
    if device in CARD_FILES and (slash or save.startswith("/")):
        return Card(data_dir / CARD_FILES[device]), name
    if save.startswith("/"):
        raise DreamboxError(f"{save!r} is on no card: a save is /ma/NAME or /mb/NAME")
    return Card(data_dir / CARD_FILES["ma"]), save


def _find(card: Card, name: str) -> Save:
    save = card.read().get(name)
    if save is None:
        raise DreamboxError(f"there is no save {name!r} on that card; `dreambox card list` shows them all")
    return save


def _date(timestamp: int) -> str:
    try:
        return f"{datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"
    except OverflowError, OSError, ValueError:
        return "(no date)"


@click.group("card", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, export, import and delete saves.

    A SAVE is /ma/NAME on card A or /mb/NAME on card B. A bare NAME is on card A.
    """
    if context.invoked_subcommand is None:
        list_saves.invoke(list_saves.make_context("list", [], context))


@command.command("list")
@_data_dir_option
def list_saves(data_dir: Path) -> None:
    """Show the saves on both cards."""
    troubles = []
    for device, file in CARD_FILES.items():
        try:
            image = Card(data_dir / file).read()
        except FileError as error:
            troubles.append(str(error))
            continue
        saves = list(image)
        count = {0: "no saves", 1: "1 save"}.get(len(saves), f"{len(saves)} saves")
        click.echo(one_line(f"{data_dir / file}: {count}, {image.free_bytes:,} bytes free"))
        for save in saves:
            path = one_line(f"/{device}/{save.name}")
            click.echo(f"  {path:<32} {len(save.data):>9,} bytes  {_date(save.modified)}")
    if troubles:
        raise DreamboxError("\n".join(troubles))


@command.command("export")
@click.argument("save")
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The new file."
)
@click.option("--raw", is_flag=True, help="Only the data, with no name, icon or dates.")
@click.option("--force", is_flag=True, help="Write over a file that is not an earlier export of this save.")
@_data_dir_option
def export_save(save: str, output: Path, raw: bool, force: bool, data_dir: Path) -> None:
    """Copy a save to a file."""
    found = _find(*_locate(data_dir, save))
    _check_export(output, found, raw, force, cards=[data_dir / file for file in CARD_FILES.values()])
    if raw and lies_in_cart(output.resolve()):
        kinds.raw_save_marker(output.resolve()).touch()  # so that `pack` leaves it out
    with writing_output(output) as file:
        file.write(found.data if raw else EXPORT_SIGNATURE + found.to_bytes())


def _check_export(output: Path, save: Save, raw: bool, force: bool, cards: list[Path]) -> None:
    def is_same_save(path: Path) -> bool:
        return bool(kinds.EXPORTED_SAVE.matches(path)) and _read_save(path).name == save.name

    try:
        check_outputs(
            [Output("-o", output, _RAW_SAVE if raw else FileKind("that save", is_same_save))], cards
        )
    except DreamboxError:
        check_outputs([Output("-o", output, _ANY_SAVE)], cards)
        if not force:
            raise DreamboxError(f"{output} already exists; --force writes over it") from None


@command.command("import")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("save", default="/ma/")
@click.option("--force", is_flag=True, help="Replace a save of the same name.")
@_data_dir_option
def import_save(file: Path, save: str, force: bool, data_dir: Path) -> None:
    """Copy an exported save, or any other file, to a card.

    It keeps its name unless SAVE gives one: /mb/ alone puts it on card B.
    """
    card, name = _locate(data_dir, save)
    imported = _read_save(file)
    imported = replace(imported, name=name or imported.name)
    with card.editing() as image:
        if imported.name in image and not force:
            raise DreamboxError(f"the card already has a save {imported.name!r}; --force replaces it")
        image.put(imported)


def _read_save(path: Path) -> Save:
    with path.open("rb") as file:
        data = file.read(CARD_BYTES)
    if len(data) == CARD_BYTES:
        what = "a whole card, not one save" if data.startswith(CARD_SIGNATURE) else "larger than a card"
        raise DreamboxError(f"{path} is {what}")
    if not data.startswith(EXPORT_SIGNATURE):
        now = int(time.time())
        return Save(path.name, data, now, now)
    try:
        return Save.from_bytes(data.removeprefix(EXPORT_SIGNATURE))
    except FileError as error:
        raise DreamboxError(f"{path} is a damaged save: {error}") from None


@command.command("delete")
@click.argument("save")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@_data_dir_option
def delete_save(save: str, yes: bool, data_dir: Path) -> None:
    """Delete a save for good."""
    card, name = _locate(data_dir, save)
    _find(card, name)
    if not yes:
        click.confirm(f"Delete {name!r} for good?", abort=True)
    with card.editing() as image:
        if name in image:
            image.delete(name)
