"""Play with someone at the keys: what they do reaches the game through their bindings."""

from contextlib import ExitStack

from dreambox.console import Console
from dreambox.frontends.frontend import Frontend
from dreambox.frontends.game import Game
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.session import Session
from dreambox.frontends.options import RunOptions
from dreambox.input import MouseState
from dreambox.input.controls import Controls, Event
from dreambox.settings import Settings, settings_path


class PlayerFrontend(Frontend):
    def __init__(self, options: RunOptions, loop: MainLoop, stack: ExitStack) -> None:
        super().__init__(options, loop, stack)
        self.settings = Settings.load(None if options.headless else settings_path())
        self.controls = Controls(self.settings.layout())

    def new_session(self, game: Game, stack: ExitStack) -> Session:
        session = super().new_session(game, stack)
        self.controls.layout = self.settings.layout(game.suggested_controls)
        if not game.replay:
            session.before.append(self._feed_input)
        return session

    def hear(self, event: Event) -> None:
        """Input for the game, with the mouse in the pixels of the picture that was shown."""
        self.controls.handle(self.presenter.on_screen(event) if isinstance(event, MouseState) else event)

    def _feed_input(self, console: Console) -> None:
        machine = console.machine
        self.controls.apply(machine.pads, machine.mouse, machine.keyboard)
