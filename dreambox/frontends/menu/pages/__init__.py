"""The menu's screens. Each is a function from a `Context` to a `Page`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from dreambox.frontends.display.picture_control import PictureControl
from dreambox.frontends.display.play import Play
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.game import Game
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.menu.navigation import Navigation
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.options import RunOptions
from dreambox.input.controls import Controls
from dreambox.settings import Settings
from dreambox.settings.schema import Table


class Desktop(Protocol):
    """What the menu works on."""

    options: RunOptions
    loop: MainLoop
    viewer: Viewer
    settings: Settings
    controls: Controls
    picture: PictureControl
    data_dir: Path
    play: Play | None

    def choose(self, game: Game) -> None: ...
    def change_settings(self, section: str, changes: Table) -> None: ...


@dataclass(frozen=True)
class Context:
    desktop: Desktop
    navigation: Navigation
    dismiss: Callable[[], None]

    def leading_to(self, page: Callable[..., Page], *arguments: Any) -> Callable[[], None]:
        return partial(self.navigation.open, partial(page, self, *arguments))

    def then_resume(self, action: Callable[..., object], *arguments: Any) -> Callable[[], None]:
        def act() -> None:
            action(*arguments)
            self.dismiss()

        return act

    def question(self, title: str, text: str, *answers: Item, no: str = "Cancel") -> Page:
        """The harmless answer has the focus, so that a second press of the same key does nothing."""
        return Page(title, [Item(no, self.navigation.back), *answers], "question", text)
