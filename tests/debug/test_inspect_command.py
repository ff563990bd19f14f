import base64
import gzip
import json
import re
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

from dreambox.cli import main
from dreambox.debug.frame import read_frame
from dreambox.debug.page.answers import Answerer
from dreambox.debug.page.server import Server

DATA = Path(__file__).parent / "data"
CART = """
import numpy as np
from dreambox.vdp import Topology

def main(machine):
    for frame in range(1, 6):
        print("frame", frame)
        machine.vdp.clear_color((frame, 100 * machine.pads[0].a, machine.game.difficulty))
        machine.vdp.submit_vu(Topology.TRIANGLES, np.arange(24, dtype="f4"))
        if machine.pads[0].b:
            raise KeyError("lost")
        yield
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BROWSER", raising=False)
    Path("game.py").write_text(CART)


def inspect(arguments, status=0):
    result = CliRunner().invoke(main, ["inspect", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def test_a_question_writes_no_page_and_prints_only_its_answer():
    assert inspect("game.py --frame 3 --difficulty 5 --pixel 0,479").startswith("pixel 0,479 is (3, 0, 5)\n")
    assert "ld r1 1                  r1 = (12, 13, 0, 1)" in inspect("game.py --vertex 1,1")
    assert not list(Path().glob("*.html"))


def test_a_script_leads_to_its_last_frame():
    Path("keys.txt").write_text("dreambox-input 1\n2 press a\n4 end\n")
    assert "is (4, 100, 3)" in inspect("game.py --input keys.txt --pixel 0,479")


def test_a_page_holds_its_frame():
    direct = inspect("game.py --frame 2 --pixel 0,479 --vertex 1,2 -o Frame.HTML")
    Path("game.py").unlink()
    page = Path("Frame.HTML")
    page.write_bytes(b"\xef\xbb\xbf" + page.read_bytes().replace(b"\n", b"\r\n"))
    assert inspect("Frame.HTML --pixel 0,479 --vertex 1,2 -o again.html") == direct
    assert read_frame(page)[1:5] == ("game", 2, ["frame 1", "frame 2"], "")


def test_a_page_of_the_first_release_gives_the_same_answers_and_the_new_ones():
    Path("old.html").write_bytes(gzip.decompress((DATA / "first_release.html.gz").read_bytes()))
    for page, output in (("old.html", "new.html"), ("new.html", "new.html")):
        assert inspect(f"{page} --pixel 10,2 -o {output}") == (DATA / "first_release.txt").read_text()
    answerer = Answerer(frame := read_frame(Path("old.html")))
    assert frame.log == ["ready"]
    start, triangle = json.loads(answerer.answer({"edits": [], "about": ["pixel", 2, 0, 5, 1]}))
    assert start["rows"][0][2] == "depth 0.6" and triangle["rows"][2][1] == [0, 255, 0, 255]
    assert b"pos=[-1.0, 1.0, 0.5, 1.0]" in answerer.answer({"edits": [], "about": ["vertex", 2, 0]})


def shown_by(page):
    """Each texture at the start, and each call's words and pixels, as the page's own script reads them."""

    def element(name):
        data = json.loads(re.search(f'id="{name}">(.*)</script>', Path(page).read_text("utf-8"))[1])
        pack = zlib.decompress(base64.b64decode(data["pack"]))
        return data, lambda extent: extent and pack[extent[0] :][: extent[1]]

    frame, stored = element("frame")
    report, drawn = element("report")
    textures = [
        {**texture, "levels": [*map(stored, texture["levels"].values())], "depths": stored(texture["depths"])}
        for texture in frame["capture"]["textures"]
    ]
    calls = [(call["text"], call["target"], call.get("sets")) for call in report["calls"]]
    patches = [
        (patch["texture"], drawn(patch["steps"]), drawn(patch["colors"]), drawn(patch.get("depths")))
        for call in report["calls"]
        for patch in call.get("patches", [])
    ]
    return [frame[key] for key in ("title", "number", "log", "crash")], textures, calls, patches


def test_a_page_of_the_first_release_opens_whole():
    Path("old.html").write_bytes(gzip.decompress((DATA / "first_release.html.gz").read_bytes()))
    inspect("old.html -o new.html")
    old = shown_by("old.html")
    assert [*map(len, old)] == [4, 4, 10, 3]
    assert shown_by("new.html") == old


def test_a_history_names_the_carts_line():
    assert "    made by         game.py:8 in main\n" in inspect("game.py --pixel 0,479")


def test_at_a_terminal_the_page_is_served_and_not_saved(monkeypatch):
    def interrupt(server):
        raise KeyboardInterrupt

    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(Server, "open_in_browser", interrupt)
    result = CliRunner().invoke(main, ["inspect", "game.py"], catch_exceptions=False)
    assert result.exit_code == 0 and "until Ctrl-C, at http://127.0.0.1:" in result.stderr
    assert not list(Path().glob("*.html"))


def test_with_no_name_the_page_takes_a_new_one():
    inspect("game.py")
    inspect("game.py")
    assert len(list(Path().glob("dreambox-*.html"))) == 2


def test_the_frame_of_a_crash_is_kept():
    Path("keys.txt").write_text("dreambox-input 1\n2 press b\n")
    assert "KeyError" in inspect("game.py --input keys.txt -o crash.html", 1)
    frame = read_frame(Path("crash.html"))
    assert (frame.number, len(frame.capture.events)) == (2, 2) and "KeyError" in frame.crash
    assert "in frame 2 the cart crashed" in inspect("game.py --input keys.txt --frame 3", 1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("game.py --frame 9", 1, "the game ended (quit) in frame 6"),
        ("game.py --pixel 640,0", 2, "off the screen"),
        ("game.py --pixel 1", 2, "two whole numbers, as X,Y"),
        ("game.py --vertex 2,0", 1, "there is no draw 2"),
        ("game.py --vertex 1,3", 1, "no vertex 3"),
        ("game.py -o game.py", 2, "ends in .html"),
        ("game.py -o nowhere/frame.html", 1, "no folder nowhere"),
        ("missing.html", 1, "missing.html"),
        ("frame.html --frame 2", 2, "holds one frame"),
    ],
)
def test_bad_arguments(arguments, status, message):
    assert message in inspect(arguments, status)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('id="frame"', 'id="other"', "is not a page"),
        ('"version":1', '"version":2', "another version"),
        ('"pack":"eA', '"pack":"AA', "is damaged"),
        ('"width":640', '"width":64000', "is damaged"),
        ('"SET_VU_STRIDE",[32', '"SET_VU_STRIDE",[0', "the stride is 0"),
        ('"SET_VU_STRIDE"', '"SET_FOG"', "is damaged"),
        ('"mipmap":false', '"mipmap":true', "not one that the console can have"),
        ('"SET_RENDER_TARGET",[0', '"SET_RENDER_TARGET",[-1', "is damaged"),
        ('"BIND_TEXTURE",[0,-1', '"BIND_TEXTURE",[0,0', "names the wrong texture"),
        ('"stack_of_event":[0', '"stack_of_event":[7', "is damaged"),
        ('"SUBMIT_VU",[2', '"SUBMIT_VU",[9', "is damaged"),
    ],
)
def test_a_damaged_page_is_refused(old, new, message):
    inspect("game.py -o frame.html")
    page = Path("frame.html")
    page.write_text(page.read_text().replace(old, new))
    assert message in inspect("frame.html --pixel 0,0", 1)
