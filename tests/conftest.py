import os

import pytest

for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, trust list or memory cards. Compiled code is shared."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DREAMBOX_CONFIG", str(home / "config"))
    monkeypatch.setenv("DREAMBOX_DATA", str(home / "data"))
