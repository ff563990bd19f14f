"""The inspector's answers: a click on a pixel, a vertex's trace, and the frame again after an edit."""

import json
import statistics
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from dreambox.carts.cart import locate
from dreambox.console import Console
from dreambox.debug.page import Page
from dreambox.debug.page.server import Server
from dreambox.debug.recording import FrameRecorder
from dreambox.debug.replay.draw import draws_of
from dreambox.devices.screen import SCREEN_SIZE
from tools import scenes
from tools.bench import Options
from tools.scenes.carts import write_wasm

CLICK_TARGETS = {"demo": " (300)", "budget": " (1,000)"}
CLICKS_A_ROUND = 10


def main(options: Options) -> None:
    for name in options.scenes or CLICK_TARGETS:
        with closing(Server(page := _page(name, options.seed))) as server:
            pixels = np.random.default_rng(options.seed).integers(
                SCREEN_SIZE, size=(CLICKS_A_ROUND * options.rounds, 2)
            )
            clicks = [_milliseconds(server, ["pixel", 0, 0, x, y]) for x, y in pixels.tolist()]
            draw = max(draws_of(page.frame.capture), key=lambda draw: draw.vertex_count).number
            rounds = range(options.rounds)
            traces = [_milliseconds(server, ["vertex", draw, vertex]) for vertex in rounds]
            edits = [{"draw": draw, "slot": 15, "value": f"0 0 0 {n}"} for n in rounds]
            redraws = [_milliseconds(server, ["report", 1], edit) for edit in edits]
        click, trace, redraw = map(statistics.median, (clicks, traces, redraws))
        print(
            f"{name}: a click {click:.0f} ms, at worst {max(clicks):.0f}{CLICK_TARGETS.get(name, '')}; "
            f"a vertex {trace:.0f} ms; an edit {redraw:,.0f} ms"
        )


def _page(name: str, seed: int) -> Page:
    with tempfile.TemporaryDirectory() as folder:
        if name != "demo":
            write_wasm(scenes.make(name, seed), Path(folder))
        with Console(locate(name) if name == "demo" else folder) as console:
            console.step(119 if name == "demo" else 1)
            recorder = FrameRecorder(console)
            console.step()
            return Page(recorder.stop(), {})


def _milliseconds(server: Server, about: list[object], *edits: object) -> float:
    """From the question to the last byte of its answer, as the page asks it."""
    question, started = json.dumps({"about": about, "edits": edits}), time.perf_counter()
    with closing(HTTPConnection(server.host)) as connection:
        connection.request("POST", f"/{server.secret}/ask", question, {"Origin": f"http://{server.host}"})
        response = connection.getresponse()
        answer = response.read()
    assert response.status == 200, answer
    return 1000 * (time.perf_counter() - started)
