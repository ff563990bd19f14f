"""What stands around each game of a run. The base class has only a terminal, and is the headless run."""

import sys
import time
from contextlib import ExitStack
from functools import partial
from typing import Any

from dreambox.console import Console
from dreambox.errors import DreamboxError
from dreambox.frontends.game import Game
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.presenter import Presenter
from dreambox.frontends.loop.session import Session
from dreambox.frontends.options import RunOptions
from dreambox.plumbing.terminal import printable
from dreambox.states import read_state

_PROGRESS_SECONDS = 1


class Frontend:
    """It lasts until `stack` closes."""

    def __init__(self, options: RunOptions, loop: MainLoop, stack: ExitStack) -> None:
        self.options, self.loop, self._stack = options, loop, stack
        self.presenter = Presenter(options.look)
        self.session: Session | None = None
        self.reported: BaseException | None = None
        """The last error that the user has been told of."""
        self._progress_due = 0.0
        loop.chores.append(self._tell_progress)

    @property
    def must_stop(self) -> bool:
        """Whether the game in hand is no longer wanted."""
        return self.loop.is_leaving

    def surroundings(self, game: Game) -> dict[str, Any]:
        """Its arguments for the console."""
        options = game.options
        return {"data_dir": options.data_dir, "scale": options.scale or 1, "antialias": options.antialias}

    def new_session(self, game: Game, stack: ExitStack) -> Session:
        """Yet to be started. It is served until `stack` closes."""
        self.session = session = Session(partial(game.boot, **self.surroundings(game)), game.frames)
        session.changed.append(self.presenter.after_change)
        session.after.append(self.presenter.after_frame)
        if game.replay:
            session.before.append(game.replay.apply)
            session.settling.append(game.replay.settle)
        if path := game.options.load_state:
            state = read_state(path)

            def load(console: Console) -> None:
                try:
                    console.load_state(state, session.report_progress, strict=not game.options.watch)
                except DreamboxError as error:
                    raise DreamboxError(f"{path}: {error}") from None

            session.opening = load
        return session

    def next_game(self) -> Game | None:
        """Once the last has ended."""
        return None

    def tell(self, text: str) -> None:
        _say(text)

    def report_error(self, session: Session) -> None:
        """Of an error that does not end the run."""
        if session.error is not self.reported:
            self.reported = session.error
            _say(str(session.error))

    def _tell_progress(self) -> None:
        progress, now = self.session and self.session.progress, time.monotonic()
        if progress is None or now > self._progress_due:
            self._progress_due = now + _PROGRESS_SECONDS
            if progress is not None:
                _say(f"playing up to the state: {progress:.0%}")


def _say(text: str) -> None:
    print(f"dreambox: {printable(text)}", file=sys.stderr)
