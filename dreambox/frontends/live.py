"""Play in real time: a speaker, controllers, and the user's own preferences, cards and clock."""

from contextlib import ExitStack, closing
from typing import Any

from dreambox.clock import Clock
from dreambox.console import Console
from dreambox.frontends.game import Game
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.pacer import Pacer
from dreambox.frontends.loop.session import Session
from dreambox.frontends.options import RunOptions
from dreambox.frontends.player import PlayerFrontend
from dreambox.frontends.sdl.controllers import Controllers
from dreambox.frontends.sdl.speaker import Speaker
from dreambox.input import PORTS
from dreambox.storage import default_card_folder


class LiveFrontend(PlayerFrontend):
    def __init__(self, options: RunOptions, loop: MainLoop, stack: ExitStack) -> None:
        super().__init__(options, loop, stack)
        self.data_dir = options.data_dir or default_card_folder()
        self.pacer = Pacer()
        self._speaker = stack.enter_context(closing(Speaker()))
        dead_zone, has_window = self.settings["sticks", "dead_zone"], not options.framebuffer
        self.controllers = Controllers(self.controls, dead_zone, has_window, self.tell)
        stack.callback(self.controllers.close)
        loop.chores.append(self._tend_controllers)

    def surroundings(self, game: Game) -> dict[str, Any]:
        own = {"data_dir": self.data_dir, "preferences": self.settings.preferences, "clock": Clock(None)}
        return super().surroundings(game) | own

    def new_session(self, game: Game, stack: ExitStack) -> Session:
        session = super().new_session(game, stack)
        session.pacer = self.pacer
        session.after.append(self._play_sound)
        return session

    def _play_sound(self, console: Console) -> None:
        if self.pacer.speed >= 1:  # slower, it would only stutter
            # These are the console's own preferences, except in a replay, where the listener's volume counts.
            self._speaker.play(console.sound, self.settings.preferences.audio_volume)

    def _tend_controllers(self) -> None:
        self.controllers.poll()
        session = self.session
        if session and session.console and session.is_playing:
            self.controllers.rumble([pad.rumble for pad in session.console.machine.pads])
        else:
            self.controllers.rumble([False] * PORTS)
