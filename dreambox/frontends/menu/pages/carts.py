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


def library(context: Context, tools: Sequence[Item]) -> Page:
    """The first screen when there is no game: the last one played, or else our best, is on show."""
    newest = _game_tiles(context)[0]
    items = [
        Item("Continue" if newest.value else "Play", newest.choose, note=newest.note),
        Item("Games", context.leading_to(games), note="Recent and bundled games."),
        Item("Open a cart", context.leading_to(_folder, Path.cwd()), note="Or drop one on this window."),
        *tools,
    ]
    return Page("dreambox", items, "home", newest.label, newest.picture)


def games(context: Context) -> Page:
    play = context.desktop.play
    folder = (
        play.game.path.resolve().parent if play and not play.game.path.is_relative_to(FOLDER) else Path.cwd()
    )
    browse = Item(
        "Open a cart", context.leading_to(_folder, folder), "Browse", note="Or drop one on this window."
    )
    return Page("Games", [*_game_tiles(context), browse], "tiles")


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


def _game_tiles(context: Context) -> list[Item]:
    recents = [recent for recent in recent_carts() if os.path.exists(recent.path)]  # noqa: PTH110 (never raises)
    played, bundled = {recent.path for recent in recents}, bundled_carts()
    names = sorted(bundled, key=lambda name: (*_FIRST_BUNDLED, name).index(name))
    return [_recent_tile(context, recent) for recent in recents] + [
        Item(
            _title_of(path),
            partial(play, context, path),
            note="It comes with dreambox.",
            picture=_cover(path),
        )
        for path in map(bundled.__getitem__, names)
        if str(path.resolve()) not in played
    ]


def _recent_tile(context: Context, recent: Recent) -> Item:
    path = Path(recent.path)
    start, note = (
        partial(play, context, path),
        "It comes with dreambox." if _cover(path) is not None else recent.path,
    )
    with suppress(DreamboxError, OSError):
        picture = Slots(Path(recent.states)).describe(LAST_QUIT).picture
        resume = partial(play, context, path, LAST_QUIT)
        return Item(
            recent.title, resume, "Continue", None, "Continue where you quit.", picture, ("Start anew", start)
        )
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

    def choose(name: str) -> None:
        play(context, folder / name)

    items = []
    if any((folder / main).is_file() for main in (MAIN_PYTHON, MAIN_WASM)):
        items.append(Item("Play this folder", partial(play, context, folder)))
    if folder.parent != folder:
        items.append(Item("..", entering(folder.parent), "Up"))
    elif folder.drive:
        drives = (Path(f"{letter}:\\") for letter in string.ascii_uppercase)
        items += [Item(drive.drive, entering(drive), "Drive") for drive in drives if drive.exists()]
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not entry.name.startswith((".", "__"))]
    note = str(folder)
    for entry in sorted(entries, key=lambda entry: (not entry.is_dir(), entry.name.casefold())):
        name = entry.name.lower()
        if entry.is_dir():
            items.append(Item(entry.name, entering(folder / entry.name), "Folder", note=note))
        elif name.endswith(_CART_SUFFIXES):
            kind = "Python script" if name.endswith(".py") else "Cart"
            items.append(Item(entry.name, partial(choose, entry.name), kind, note=note))
    return Page(folder.name or str(folder), items)
