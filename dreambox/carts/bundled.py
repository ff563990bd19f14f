"""The carts that come with dreambox."""

from importlib import resources
from pathlib import Path

FOLDER = Path(str(resources.files("dreambox.programs"))) / "carts"


def bundled_carts() -> dict[str, Path]:
    """Their folders, by name."""
    return {manifest.parent.name: manifest.parent for manifest in sorted(FOLDER.glob("*/cart.toml"))}
