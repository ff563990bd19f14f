"""What takes the pipeline to answer: histories, traces and edits, in a browser."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner
from debug.page.browsers import FIREFOX, Firefox
from debug.scenes import TINT_CART, TINT_PROGRAM, record, run_test, second_frame, tint_cart, two_triangles

from dreambox import vu
from dreambox.cli import inspect, main
from dreambox.vdp.capture import Place


@pytest.fixture
def tinted(boot, tmp_path):
    return second_frame(boot(tint_cart(tmp_path / "cart")))


def follow_the_main_path(browser, folder):
    """From a pixel of the screen, through a render texture's, to a vertex; then edit what it shows."""
    browser.click_pixel(100, 100)
    history = browser.text("#panel")
    assert "draw 2, triangle 0" in history and "main.py:6 in draw_corner" in history
    assert all(stage in history for stage in ("texel 0", "combiner 1", "combiner 2", "blended with"))
    browser.click("#panel .link", "texture 0, level 0 at 2,3")
    assert "2,3 (255, 128, 0, 255)" in browser.text("#readout")
    browser.click_pixel(3, 3, size=(16, 16))
    assert "Pixel  of texture 0" in browser.text("#panel h2").replace("\n", "")
    browser.click("#panel .link", "draw 1, triangle 0")
    assert "triangle 0: drawn" in browser.text("#panel") and "main.py:20" in browser.text("#panel")
    browser.click("#panel .link", "Vertex 2")
    assert "vu/tint.vu" in browser.text("#panel h2")
    assert "r2 = 1 0.5 0 1" in browser.text("#panel .row:nth-child(9)")
    browser.click("#panel .row", "ldc r2 3")
    assert browser.text(".registers").split()[-5:] == ["tex", "1", "0", "0", "1"]
    assert "r2\t0.5\t0.25\t0\t0.5" in browser.text(".registers")
    browser.press("ArrowDown")
    assert "After line 5: add r2 r2" in browser.text("#panel") and "r2\t1\t0.5" in browser.text(".registers")

    browser.click("#panel button", "Constants")
    browser.fill("#panel .constants input", "0 .5 .5 1")
    browser.press("Enter")
    assert browser.picture()[100, 100].tolist() == [0, 255, 255] and browser.focused() == "constant 3"
    browser.click("#panel button", "Edit the program")
    browser.fill("#panel textarea", "ld r0 0 st pos r0 ldc r1 3 st ocol r1")
    browser.click("#panel button", "Draw again")
    assert browser.picture()[100, 100].tolist() == [128, 128, 128] and "2 edits" in browser.text("#summary")
    browser.click("#panel button", "Test")
    assert "ocol=[0.0, 0.5, 0.5, 1.0]" in browser.text("#test")
    run_test(browser.text("#test"), folder)

    browser.reload()
    browser.click_pixel(100, 100)
    assert "offset colour\t(128, 128, 128, 128)" in browser.text("#panel")
    browser.click("#summary .link", "undo")
    assert browser.picture()[100, 100].tolist() == [255, 128, 0]
    browser.back()
    assert browser.picture()[100, 100].tolist() == [128, 128, 128]


def test_the_main_path_in_chromium(browser, show, tinted, tmp_path):
    show(tinted)
    follow_the_main_path(browser, tmp_path)


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox")
def test_the_main_path_in_firefox(serve, tinted, tmp_path_factory):
    with closing(Firefox(tmp_path_factory.mktemp("profile"))) as browser:
        browser.open(serve(tinted).url)
        follow_the_main_path(browser, tmp_path_factory.mktemp("elsewhere"))


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.mark.skipif(not all(map(shutil.which, ["Xvfb", "xdotool"])), reason="needs Xvfb and xdotool")
def test_the_main_path_from_the_key_in_a_real_window(browser, tmp_path):
    cart, address = tint_cart(tmp_path / "cart"), tmp_path / "address"
    (cart / "main.py").write_text(
        TINT_CART + "        if machine.clock.frame == 2: print('running', flush=True)\n"
    )
    with running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stderr=subprocess.DEVNULL) as display:
        environment = os.environ | {
            "DISPLAY": f":{display.stdout.readline().strip()}",
            "SDL_VIDEODRIVER": "x11",
            "SDL_AUDIODRIVER": "dummy",
            "BROWSER": "sh -c 'echo $0 > opened && mv opened address' %s",
        }
        with running([sys.executable, "-m", "dreambox", "run", cart], env=environment, cwd=tmp_path) as game:
            assert game.stdout.readline() == "running\n"
            keys = ["xdotool", "mousemove", "600", "500", "key", "F9"]  # the window is in the middle
            subprocess.run(keys, env=environment, check=True, timeout=60)
            deadline = time.monotonic() + 120
            while not address.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            browser.open(address.read_text().strip())
            follow_the_main_path(browser, tmp_path)
    assert len(list(tmp_path.glob("dreambox-*.html"))) == 1


