"""The inspector's page: one file, which holds its script, its style, the frame and a report on it.

That is enough to step through the frame. Histories, traces and edits need the pipeline, so the page asks the
`server` for them, if it came from one.
"""

import base64
import hashlib
import html
import io
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from string import Template

from dreambox.debug.frame import Frame, write_element, write_frame
from dreambox.debug.history import Entry, Pixel
from dreambox.debug.page.answers import prepared_answers, report_on
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.terminal import one_line

PANELS = ("draw", "state", "textures", "vu", "pixel", "log")
SCRIPTS = (
    *("widgets", "lists", "model", "answers", "choices", "views", "stage", "calls"),
    *(f"panels/{name}" for name in PANELS),
    "main",
)


class Page:
    """It comes with the answers for the given pixels and (draw, vertex) pairs."""

    def __init__(
        self,
        frame: Frame,
        histories: Mapping[Pixel, list[Entry]],
        first_draw: int = 1,
        vertices: Iterable[tuple[int, int]] = (),
    ) -> None:
        self.frame, self.first_draw = frame, first_draw
        data = io.BytesIO()
        write_frame(data, frame)
        write_element(data, "answers", prepared_answers(frame, histories, vertices))
        write_element(data, "report", report_on(frame, first_draw))
        self._data = data.getvalue()

    def html(self, is_served: bool = False) -> bytes:
        script = "".join(_asset(f"{name}.js") for name in SCRIPTS)
        start = Template(_asset("page.html")).substitute(
            title=html.escape(f"{one_line(self.frame.title)}, frame {self.frame.number}"),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            server="self" if is_served else "none",
        )
        return start.encode() + self._data  # its script is a module, which waits for what follows

    def write(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(self.html())


def _asset(name: str) -> str:
    return (resources.files(__name__) / "web").joinpath(*name.split("/")).read_text(encoding="utf-8")
