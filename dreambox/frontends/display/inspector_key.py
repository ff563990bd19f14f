"""The window's key that saves the inspector's page for the next frame, and opens it in a browser."""

import sys
import threading
from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from dreambox.console import Console
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.loop.session import Session
from dreambox.frontends.recording.pictures import capture_path

if TYPE_CHECKING:
    from dreambox.debug.frame import Frame
    from dreambox.debug.page.server import Server
    from dreambox.debug.recording import FrameRecorder

MAX_SERVERS = 4  # each holds a frame

_servers: deque[Server] = deque()  # they outlast a restart of the cart, and end with the process


class InspectorKey:
    """The game goes on while a thread writes the page. A paused game runs that one frame."""

    def __init__(self, viewer: Viewer, session: Session) -> None:
        self._viewer, self._session = viewer, session
        self._is_wanted = self._was_paused = self._is_closed = False
        self._recorder: FrameRecorder | None = None
        self._writer: threading.Thread | None = None
        viewer.actions["inspect"] = self._ask
        session.before.append(self._before_frame)
        session.settling.append(self._after_frame)  # which also follows a crash

    @property
    def is_busy(self) -> bool:
        return self._is_wanted or bool(self._writer and self._writer.is_alive())

    def close(self) -> None:
        del self._viewer.actions["inspect"]
        self._is_closed = True
        if self._writer:
            self._writer.join()

    def _ask(self) -> None:
        if not self.is_busy:
            self._is_wanted, self._was_paused = True, self._session.is_paused
            if self._was_paused:
                self._session.toggle_pause()

    def _before_frame(self, console: Console) -> None:
        if not self._is_wanted or console.machine.vdp.core.observer:  # the profiler has this frame
            return
        if not self._viewer.attempt("inspect", partial(self._record, console)):
            self._be_done()

    def _after_frame(self, console: Console) -> None:
        if recorder := self._recorder:
            self._viewer.attempt("inspect", partial(self._start_writing, recorder))
            self._be_done()

    def _be_done(self) -> None:
        self._is_wanted, self._recorder = False, None
        if self._was_paused and not self._session.is_paused:
            self._session.toggle_pause()

    def _record(self, console: Console) -> None:
        from dreambox.debug.recording import FrameRecorder

        self._recorder = FrameRecorder(console)

    def _start_writing(self, recorder: FrameRecorder) -> None:
        job = partial(self._save_and_serve, recorder.stop())
        self._writer = threading.Thread(target=self._viewer.attempt, args=("inspect", job), name="inspector")
        self._writer.start()

    def _save_and_serve(self, frame: Frame) -> None:
        from dreambox.debug.page import Page
        from dreambox.debug.page.server import Server

        page, path = Page(frame, {}), capture_path(".html")
        if self._viewer.attempt("saving the page", partial(page.write, path)):
            self._viewer.notify(f"saved {path}")
        if self._is_closed:
            return
        _servers.append(server := Server(page))
        if len(_servers) > MAX_SERVERS:
            _servers.popleft().close()
        print(f"dreambox: serving frame {frame.number} at {server.url}", file=sys.stderr)
        server.open_in_browser()
