"""Stepping through a frame, and finding one's way about the page."""

import numpy as np
import pytest
from debug.scenes import corner, medley, record, two_triangles, vertices

from dreambox.debug.page import report
from dreambox.vdp import Compare, Topology


def many_textures(vdp):
    """Texture n is red n, with an alpha of 3, and draw n + 1 uses it."""
    for number in range(30):
        texture = vdp.alloc_texture(8, 4, mipmap=True)
        texels = np.full((4, 8, 4), (number, 200, 0, 3), np.uint8)
        texels[..., 2] = np.arange(32).reshape(4, 8)
        vdp.set_texture_data(texture, texels)
        vdp.bind_texture(texture)
        vdp.submit_vu(Topology.TRIANGLES, np.hstack([corner(10 * n, 10 * number, 9) for n in range(60)]))


def test_the_page_ends_on_the_screen_and_every_panel_opens(console, browser, show_saved):
    show_saved(medley(console, 1))
    assert np.array_equal(browser.picture(), console.screen)
    for panel, view in zip(
        ["Draw", "State", "Textures", "VU"], ["Depth", "Overdraw", "Wireframe", "Colour"], strict=True
    ):
        browser.click("#panels button", panel)
        browser.click("#controls button", view)
        browser.press("ArrowLeft", "ArrowLeft")
    assert "the screen, after draw 2" in browser.text("#legend")
    browser.press("ArrowRight", "ArrowRight")
    assert "texture 0, after draw 4" in browser.text("#legend") and browser.picture().shape == (32, 64, 3)


def test_a_draw_is_shown_and_explained(console, browser, show_saved):
    show_saved(record(console, two_triangles))
    assert "2 draws" in browser.text("#summary") and "3 triangles" in browser.text("#summary")
    browser.click("#calls .row", "draw 2")
    only_first, both, only_second = (110, 110), (160, 160), (160, 300)
    assert [browser.picture()[at].tolist() for at in (only_first, both, only_second)] == [
        [200, 0, 0],
        [100, 100, 127],
        [127, 100, 127],
    ]
    browser.click("#panel .link", "culled")
    browser.click("#panel .row")
    assert "triangle 1: culled: faces away" in browser.text("#panel")
    browser.click("#panel .link", "Vertex 5")
    assert "pos\t(-1, 1, 0.5, 1)" in browser.text("#panel") and "st pos r0" in browser.text("#panel")
    browser.click("#panels button", "State")
    assert "depth_func\tLESS\t#3" in browser.text("#panel")

    browser.click("#highlight")
    browser.click("#controls button", "Wireframe")
    lines = browser.picture()
    assert [120, 255, 160] in lines[200, 99:101].tolist() and [150, 70, 70] in lines[50, 49:51].tolist()
    browser.click("#controls button", "Colour")
    browser.press("ArrowLeft")
    assert browser.picture()[only_second].tolist() == [0, 0, 80]


def test_a_triangle_behind_another_of_its_draw_is_hidden(console, browser, show_saved):
    def draw(vdp):
        vdp.clear_depth(1)
        vdp.depth_func(Compare.LESS)
        vdp.depth_write(True)
        vdp.submit_vu(Topology.TRIANGLES, np.hstack([corner(0, 0, z=z) for z in (0.5, 0.2, 0.4)]))

    show_saved(record(console, draw))
    browser.press("ArrowLeft")
    assert [word for word in browser.text("#panel .list").split() if word in ("drawn", "hidden:")] == [
        "hidden:",
        "drawn",
        "hidden:",
    ]


def test_the_readout_follows_the_picture_under_a_still_mouse(console, browser, show_saved):
    show_saved(record(console, two_triangles))
    browser.hover(browser.point_of(300, 160))
    assert browser.text("#readout").strip() == "300,160 (0, 200, 0, 255)"
    browser.press("ArrowLeft", "ArrowLeft")
    assert browser.text("#readout").strip() == "300,160 (0, 0, 80, 255)"
    browser.press("End")
    browser.hover(browser.point_of(160, 160))
    for view, readout in {"Depth": "depth 0.25", "Overdraw": "covered 2 times; 1 passed"}.items():
        browser.tab_to(f"tab {view}")
        browser.press("Enter")
        assert readout in browser.text("#readout")


