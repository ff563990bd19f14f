"""What a live player has: a speaker, controllers, and unless a launcher shows the frames, a window."""

import time
from contextlib import ExitStack, closing
from functools import partial

from dreambox.carts.errors import CartCrash
from dreambox.console import Console
from dreambox.frontends.display.inspector_key import InspectorKey
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.session import Hook, Session
from dreambox.frontends.loop.stats import Stats
from dreambox.frontends.recording import recordings
from dreambox.frontends.recording.pictures import capture_path
from dreambox.frontends.recording.recordings import Recording
from dreambox.frontends.sdl.controllers import Controllers
from dreambox.frontends.sdl.speaker import Speaker
from dreambox.frontends.sdl.window import Window
from dreambox.input import PORTS
from dreambox.input.controls import Controls
from dreambox.plumbing.terminal import printable
from dreambox.settings import Settings

_OVERLAY_SECONDS = 0.25  # figures that change every frame cannot be read


class Peripherals:
    def __init__(
        self,
        loop: MainLoop,
        settings: Settings,
        controls: Controls,
        window_size: tuple[int, int] | None,
        stack: ExitStack,
    ) -> None:
        self.viewer: Viewer | None = None
        self._keys: _WindowKeys | None = None
        self._session: Session | None = None
        self._user_preferences = settings.preferences
        if window_size:
            window = stack.enter_context(closing(Window(window_size, settings.smooth)))
            self.viewer = Viewer(window, loop, settings)
            self.viewer.listener = controls.handle
            self.viewer.actions["quit"] = loop.leave
        self._speaker = stack.enter_context(closing(Speaker()))
        self._controllers = stack.enter_context(
            closing(Controllers(controls, settings.dead_zone, bool(window_size)))
        )
        loop.chores.append(self._tend_controllers)

    def attend(self, session: Session, stats: Stats, stack: ExitStack) -> None:
        """Serve a session that has yet to start, until `stack` closes."""
        self._session = session
        session.after.append(self._play_sound)
        if viewer := self.viewer:
            session.after.append(_showing_in(viewer))
            self._keys = stack.enter_context(closing(_WindowKeys(viewer, session, stats, self._keys)))

    def show_crash(self, session: Session, advice: str) -> None:
        if self.viewer:
            from dreambox.frontends.display.lettering import crash_screen

            error = session.error
            cause, trace = (
                (error.cause, error.trace) if isinstance(error, CartCrash) else (printable(str(error)), "")
            )
            log = session.console.log_lines if session.console else []
            self.viewer.show(crash_screen(cause, trace, log, advice))

    def _play_sound(self, console: Console) -> None:
        # These are the console's own preferences, except in a replay, where the listener's volume counts.
        self._speaker.play(console.sound, self._user_preferences.audio_volume)

    def _tend_controllers(self) -> None:
        self._controllers.poll()
        session = self._session
        if session and session.console and session.is_running and not session.is_paused:
            self._controllers.rumble([pad.rumble for pad in session.console.machine.pads])
        else:
            self._controllers.rumble([False] * PORTS)


def _showing_in(viewer: Viewer) -> Hook:
    jobs_shown = None

    def show(console: Console) -> None:
        nonlocal jobs_shown
        if (jobs := console.machine.vdp.core.job_count) != jobs_shown:
            jobs_shown = jobs
            viewer.show(console.screen, console.title)

    return show


class _WindowKeys:
    """The hotkeys that act on a session, and the caption that shows what they have switched on."""

    def __init__(self, viewer: Viewer, session: Session, stats: Stats, earlier: "_WindowKeys | None") -> None:
        self._viewer, self._session, self._stats = viewer, session, stats
        self._shows_overlay: bool = earlier is not None and earlier._shows_overlay
        self._overlay: list[str] = []
        self._overlay_time = 0.0
        self._recording: Recording | None = None
        viewer.actions |= {
            "pause": session.toggle_pause,
            "overlay": self._toggle_overlay,
            "record": self._toggle_recording,
        }
        self._inspector = InspectorKey(viewer, session)
        viewer.status = self._status
        session.after.append(self._record)

    def close(self) -> None:
        self._viewer.status = list
        self._inspector.close()
        del self._viewer.actions["record"]
        if self._recording:
            self._viewer.attempt("record", self._toggle_recording)

    def _status(self) -> list[str]:
        if self._shows_overlay and time.monotonic() - self._overlay_time > _OVERLAY_SECONDS:
            self._overlay, self._overlay_time = self._stats.overlay(), time.monotonic()
        states = {
            "Starting": not self._session.console,
            "Paused": self._session.is_paused,
            "Recording": self._recording,
            "Inspecting": self._inspector.is_busy,
        }
        return [
            *(self._overlay if self._shows_overlay else []),
            *(state for state, on in states.items() if on),
        ]

    def _toggle_overlay(self) -> None:
        self._shows_overlay = not self._shows_overlay

    def _toggle_recording(self) -> None:
        ended, self._recording = self._recording, None
        if ended:
            ended.close()
            self._viewer.notify(f"saved {ended.path}" if ended.path.exists() else "no frame was recorded")
        else:
            self._recording = Recording(recordings.animation, capture_path(".gif"))

    def _record(self, console: Console) -> None:
        if (recording := self._recording) and not self._viewer.attempt("record", partial(recording, console)):
            self._recording = None
