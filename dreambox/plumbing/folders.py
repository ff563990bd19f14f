"""Where dreambox keeps things for the user."""

import os
import re
from pathlib import Path

import platformdirs

# What the window's hotkeys save in the current folder, which is often a cart's.
CAPTURE_NAME = re.compile(r"dreambox-\d{8}-\d{6}")


def cache_folder() -> Path:
    """Compiled code. It is safe to delete."""
    return Path(os.environ.get("DREAMBOX_CACHE") or platformdirs.user_cache_path("dreambox", appauthor=False))


def config_folder() -> Path:
    """Settings, and the list of trusted carts."""
    return Path(
        os.environ.get("DREAMBOX_CONFIG") or platformdirs.user_config_path("dreambox", appauthor=False)
    )
