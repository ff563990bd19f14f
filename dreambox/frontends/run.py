"""`dreambox run`: sessions of one cart, with whatever the options put around them."""

import os
import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dreambox import jit
from dreambox.carts import trust
from dreambox.carts.cart import MAIN_PYTHON, MAIN_WASM, locate, open_cart
from dreambox.carts.errors import CartCrash
from dreambox.carts.manifest import MANIFEST
from dreambox.clock import Clock
from dreambox.console import Console, kernel_entries
from dreambox.devices.game import DEFAULT_DIFFICULTY, Outcome
from dreambox.devices.screen import SCREEN_SIZE
from dreambox.errors import DreamboxError
from dreambox.frontends.loop import last_resort
from dreambox.frontends.loop.main_loop import FAILED, MainLoop
from dreambox.frontends.loop.pacer import PERIOD, Pacer
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.stats import Stats
from dreambox.frontends.loop.watch import Watcher
from dreambox.frontends.options import RunOptions
from dreambox.frontends.recording import recordings
from dreambox.frontends.recording.pictures import check_outputs, save_png
from dreambox.frontends.recording.recordings import Recording
from dreambox.input.controls import Controls, Event, KeyEvent
from dreambox.plumbing.terminal import printable
from dreambox.quilt import packets
from dreambox.quilt.game_side import GameSide
from dreambox.replay import Replay
from dreambox.settings import Settings, offer_template, settings_path
from dreambox.storage import default_card_folder

if TYPE_CHECKING:
    from dreambox.frontends.display.peripherals import Peripherals

# Frames take uneven times to make. Held until this long after they start, they leave evenly.
SEND_DELAY = PERIOD * 0.85
LAUNCHER_CRASH_SECONDS = 5
LAST_PACKET_SECONDS = 1.0


def run(options: RunOptions) -> int:
    """Play, and return the exit status."""
    launcher = GameSide.on_standard_streams(lossless=bool(options.frames)) if options.framebuffer else None
    is_probe = bool(options.launch and options.launch.is_probe)
    if options.launch and is_probe:
        launch = replace(options.launch, difficulty=DEFAULT_DIFFICULTY)
        options = RunOptions(
            cart=options.cart,
            trust=options.trust,
            threads=options.threads,
            launch=launch,
            headless=True,
            frames=1,
        )
    with ExitStack() as stack:
        player = Player(options, None if is_probe else launcher, stack)
        outcome = player.play()
    status = player.loop.signal_status or (Outcome.WIN if is_probe else outcome).value
    if player.is_stuck:
        _leave_now(status)
    return status


