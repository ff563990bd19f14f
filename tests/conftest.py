import os
from pathlib import Path

import pytest

for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)
# Compiled code is kept from one run of the tests to the next, but not among the user's.
os.environ.setdefault("DREAMBOX_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "compiled"))


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, trust list or memory cards."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DREAMBOX_CONFIG", str(home / "config"))
    monkeypatch.setenv("DREAMBOX_DATA", str(home / "data"))
