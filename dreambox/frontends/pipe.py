"""Play under a launcher that shows the frames itself, and sends the keys and the mouse."""

from contextlib import ExitStack

from dreambox.console import Console
from dreambox.frontends.game import Game
from dreambox.frontends.live import LiveFrontend
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.pacer import PERIOD
from dreambox.frontends.loop.session import Session
from dreambox.frontends.options import RunOptions
from dreambox.frontends.player import PlayerFrontend
from dreambox.input.controls import Event, KeyEvent
from dreambox.quilt.game_side import GameSide

# Frames take uneven times to make. Held until this long after they start, they leave evenly.
SEND_DELAY = PERIOD * 0.85
LAST_PACKET_SECONDS = 1.0


class PipeFrontend(PlayerFrontend):
    """By itself it is headless: unpaced and silent, with throwaway cards and a fixed clock."""

    def __init__(self, options: RunOptions, loop: MainLoop, stack: ExitStack, launcher: GameSide) -> None:
        super().__init__(options, loop, stack)
        self._launcher = launcher
        launcher.listen(self.hear)
        stack.callback(self._finish_packet)

    @property
    def must_stop(self) -> bool:
        return super().must_stop or self._launcher.closed

    def new_session(self, game: Game, stack: ExitStack) -> Session:
        session = super().new_session(game, stack)
        session.after.insert(0, self._send)
        return session

    def hear(self, event: Event) -> None:
        hotkeys = self.controls.layout.hotkeys
        if isinstance(event, KeyEvent) and event.down and event.name in (*hotkeys["menu"], *hotkeys["quit"]):
            self.loop.leave()
        super().hear(event)

    def _send(self, console: Console) -> None:
        pacer = self.session and self.session.pacer
        self._launcher.send(self.presenter.picture(console), pacer.due + SEND_DELAY if pacer else 0)

    def _finish_packet(self) -> None:
        """The launcher may take as long as it likes over it, unless we have been told to end."""
        patience = LAST_PACKET_SECONDS
        while not self._launcher.wait_until_idle(PERIOD) and patience > 0:
            patience -= PERIOD if self.loop.signal else 0


class LivePipeFrontend(PipeFrontend, LiveFrontend):
    """In real time, as in a window."""
