"""The window's key that writes the inspector's page for the next frame."""

import threading
from functools import partial
from typing import TYPE_CHECKING

from dreambox.console import Console
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.loop.session import Session
from dreambox.frontends.recording.pictures import capture_path

if TYPE_CHECKING:
    from dreambox.vdp.capture import Recorder


class InspectorKey:
    """The game goes on while a thread writes the page. A paused game runs that one frame."""

    def __init__(self, viewer: Viewer, session: Session) -> None:
        self._viewer, self._session = viewer, session
        self._is_wanted = self._was_paused = False
        self._recorder: Recorder | None = None
        self._writer: threading.Thread | None = None
        viewer.actions["inspect"] = self._ask
        session.before.append(self._before_frame)
        session.after.append(self._after_frame)

    @property
    def is_busy(self) -> bool:
        return self._is_wanted or bool(self._writer and self._writer.is_alive())

    def close(self) -> None:
        del self._viewer.actions["inspect"]
        if self._writer:
            self._writer.join()

    def _ask(self) -> None:
        if not self.is_busy:
            self._is_wanted, self._was_paused = True, self._session.is_paused
            if self._was_paused:
                self._session.toggle_pause()

    def _before_frame(self, console: Console) -> None:
        if self._is_wanted and not self._viewer.attempt("inspect", partial(self._record, console)):
            self._be_done()

    def _after_frame(self, console: Console) -> None:
        if recorder := self._recorder:
            self._viewer.attempt("inspect", partial(self._start_writing, console, recorder))
            self._be_done()

    def _be_done(self) -> None:
        self._is_wanted, self._recorder = False, None
        if self._was_paused and not self._session.is_paused:
            self._session.toggle_pause()

    def _record(self, console: Console) -> None:
        from dreambox.vdp.capture import Recorder

        self._recorder = Recorder(console.machine.vdp.core)

    def _start_writing(self, console: Console, recorder: "Recorder") -> None:
        from dreambox.debug.frame import Frame
        from dreambox.debug.page import write_page

        frame, path = Frame.of(console, recorder.stop()), capture_path(".html")

        def write() -> None:
            write_page(frame, path, {})
            self._viewer.notify(f"saved {path}")

        self._writer = threading.Thread(
            target=self._viewer.attempt, args=("inspect", write), name="inspector"
        )
        self._writer.start()