def _leave_now(status: int) -> None:
    """Python cannot shut down safely around a thread that is still in a cart."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


class Player:
    """What lasts from one session to the next, as `--watch` restarts the cart."""

    def __init__(self, options: RunOptions, launcher: GameSide | None, stack: ExitStack) -> None:
        self.is_stuck = False
        self._launcher = launcher
        self._replay = Replay.load(options.input) if options.input else None
        self._cart_path = locate(options.cart)
        sources = (self._cart_path / name for name in (MAIN_PYTHON, MAIN_WASM, MANIFEST))
        check_outputs(options.outputs, [self._cart_path, *sources, *filter(None, [options.input])])
        is_python = self._settle_trust(options)

        has_window = False
        if not options.headless and not launcher:
            from dreambox.frontends.sdl.window import start_display  # headless runs do without SDL

            has_window = start_display(required=not (options.frames or self._scripted_end()))
        self._options = options = replace(options, headless=options.headless or not (has_window or launcher))
        if has_window:
            offer_template(settings_path())
        self._settings = Settings.load(None if options.headless else settings_path())
        self._controls = Controls(self._settings.keyboard, self._settings.controller)
        self._watcher: Watcher | None = None
        if options.watch:
            written = [*options.outputs.values(), options.data_dir]
            self._watcher = Watcher(self._cart_path, filter(None, written))

        jit.prepare(
            *kernel_entries(is_python),
            *(packets.ENTRIES if options.framebuffer else ()),
            *(last_resort.ENTRIES if is_python else ()),
        )
        self.loop = stack.enter_context(MainLoop())
        if is_python:
            stack.enter_context(last_resort.last_resort())
        self._peripherals: Peripherals | None = None
        if not options.headless:
            from dreambox.frontends.display import peripherals

            size = (options.launch.size if options.launch else SCREEN_SIZE) if has_window else None
            self._peripherals = peripherals.Peripherals(
                self.loop, self._settings, self._controls, size, stack
            )
        if launcher:
            launcher.listen(self._hear_launcher)

    def play(self) -> Outcome:
        try:
            while True:
                session = self._play_once()
                if not self._watcher or session.reached_limit:
                    break
                self._await_save(session, self._watcher)
                if self.loop.is_leaving:
                    return Outcome.QUIT
        finally:
            self._finish_packet()
        if isinstance(session.error, CartCrash) and self._peripherals and not self._options.frames:
            self._linger_on_crash(session, self._peripherals)
        if session.error:
            raise session.error
        return session.outcome

    def _settle_trust(self, options: RunOptions) -> bool:
        """Ask now, while the terminal is ours. The result is whether a Python cart may be run."""
        if options.watch and not self._cart_path.is_file():
            return True  # a folder needs no trust, and may be broken for now
        with open_cart(self._cart_path) as cart:
            trust.require(cart, options.trust or trust.ask)
            return cart.is_python

    def _play_once(self) -> Session:
        options = self._options
        session, pacer, stats = Session(self._boot, options.frames or self._scripted_end()), Pacer(), Stats()
        with ExitStack() as stack:

            def recording(record: recordings.Recorder, path: Path) -> Recording:
                return stack.enter_context(closing(Recording(record, path)))

            if not options.headless:
                session.before.append(lambda _: pacer.wait())
                session.after.append(lambda console: pacer.restart() if console.frame == 1 else None)
            session.before.append(self._feed_input)
            if options.record_input:
                session.before.append(recording(recordings.input_script, options.record_input))
            if options.stats or (self._peripherals and self._peripherals.viewer):
                session.before.append(stats.start_frame)
                session.after.append(stats.end_frame)
            if launcher := self._launcher:
                session.after.append(lambda console: launcher.send(console.screen, pacer.due + SEND_DELAY))
            if self._peripherals:
                self._peripherals.attend(session, stats, stack)
            if options.wav:
                session.after.append(recording(recordings.sound, options.wav))
            if options.record:
                live = not (options.headless or options.frames)
                session.after.append(recording(partial(recordings.animation, live=live), options.record))

            session.start(on_end=self.loop.wake)
            stack.callback(session.stop)
            self.loop.run_until(lambda: not session.is_running or self._must_stop())
        self.is_stuck |= session.is_running
        if options.screenshot and session.last_picture is not None:
            save_png(session.last_picture, options.screenshot)
        if options.stats:
            print(*stats.report(), sep="\n", file=sys.stderr)
        return session

    def _boot(self) -> Console:
        options, launch = self._options, self._options.launch
        asked = launch.difficulty if launch else options.difficulty
        given: dict[str, Any] = {
            "difficulty": asked or DEFAULT_DIFFICULTY,
            "launcher_size": launch and launch.size,
            "data_dir": options.data_dir,
            "threads": options.threads,
            "trust": options.trust,
        }
        if self._replay:
            console = self._replay.boot(self._cart_path, **given)
            if asked and asked != console.machine.game.difficulty:
                console.machine.log.warn(
                    f"{self._replay.name} sets the difficulty to {self._replay.difficulty}"
                )
            return console
        if not options.headless:
            given["data_dir"] = options.data_dir or default_card_folder()
            given["preferences"] = self._settings.preferences
            # A recording needs a clock that follows the frames.
            now = time.localtime()
            given["clock"] = Clock(int(time.time()), now.tm_gmtoff) if options.record_input else Clock(None)
        return Console(self._cart_path, **given)

    def _scripted_end(self) -> int | None:
        return self._replay.end if self._replay else None

    def _feed_input(self, console: Console) -> None:
        if self._replay:
            self._replay.apply(console)
        elif self._peripherals or self._launcher:
            self._controls.apply(console.machine.pads, console.machine.mouse)

    def _hear_launcher(self, event: Event) -> None:
        if isinstance(event, KeyEvent) and event.down and event.name in self._settings.hotkeys["quit"]:
            self.loop.leave()
        self._controls.handle(event)

    def _must_stop(self) -> bool:
        return bool(
            (self._launcher and self._launcher.closed) or (self._watcher and self._watcher.has_changed())
        )

    def _finish_packet(self) -> None:
        """The launcher may take as long as it likes over it, unless we have been told to end."""
        patience = LAST_PACKET_SECONDS
        while self._launcher and not self._launcher.wait_until_idle(PERIOD) and patience > 0:
            patience -= PERIOD if self.loop.signal else 0

    def _await_save(self, session: Session, watcher: Watcher) -> None:
        if session.error and not isinstance(session.error, DreamboxError | OSError):
            raise session.error
        if session.error:
            print(f"dreambox: {printable(str(session.error))}", file=sys.stderr)
            if self._peripherals:
                self._peripherals.show_crash(session, "Save a file to run it again.")
        elif not watcher.has_changed() and not self.loop.is_leaving:
            self._tell(f"the game ended ({session.outcome.name.lower()}); save a file to run it again")
        self.loop.run_until(watcher.has_changed)
        watcher.reset()
        if not self.loop.is_leaving:
            self._tell("restarted")

    def _linger_on_crash(self, session: Session, desk: "Peripherals") -> None:
        """The terminal hears at once. The window stays until it is closed, unless a launcher is waiting."""
        if desk.viewer and not self.loop.is_leaving:
            print(f"dreambox: {session.error}", file=sys.stderr)
            desk.show_crash(session, "Close the window to leave.")
            until = time.monotonic() + LAUNCHER_CRASH_SECONDS
            self.loop.run_until(lambda: self._options.launch and time.monotonic() > until)
            sys.exit(FAILED)

    def _tell(self, text: str) -> None:
        if self._peripherals and self._peripherals.viewer:
            self._peripherals.viewer.notify(text)
        else:
            print(f"dreambox: {text}", file=sys.stderr)
