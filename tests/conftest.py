import os
import signal
import sys
from pathlib import Path

import pytest

for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)
# Compiled code is kept from one run of the tests to the next, but not among the user's.
os.environ.setdefault("DREAMBOX_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "compiled"))


def pytest_configure(config):
    config.addinivalue_line("markers", "posix_only(reason): skipped on Windows, for this reason")
    hear_signals()


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Or each worker would compile the same kernels, at the same time."""
    from dreambox import jit
    from dreambox.console import kernel_entries

    jit.prepare(*kernel_entries(is_python=True, uses_sdk=True), *kernel_entries(is_python=False))


def hear_signals():
    """A background job starts with Ctrl-C ignored, nohup ignores a hang-up, and children inherit both."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform != "win32":
        others = {signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM, signal.SIGTSTP}
        for number in others:
            if signal.getsignal(number) == signal.SIG_IGN:
                signal.signal(number, lambda *_: None)  # as harmless here, but not inherited
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT, *others})


def pytest_runtest_setup(item):
    for mark in item.iter_markers("posix_only"):
        (reason,) = mark.args
        if sys.platform == "win32":
            pytest.skip(reason)


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, trust list or memory cards."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DREAMBOX_CONFIG", str(home / "config"))
    monkeypatch.setenv("DREAMBOX_DATA", str(home / "data"))
