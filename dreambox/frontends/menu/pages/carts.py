"""Choosing a cart: the recent ones, the bundled ones, and any file."""

import os
import string
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from dreambox.carts import trust
from dreambox.carts.bundled import FOLDER, bundled_carts
from dreambox.carts.cart import MAIN_PYTHON, MAIN_WASM, open_cart
from dreambox.carts.errors import UntrustedCart
from dreambox.errors import DreamboxError
from dreambox.frontends.game import Game
from dreambox.frontends.library.recents import Recent, forget_recent, recent_carts
from dreambox.frontends.library.state_slots import LAST_QUIT, Slots
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context
from dreambox.frontends.recording.pictures import Picture

COVERS = FOLDER.with_name("covers")
_CART_SUFFIXES = (".dbx", ".iso", ".wasm", ".zip", ".py")
_FIRST_BUNDLED = ("demo", "dungeon")
_BUNDLED_NOTE = "It comes with dreambox."


def library(context: Context, tools: Sequence[Item]) -> Page:
    """The first screen when there is no game: the last one played, or else our best, is on show."""
    newest = _game_tiles(context)[0]
    items = [
        Item("Continue" if newest.value else "Play", newest.choose, note=newest.note),
        Item("Games", context.leading_to(games), note="Recent and bundled games."),
        _browse(context, Path.cwd()),
        *tools,
    ]
    return Page("dreambox", items, "home", newest.label, newest.picture)


def games(context: Context) -> Page:
    play = context.desktop.play
    folder = Path.cwd()
    if play and not play.game.path.is_relative_to(FOLDER):
        folder = play.game.path.resolve().parent
    return Page("Games", [*_game_tiles(context), _browse(context, folder, "Browse")], "tiles")


def play(context: Context, path: Path, slot: str | None = None, is_trusted: bool = False) -> None:
    try:
        game = Game(context.desktop.options.for_another(os.fspath(path)), is_trusted)
    except UntrustedCart:
        answer = Item("Trust it and play", partial(play, context, path, slot, True))
        text = f"{path.name} {trust.RISK}.\n\nPlay it only if you trust its maker."
        context.navigation.open(lambda: context.question("Trust this cart?", text, answer))
    except (DreamboxError, OSError) as error:
        context.navigation.open(partial(failure, context, error))
    else:
        game.first_slot = slot
        context.desktop.choose(game)
        context.dismiss()


def failure(context: Context, error: BaseException) -> Page:
    return context.question("It cannot be played", str(error), no="Back")


def _browse(context: Context, folder: Path, value: str = "") -> Item:
    return Item("Open a cart", context.leading_to(_folder, folder), value, note="Or drop one on this window.")


def _game_tiles(context: Context) -> list[Item]:
    recents = [recent for recent in recent_carts() if os.path.exists(recent.path)]  # noqa: PTH110 (never raises)
    played, bundled = {recent.path for recent in recents}, bundled_carts()
    names = sorted(bundled, key=lambda name: (*_FIRST_BUNDLED, name).index(name))
    return [_recent_tile(context, recent) for recent in recents] + [
        Item(_title_of(path), partial(play, context, path), note=_BUNDLED_NOTE, picture=_cover(path))
        for path in map(bundled.__getitem__, names)
        if str(path.resolve()) not in played
    ]


def _recent_tile(context: Context, recent: Recent) -> Item:
    path = Path(recent.path)
    start = partial(play, context, path)
    with suppress(DreamboxError, OSError):
        picture = Slots(Path(recent.states)).describe(LAST_QUIT).picture
        resume = partial(play, context, path, LAST_QUIT)
        note, anew = "Continue where you quit.", ("Start anew", start)
        return Item(recent.title, resume, "Continue", note=note, picture=picture, other=anew)
    note = recent.path if _cover(path) is None else _BUNDLED_NOTE
    forget = "Forget", partial(forget_recent, recent)
    return Item(recent.title, start, note=note, picture=_cover(path), other=forget)


@cache
def _title_of(folder: Path) -> str:
    with open_cart(folder) as cart:
        return cart.title


@cache
def _cover(cart: Path) -> Picture | None:
    from PIL import Image

    if cart.resolve().parent != FOLDER.resolve():
        return None
    with Image.open(COVERS / f"{cart.name}.jpg") as image:
        return np.asarray(image)


def _folder(context: Context, folder: Path) -> Page:
    def entering(other: Path) -> Callable[[], None]:
        return partial(context.navigation.replace, partial(_folder, context, other))

    items = []
    if any((folder / main).is_file() for main in (MAIN_PYTHON, MAIN_WASM)):
        items.append(Item("Play this folder", partial(play, context, folder)))
    if folder.parent != folder:
        items.append(Item("..", entering(folder.parent), "Up"))
    elif folder.drive:
        drives = (Path(f"{letter}:\\") for letter in string.ascii_uppercase)
        items += [Item(drive.drive, entering(drive), "Drive") for drive in drives if drive.exists()]
    with os.scandir(folder) as listing:
        # DirEntry.is_dir raises for a link that loops, or that leads where we may not look.
        is_folder = {entry.name: os.path.isdir(entry) for entry in listing}  # noqa: PTH112
    shown = (name for name in is_folder if not name.startswith((".", "__")))
    for name in sorted(shown, key=lambda name: (not is_folder[name], name.casefold())):
        if is_folder[name]:
            items.append(Item(name, entering(folder / name), "Folder", note=str(folder)))
        elif name.lower().endswith(_CART_SUFFIXES):
            kind = "Python script" if name.lower().endswith(".py") else "Cart"
            items.append(Item(name, partial(play, context, folder / name), kind, note=str(folder)))
    return Page(folder.name or str(folder), items)