def test_a_culled_triangle_is_in_the_history_and_leads_to_its_vertices(console, browser, show):
    show(record(console, two_triangles))
    browser.click_pixel(10, 10)
    assert "draw 2, triangle 1 vertices 3, 4, 5\nculling\tfaces away" in browser.text("#panel")
    browser.click("#panel h2 .dim .link", "5")
    assert "pos\t-1\t1\t0.5\t1" in browser.text(".registers")


def test_what_does_not_exist_or_assemble_gets_an_error(browser, show, tinted):
    show(tinted)
    browser.press("ArrowLeft")
    browser.click("#panels button", "VU")
    for wrong in ("3", "20", "-1", "1.5", ""):
        browser.fill("#vertex", wrong)
        assert f'no vertex "{wrong}": they go from 0 to 2' in browser.text("#panel")
        assert "r0 =" not in browser.text("#panel") and "After line" not in browser.text("#panel")
    browser.fill("#vertex", "2")
    assert "r0 = 1 1 0 1" in browser.text("#panel")

    browser.click("#panel button", "Constants")
    browser.fill("#panel .constants input", "1 2")
    browser.press("Enter")
    assert "four numbers" in browser.text("[role=alert]")
    browser.click("#panel button", "Edit the program")
    browser.fill("#panel textarea", "mol r0")
    browser.press("Control+Enter")
    assert "vu/tint.vu:1:1: expected an instruction" in browser.text("[role=alert]")
    assert browser.evaluate("document.activeElement.value") == "mol r0" and "edit" not in browser.text(
        "#summary"
    )


def test_a_page_outlives_its_server(console, browser, serve):
    browser.open((server := serve(record(console, two_triangles))).url)
    server.close()
    browser.click_pixel(160, 170)
    assert "The inspector has stopped" in browser.text("#panel") and "draw 2 1 triangle" in browser.text(
        "#panel"
    )


def test_a_saved_page_stands_alone_and_reopens_with_full_answers(
    console, browser, show_saved, tmp_path, monkeypatch
):
    show_saved(record(console, two_triangles), [(110, 110)], name="it's a; frame.html", vertices=[(2, 0)])
    assert "0.25 LESS 1: passes, and is written" in browser.text("#panel")
    browser.press("ArrowLeft")
    browser.click("#panels button", "VU")
    assert "r2 = 0 0.7843 0 1" in browser.text("#panel")
    browser.click_pixel(160, 170)
    assert "draw 2 1 triangle, 0 passed the depth test" in browser.text("#panel")

    def visit(server):
        browser.open(server.url)
        browser.click_pixel(160, 170)
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(inspect.Server, "open_in_browser", visit)
    program, *arguments = shlex.split(browser.text(".command"))
    assert (
        program == "dreambox" and CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    )
    assert "0.5 LESS 0.25: fails" in browser.text("#panel")


def test_a_carts_text_stays_text(browser, show, tinted, tmp_path):
    markup = '</title></script><!--<script><img src=x onerror="alert(1)"> $script &amp; """\\ \N{SNOWMAN}'
    events = tinted.capture.events
    events[:] = [event._replace(stack=(Place(markup, markup, 1, markup),) * 2) for event in events]
    source = vu.assemble(f"// {markup}\n{TINT_PROGRAM}", f"{markup}\nraise KeyError # .vu")
    show(tinted._replace(title=markup, log=[markup], crash=markup, sources=(source,)))
    assert browser.text("h1") == browser.evaluate("document.title") == f"{markup}, frame 2"
    assert browser.text("#panel").count(markup) == 2
    browser.press("ArrowLeft")
    browser.click_pixel(100, 100)
    for panel in ("Pixel", "Draw", "State", "VU"):
        browser.click("#panels button", panel)
        assert markup in browser.text("#panel") and markup in browser.text("#calls")
        assert browser.evaluate("document.images.length") == 0
    browser.click("#panel button", "Test")
    run_test(browser.text("#test"), tmp_path)
