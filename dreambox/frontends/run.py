"""`dreambox run`: games, one after another, through the front end that the options call for."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from dreambox import jit
from dreambox.carts import trust
from dreambox.console import kernel_entries
from dreambox.devices.game import DEFAULT_DIFFICULTY, Outcome
from dreambox.errors import DreamboxError
from dreambox.frontends.frontend import Frontend
from dreambox.frontends.game import Game
from dreambox.frontends.library import state_slots
from dreambox.frontends.loop import last_resort
from dreambox.frontends.loop.main_loop import FAILED, MainLoop
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.watch import Watcher
from dreambox.frontends.options import RunOptions
from dreambox.frontends.recording.outputs import add_outputs
from dreambox.plumbing.folders import cache_folder, config_folder
from dreambox.plumbing.own_process import keep_what_is_loaded
from dreambox.plumbing.terminal import stop_waiting_for_readers
from dreambox.storage import default_card_folder

if TYPE_CHECKING:
    from dreambox.quilt.game_side import GameSide


def run(options: RunOptions) -> int:
    """Play, and return the exit status."""
    launcher = _greet_launcher(options) if options.framebuffer else None
    if options.launch:
        stop_waiting_for_readers()
    is_probe = bool(options.launch and options.launch.is_probe)
    if is_probe:
        options, launcher = _for_probe(options), None
    game = None if options.cart is None else Game(options, options.trust or trust.ask)
    has_window = not (options.headless or launcher) and _start_display(required=not (game and game.frames))
    _compile(options, game, has_menu=has_window and not (options.launch or options.frames))
    keep_what_is_loaded()
    with ExitStack() as stack:
        loop = stack.enter_context(MainLoop())
        frontend = _frontend(options, has_window, launcher, loop, stack)
        game, is_stuck = game or frontend.next_game(), False
        while game:
            with last_resort.last_resort() if game.may_be_python else nullcontext():
                session = _play_watched(game, frontend) if game.options.watch else _play(game, frontend)
            is_stuck |= session.is_running
            game = frontend.next_game()
    status = loop.signal_status or _status_of(frontend, is_probe)
    if is_stuck:
        _leave_now(status)
    return status


def _greet_launcher(options: RunOptions) -> GameSide:
    from dreambox.quilt.game_side import GameSide

    return GameSide.on_standard_streams(lossless=bool(options.frames))


def _for_probe(options: RunOptions) -> RunOptions:
    """One frame, which touches no save. A game that will need a window fails where there can be none."""
    assert options.launch
    if not (options.headless or options.framebuffer):
        _start_display(required=True)
    kept = {
        name: getattr(options, name) for name in ("cart", "trust", "threads", "scale", "antialias", "look")
    }
    return RunOptions(
        **kept, launch=replace(options.launch, difficulty=DEFAULT_DIFFICULTY), headless=True, frames=1
    )


def _start_display(required: bool) -> bool:
    from dreambox.frontends.sdl.display import start_display  # headless runs do without SDL

    return start_display(required)


def _compile(options: RunOptions, game: Game | None, has_menu: bool) -> None:
    """All at once, and before there is a window to freeze."""
    is_python = not game or game.may_be_python
    uses_sdk = has_menu or bool(game and game.mentions_sdk)
    entries = [*kernel_entries(is_python, uses_sdk), *(last_resort.ENTRIES if is_python else ())]
    if has_menu:
        from dreambox.looks import bands

        entries.append(bands.run)
    if options.framebuffer:
        from dreambox.quilt import packets

        entries += packets.ENTRIES
    jit.prepare(*entries)


def _frontend(
    options: RunOptions, has_window: bool, launcher: GameSide | None, loop: MainLoop, stack: ExitStack
) -> Frontend:
    if launcher:
        from dreambox.frontends.pipe import LivePipeFrontend, PipeFrontend

        return (PipeFrontend if options.headless else LivePipeFrontend)(options, loop, stack, launcher)
    if has_window:
        from dreambox.frontends.desktop import DesktopFrontend

        return DesktopFrontend(options, loop, stack)
    return Frontend(options, loop, stack)


def _play(game: Game, frontend: Frontend, is_outdated: Callable[[], bool] = bool) -> Session:
    with ExitStack() as stack:
        session = frontend.new_session(game, stack)
        add_outputs(game.options, session, frontend.presenter, stack)
        session.play(frontend.loop, until=lambda: frontend.must_stop or is_outdated())
    return session


def _play_watched(game: Game, frontend: Frontend) -> Session:
    """Again after each save, until the frames are played or the user leaves."""
    data_dir = game.options.data_dir or default_card_folder()
    ours = data_dir, data_dir / state_slots.FOLDER, config_folder(), cache_folder()
    written = [*(output.path for output in game.options.outputs), *ours]
    watcher = Watcher(game.path, filter(None, written))
    while True:
        session = _play(game, frontend, watcher.has_changed)
        if session.reached_limit or not isinstance(session.error, DreamboxError | OSError | None):
            return session
        if session.error:
            frontend.report_error(session)
        elif not (watcher.has_changed() or frontend.must_stop):
            frontend.tell(f"the game ended ({session.outcome.name.lower()}); save a file to run it again")
        frontend.loop.run_until(lambda: frontend.must_stop or watcher.has_changed())
        if frontend.must_stop:
            frontend.session = None  # how one try ended says nothing about the run
            return session
        watcher.reset()
        game.notice_edits()
        frontend.tell("restarted")


def _status_of(frontend: Frontend, is_probe: bool) -> int:
    session = frontend.session
    if not session:
        return Outcome.QUIT.value
    if session.error and session.error is not frontend.reported:
        raise session.error
    return FAILED if session.error else (Outcome.WIN if is_probe else session.outcome).value


def _leave_now(status: int) -> None:
    """Python cannot shut down safely around a thread that is still in a cart."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
