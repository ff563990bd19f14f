from contextlib import ExitStack, closing

import pytest
from debug.page.browsers import CHROMIUM, Chromium

from dreambox.debug.history import pixel_histories
from dreambox.debug.page import Page
from dreambox.debug.page.server import Server


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs Chromium, and sh")
    with closing(Chromium(tmp_path_factory.mktemp("profile"))) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.resize(1280, 720)
    return chromium


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda frame, **options: stack.enter_context(closing(Server(Page(frame, {}, **options))))


@pytest.fixture
def show(browser, serve):
    return lambda frame, **options: browser.open(serve(frame, **options).url)


@pytest.fixture
def show_saved(browser, tmp_path):
    def show_saved(frame, pixels=(), name="frame.html", **options):
        Page(frame, pixel_histories(frame.capture, pixels), **options).write(tmp_path / name)
        browser.open(tmp_path / name)

    return show_saved