@pytest.mark.parametrize("window", [(1280, 720), (1280, 600), (800, 600)])
def test_fitting_loses_no_thin_line(console, browser, show_saved, window):
    ends = [(x + 0.5, y) for x in range(20, 620, 15) for y in (0, 480)]
    browser.resize(*window)
    show_saved(record(console, lambda vdp: vdp.submit_vu(Topology.LINES, vertices(*ends))))
    box = browser.box("#picture")
    row = np.asarray(browser.screenshot())[
        int(box["y"] + box["height"] / 2), int(box["x"]) + 2 : int(box["right"]) - 2
    ]
    assert np.count_nonzero(np.diff((row[:, 0] > 40).astype(int)) == 1) == 40


@pytest.mark.parametrize("width", [400, 800, 1200])
def test_everything_is_in_reach_in_a_narrow_window(console, browser, show, width):
    browser.resize(width, 600)
    show(record(console, two_triangles))
    browser.click("#calls .row", "draw 2")
    for panel in ("Log", "State", "Textures", "Pixel", "VU"):
        browser.click("#panels button", panel)
        assert browser.box("aside")["right"] <= width and browser.box("#panels button", "Log")["seen"]
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
    browser.click("#panel button", "Test")
    browser.click("#panel button", "Copy")
    browser.click("#controls button", "32x")


def test_zooming_goes_to_the_chosen_pixel_and_a_drag_pans(console, browser, show_saved):
    show_saved(record(console, two_triangles))
    browser.click_pixel(400, 300)
    browser.click("#controls button", "8x")
    stage = browser.box("#stage")
    x, y = browser.point_of(400, 300)
    assert abs(x - stage["x"] - stage["width"] / 2) < 12 and abs(y - stage["y"] - stage["height"] / 2) < 12
    browser.drag([(x, y), (x - 40, y + 20), (x - 80, y + 40)])
    assert browser.point_of(400, 300) == (x - 80, y + 40)
    assert browser.evaluate("document.getElementById('pixel').value") == "400,300"
    browser.drag([(x, y)])
    assert browser.evaluate("document.getElementById('pixel').value") == "410,295"


def test_what_is_picked_low_in_a_panel_comes_into_view(console, browser, show):
    show(record(console, many_textures))
    browser.press("ArrowLeft")
    browser.click("#panel .row")
    browser.press("End")
    assert browser.box("#panel h2", "triangle 59")["seen"]
    browser.click("#panel .link", "Vertex 179")
    assert browser.box("#vertex")["seen"] and browser.box("#panel .registers tr")["seen"]
    browser.click("#panels button", "Textures")
    browser.click("#panel .row")
    browser.press("End")
    assert browser.box("#panel .row", "texture 29")["seen"] and browser.box("#panel h2", "texture 29")["seen"]
    assert browser.picture()[0, 0].tolist() == [29, 200, 0]


def test_a_texture_can_be_looked_into(console, browser, show):
    show(record(console, many_textures))
    browser.click("#panels button", "Textures")
    browser.click("#panel .row", "texture 2,")
    about = browser.text("[data-key=texture]")
    assert "written by\tcall 10" in about and "used by\tdraw 3\n" in about and "4x2 never written" in about
    assert browser.box("#picture")["width"] > 500
    for channel, color in {"A": [3] * 3, "B": [21] * 3, "RGB": [2, 200, 21]}.items():
        browser.click(f"#controls [data-key='tab {channel}']")
        assert browser.picture()[2, 5].tolist() == color
    browser.click("#panel .link", "4x2")
    assert browser.picture().shape == (2, 4, 3)
    browser.click("#panel .link", "8x4")
    browser.click_pixel(5, 2, size=(8, 4))
    assert "5,2 (2, 200, 21, 3)" in browser.text("#readout")
    assert "call 10: set_texture_data(texture 2" in browser.text("#panel")
    browser.back()
    browser.click("#panel .link", "draw 3")
    assert "the screen, after draw 3" in browser.text("#legend")


def test_a_link_shows_its_call_and_back_and_a_reload_return(console, browser, show_saved):
    console.machine.vdp.depth_func(Compare.LEQUAL)
    console.step()
    show_saved(record(console, lambda vdp: (vdp.set_culling(True), many_textures(vdp))))
    browser.click("#only-draws")
    browser.press("End")
    browser.click("#panels button", "State")
    assert "depth_func\tLEQUAL\tearlier" in browser.text("#panel") and "before this frame" in browser.text(
        "#panel"
    )
    browser.click("#panel .link[data-key='call 1 #1']")
    for _ in range(2):
        assert browser.box("#calls [aria-selected=true]", "set_culling(on)")["seen"]
        browser.reload()
    browser.back()
    assert browser.box("#calls [aria-selected=true]", "draw 30")["seen"]
    assert "set_culling" not in browser.text("#calls") and "After call 121" in browser.text("#panel")
    browser.press("ArrowUp")
    browser.reload()
    assert "after draw 29" in browser.text("#legend")


