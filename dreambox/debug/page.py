"""The inspector's page: one file, which holds its script, its style and the frame."""

import base64
import hashlib
import html
from collections.abc import Mapping
from contextlib import closing
from importlib import resources
from pathlib import Path
from string import Template

from dreambox.debug.fates import EXPLANATIONS, Cut
from dreambox.debug.frame import Frame, Pack, write_frame
from dreambox.debug.history import Entry, Pixel
from dreambox.debug.player import Player
from dreambox.debug.report import Reporter
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.terminal import one_line
from dreambox.vu.instructions import FRAME_BUDGET

SCRIPTS = ("widgets", "model", "views", "panels", "main")


def write_page(frame: Frame, path: Path, histories: Mapping[Pixel, list[Entry]], first_draw: int = 1) -> None:
    pack = Pack()
    with closing(Player(frame.capture)) as player:
        report = Reporter(player, pack, first_draw).report()
    report |= {
        "budget": FRAME_BUDGET,
        "fates": {fate.value: text for fate, text in EXPLANATIONS.items() if not isinstance(fate, Cut)},
        "cuts": {cut.value: EXPLANATIONS[cut] for cut in Cut},
        "histories": {
            f"{x},{y}": [
                {"call": entry.call, "heading": entry.heading, "rows": entry.rows} for entry in history
            ]
            for (x, y), history in histories.items()
        },
    }
    script = "".join(_asset(f"{name}.js") for name in SCRIPTS)
    page = Template(_asset("page.html")).substitute(
        title=html.escape(f"{one_line(frame.title)}, frame {frame.number}"),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as file:
        file.write(page.encode())  # its script is a module, which waits for what follows
        write_frame(file, frame)
        pack.write(file, "report", report)


def _asset(name: str) -> str:
    return (resources.files("dreambox.debug") / "web" / name).read_text(encoding="utf-8")
