"""`dreambox host`: an Indie Quilt launcher that probes and plays each game in turn."""

import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from dreambox import jit
from dreambox.carts.bundled import bundled_carts
from dreambox.carts.cart import is_named_like_data, open_cart
from dreambox.carts.trust import ask, require
from dreambox.devices.game import Outcome
from dreambox.errors import DreamboxError
from dreambox.frontends.loop.main_loop import FAILED, MainLoop
from dreambox.frontends.recording.pictures import Picture, save_png
from dreambox.plumbing.children import module_command
from dreambox.plumbing.file_kinds import PNG, head
from dreambox.plumbing.outputs import Output, check_outputs
from dreambox.plumbing.terminal import one_line
from dreambox.quilt import packets
from dreambox.quilt.arguments import PROBE, Launch
from dreambox.quilt.launcher_side import GameFailed, HostedGame
from dreambox.settings import Settings, settings_path

if TYPE_CHECKING:
    from dreambox.frontends.display.viewer import Viewer


@dataclass(frozen=True, kw_only=True)
class HostOptions:
    games: tuple[str, ...]
    launch: Launch
    timeout: float
    headless: bool = False
    frames: int | None = None
    screenshot: Path | None = None
    trust: bool = False


def host(options: HostOptions) -> int:
    """Play the games, report each on a line, and return the exit status."""
    check_outputs([Output("--screenshot", options.screenshot, PNG)], map(Path, options.games))
    if not options.trust:
        _ask_about(options.games)
    jit.prepare(*packets.ENTRIES)
    status = 0
    with ExitStack() as stack:
        launcher = _Launcher(options, stack)
        for game in options.games:
            try:
                print(f"{one_line(game)}: {launcher.play(game)}", flush=True)
            except GameFailed as error:
                print(f"dreambox: {one_line(game)}: {one_line(error)}", file=sys.stderr)
                status = FAILED
            if launcher.loop.is_leaving:
                break
    if options.screenshot and launcher.picture is not None:
        save_png(launcher.picture, options.screenshot)
    elif options.screenshot:
        print(f"dreambox: no game sent a frame for {one_line(options.screenshot)}", file=sys.stderr)
        status = FAILED
    return launcher.loop.signal_status or status


def _ask_about(games: tuple[str, ...]) -> None:
    """A hosted cart reads our pipe, so it cannot ask for trust itself. A no makes it fail in its turn."""
    for game in games:
        with suppress(DreamboxError, OSError), open_cart(game) as cart:
            require(cart, ask)


def command_for(game: str, trust: bool) -> list[str]:
    """GAME is a program, a cart, or a command line.

    A cart is never executed, whatever its mode: its first line is its sender's, and could skip the question.
    """
    run = [*module_command("dreambox"), "run", *(["--trust"] if trust else [])]
    if os.path.exists(game):  # noqa: PTH110 (Path.exists raises for a long command line)
        path = Path(game).absolute()
        return [*run, os.fspath(path)] if _is_cart(path) else [os.fspath(path)]
    if game in bundled_carts():
        return [*run, game]
    splitter = shlex.shlex(game, posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    splitter.escape = "" if sys.platform == "win32" else "\\"  # there, it parts the folders of a path
    try:
        words = list(splitter)
    except ValueError as error:
        raise GameFailed(f"it is neither a file nor a command line: {str(error).lower()}") from None
    if not words:
        raise GameFailed("it is an empty command")
    program = shutil.which(words[0])
    if program and _is_cart(Path(program)):
        return [*run, os.fspath(Path(program).absolute()), *words[1:]]
    return words


def _is_cart(path: Path) -> bool:
    if path.is_dir() or is_named_like_data(path):
        return True
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    if re.match(rb"#!.*\bdreambox\s+run\b", head(path)):
        return True
    if path.suffix.lower() == ".py":
        return sys.platform == "win32" or not os.access(path, os.X_OK)
    try:
        with open_cart(path):
            return True
    except DreamboxError:
        return False


class _Launcher:
    def __init__(self, options: HostOptions, stack: ExitStack) -> None:
        self.picture: Picture | None = None
        self.loop = stack.enter_context(MainLoop())
        self._options = options
        self._viewer: Viewer | None = None
        if not options.headless:
            from dreambox.frontends.display import viewer
            from dreambox.frontends.sdl import display, window

            if display.start_display(required=not options.frames):
                settings = Settings.load(settings_path())
                opened = window.Window(options.launch.size, settings["window", "smooth"], typing=True)
                self._viewer = viewer.Viewer(stack.enter_context(closing(opened)), self.loop, settings)

    def play(self, name: str) -> str:
        """The result, in words."""
        options, command = self._options, command_for(name, self._options.trust)

        def show(picture: Picture) -> None:
            self.picture = picture
            if self._viewer:
                self._viewer.title = one_line(name)
                self._viewer.show(picture)

        try:
            probe = replace(options.launch, difficulty=PROBE)
            self._attend(HostedGame(command, probe, lambda _: None, options.timeout))
        except GameFailed as error:
            raise GameFailed(f"in the probe, {error}") from None
        if self.loop.is_leaving:
            return "quit"
        return self._attend(
            HostedGame(command, options.launch, show, options.timeout, options.frames)
        ).name.lower()

    def _attend(self, game: HostedGame) -> Outcome:
        with game:
            if self._viewer:
                self._viewer.listener = game.handle
            self.loop.run_until(game.outcome)
            return Outcome.QUIT if self.loop.is_leaving else game.outcome() or Outcome.QUIT
