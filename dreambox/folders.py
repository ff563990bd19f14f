"""Where dreambox keeps things for the user."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Compiled code. It is safe to delete."""
    return Path(os.environ.get("DREAMBOX_CACHE") or platformdirs.user_cache_path("dreambox", appauthor=False))


def config_folder() -> Path:
    """Settings, and the list of trusted carts."""
    return Path(
        os.environ.get("DREAMBOX_CONFIG") or platformdirs.user_config_path("dreambox", appauthor=False)
    )
