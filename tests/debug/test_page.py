import io
import os
import shlex

import numpy as np
import pytest
from click.testing import CliRunner
from debug.browser import CHROMIUM, Browser
from debug.scenes import corner, medley, record
from PIL import Image

from dreambox.cli import main
from dreambox.debug import report
from dreambox.debug.history import pixel_histories
from dreambox.debug.page import write_page
from dreambox.vdp import Compare, Topology

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium, and sh")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, tmp_path):
    def show(frame, pixels=(), name="frame.html", **options):
        write_page(frame, tmp_path / name, pixel_histories(frame.capture, pixels), **options)
        browser.open(tmp_path / name)

    return show


def picture(browser):
    return np.asarray(Image.open(io.BytesIO(browser.canvas_png())).convert("RGB"))


def two_triangles(vdp):
    vdp.clear_color((0, 0, 80))
    vdp.clear_depth(1)
    vdp.depth_func(Compare.LESS)
    vdp.depth_write(True)
    vdp.set_culling(True)
    vdp.submit_vu(Topology.TRIANGLES, corner(100, 100, 200, z=0.25, col=(200, 0, 0, 255)))
    texture = vdp.alloc_texture(8, 4, mipmap=True)
    vdp.set_texture_data(texture, np.full((4, 8, 4), 255, np.uint8))
    vdp.bind_texture(texture)
    vdp.submit_vu(
        Topology.TRIANGLES, np.hstack([corner(150, 150, 200, col=(0, 200, 0, 255)), corner(0, 0)[::-1]])
    )


def test_the_page_ends_on_the_screen_and_every_panel_opens(console, browser, show):
    show(medley(console, 1))
    assert np.array_equal(picture(browser), console.screen)
    for panel, view in zip(
        ["Draw", "State", "Textures", "VU"], ["Depth", "Overdraw", "Wireframe", "Colour"], strict=True
    ):
        browser.click("#panels button", panel)
        browser.click("#views button", view)
        for _ in range(2):
            browser.press("ArrowLeft")
    assert "the screen, after draw 2" in browser.text("#legend")
    browser.press("ArrowRight")
    browser.press("ArrowRight")
    assert "texture 0, after draw 4" in browser.text("#legend") and picture(browser).shape == (32, 64, 3)


def test_a_draw_is_shown_and_explained(console, browser, show):
    show(record(console, two_triangles))
    assert "2 draws" in browser.text("#summary") and "3 triangles" in browser.text("#summary")
    browser.click("#calls .row", "draw 2")
    only_first, both, only_second = (110, 110), (160, 160), (160, 300)
    assert [picture(browser)[at].tolist() for at in (only_first, both, only_second)] == [
        [200, 0, 0],
        [100, 100, 127],
        [127, 100, 127],
    ]
    browser.click("#panel .link", "culled")
    browser.click("#panel .row")
    assert "triangle 1: culled: faces away" in browser.text("#panel")
    browser.click("#panel .link", "Vertex 5")
    assert "pos\t(-1, 1, 0.5, 1)" in browser.text("#panel") and "st ocol r3" in browser.text("#panel")
    browser.click("#panels button", "State")
    assert "depth_func\tLESS\t#3" in browser.text("#panel")
    browser.click("#panels button", "Textures")
    assert "0: 8x4\n1: 4x2 never written" in browser.text("#panel")

    browser.click("#highlight")
    for view, readout in {"Depth": "depth 0.25", "Overdraw": "covered 2 times; 1 passed"}.items():
        browser.click("#views button", view)
        browser.click("#picture", across=160.5 / 640, down=160.5 / 480)
        assert readout in browser.text("#readout")
    browser.click("#views button", "Wireframe")
    lines = picture(browser)
    assert [120, 255, 160] in lines[200, 99:101].tolist() and [150, 70, 70] in lines[50, 49:51].tolist()
    browser.click("#views button", "Colour")
    browser.press("ArrowLeft")
    assert picture(browser)[only_second].tolist() == [0, 0, 80]


def test_a_click_leads_to_the_pixels_history(console, browser, show, tmp_path, monkeypatch):
    show(record(console, two_triangles), [(110, 110)], name="it's a; frame.html")
    assert "0.25 LESS 1: passes, and is written" in browser.text("#panel")
    browser.click("#picture", across=160.5 / 640, down=170.5 / 480)
    assert "draw 2 1 triangle, 0 passed the depth test" in browser.text("#panel")
    monkeypatch.chdir(tmp_path)
    program, *arguments = shlex.split(browser.text(".command"))
    answer = CliRunner().invoke(main, arguments).stdout
    assert (
        program == "dreambox"
        and "pixel 160,170 is (200, 0, 0)" in answer
        and "0.5 LESS 0.25: fails" in answer
    )


@pytest.mark.parametrize(("limit", "first_draw", "left_out"), [(0, 1, "2 draws"), (1 << 30, 2, "1 draw")])
def test_draws_with_no_picture_say_so(console, browser, show, monkeypatch, limit, first_draw, left_out):
    monkeypatch.setattr(report, "MAX_DETAIL_BYTES", limit)
    show(record(console, two_triangles), first_draw=first_draw)
    assert f"no picture for {left_out}" in browser.text("#summary")
    assert np.array_equal(picture(browser), console.screen)
    browser.click("#calls .row", "draw 1")
    assert "no picture of this moment" in browser.text("#legend") and "--from-draw 1" in browser.text(
        ".command"
    )


def test_titles_and_logs_stay_text(console, browser, show):
    markup = '</title></script><!--<script><img src=x onerror="alert(1)"> $script &amp; \N{SNOWMAN}'
    show(record(console, two_triangles)._replace(title=markup, log=[markup], crash=markup))
    assert browser.text("h1") == browser.evaluate("document.title") == f"{markup}, frame 1"
    assert browser.text("#panel").count(markup) == 2
    assert browser.evaluate("document.images.length") == 0