def test_the_keyboard_is_enough(console, browser, show):
    show(record(console, many_textures))
    browser.press("ArrowLeft")
    browser.tab_to("primitives")
    browser.press("ArrowDown", "ArrowDown")
    assert "triangle 1: drawn" in browser.text("#panel")
    browser.press("ArrowLeft", "ArrowDown")
    assert "Draw 29" in browser.text("#panel") and "triangle 0: drawn" in browser.text("#panel")
    browser.press("Tab", "Enter")
    assert browser.evaluate("document.getElementById('vertex').value") == "0"
    for key in ("tab Textures", "tab 2x"):
        browser.tab_to(key)
        browser.press("Enter")
        assert browser.focused() == key
    browser.tab_to("textures")
    browser.press("ArrowDown", "ArrowDown")
    assert "texture 1, after draw 29" in browser.text("#legend")
    browser.press("Shift+ArrowRight", "Shift+ArrowUp")
    assert "of texture 1" in browser.text("#panel") and "set_texture_data" in browser.text("#panel")

    browser.click("#slider")
    before = int(browser.text("#calls [aria-selected=true]").split()[0])
    browser.press("ArrowDown")
    assert int(browser.text("#calls [aria-selected=true]").split()[0]) == before + 1
    browser.press("ArrowRight")
    assert "after draw" in browser.text("#legend")


def test_a_filter_matches_whole_numbers_and_says_when_nothing_does(console, browser, show_saved):
    show_saved(record(console, many_textures))
    for text, rows in {"texture 1": 3, "Draw 2": 1, "(0, texture 2)": 1}.items():
        browser.fill("#filter", text)
        assert browser.evaluate("document.querySelectorAll('#calls .row').length") == rows
    browser.fill("#filter", "fog[")
    assert browser.text("#calls") == 'No call matches "fog[".'


def test_a_frame_that_starts_with_the_last_ones_picture_says_so(console, browser, show):
    show(record(console, two_triangles))
    assert "last frame" not in browser.text("body")
    show(record(console, lambda vdp: vdp.submit_vu(Topology.TRIANGLES, corner(0, 0))))
    browser.click_pixel(110, 110)
    for part in ("#summary", "#legend", "#panel"):
        assert "last frame" in browser.text(part)
    show(record(console, two_triangles))
    assert "last frame" not in browser.text("#summary") + browser.text("#legend")


@pytest.mark.parametrize(("limit", "first_draw", "left_out"), [(0, 1, "3 draws"), (1 << 30, 3, "2 draws")])
def test_draws_left_out_are_named_and_counted(
    console, browser, show_saved, monkeypatch, limit, first_draw, left_out
):
    def overdraw():
        browser.click("#controls button", "Overdraw")
        return browser.text("#legend"), browser.picture().tobytes()

    def draw(vdp):
        vdp.submit_vu(Topology.TRIANGLES, corner(0, 0, 400))
        two_triangles(vdp)

    show_saved(frame := record(console, draw))
    whole = overdraw()
    monkeypatch.setattr(report, "MAX_DETAIL_BYTES", limit)
    show_saved(frame, first_draw=first_draw)
    assert f"{left_out} left out" in browser.text("#summary")
    assert np.array_equal(browser.picture(), console.screen)
    browser.click_pixel(110, 110)
    assert "that this page leaves out\n(200, 0, 0, 255)" in browser.text("#panel")
    assert "bind_texture" not in browser.text("#panel")
    assert overdraw() == whole
    browser.click("#calls .row", "draw 2")
    browser.click("#panels button", "Draw")
    assert "no picture of this moment" in browser.text("#legend") and "left out" in browser.text("#panel")


def test_the_server_brings_in_draws_that_were_left_out(console, browser, show):
    show(record(console, two_triangles), first_draw=2)
    browser.click_pixel(110, 110)
    browser.click("#panel .link", "draw 1, triangle 0")
    browser.click("#panel button", "Bring them in")
    assert "triangle 0: drawn" in browser.text("#panel") and "left out" not in browser.text("body")
