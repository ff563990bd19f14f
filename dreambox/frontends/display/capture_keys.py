"""The hotkeys that look at a game: its figures, a GIF, and the inspector."""

import time
from functools import partial

from dreambox.console import Console
from dreambox.devices.screen import SCREEN_SIZE
from dreambox.frontends.display.inspector_key import InspectorKey
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.loop.presenter import Presenter
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.stats import Stats
from dreambox.frontends.recording.pictures import capture_path
from dreambox.frontends.recording.recordings import Recording

_OVERLAY_SECONDS = 0.25  # figures that change every frame cannot be read


class CaptureKeys:
    def __init__(self, viewer: Viewer, session: Session, presenter: Presenter, stats: Stats) -> None:
        self._viewer, self._presenter, self._stats = viewer, presenter, stats
        self._overlay: list[str] = []
        self._overlay_time = 0.0
        self._recording: Recording | None = None
        self._inspector = InspectorKey(viewer, session)
        viewer.overlay = self._figures
        viewer.actions["record"] = self._toggle_recording
        session.after.append(self._record)

    @property
    def status(self) -> list[str]:
        return ["Recording"] * bool(self._recording) + ["Inspecting"] * self._inspector.is_busy

    def close(self) -> None:
        self._viewer.overlay = list
        self._inspector.close()
        if self._recording:
            self._viewer.attempt("record", self._toggle_recording)

    def _figures(self) -> list[str]:
        if time.monotonic() - self._overlay_time > _OVERLAY_SECONDS:
            self._overlay, self._overlay_time = self._stats.overlay(), time.monotonic()
        return self._overlay

    def _toggle_recording(self) -> None:
        from dreambox.frontends.recording.gif import animation

        ended, self._recording = self._recording, None
        if ended:
            ended.close()
            self._viewer.notify(f"saved {ended.path}" if ended.path.exists() else "no frame was recorded")
        else:
            record = partial(animation, self._presenter.picture, True, size=SCREEN_SIZE)
            self._recording = Recording(record, capture_path(".gif"))

    def _record(self, console: Console) -> None:
        if (recording := self._recording) and not self._viewer.attempt("record", partial(recording, console)):
            self._recording = None
