import pytest

from dreambox import sdk


@pytest.fixture
def disc(tmp_path, boot):
    """`disc({name: bytes})` gives a console with those files, whose cart does nothing, and its assets."""

    def disc(files):
        folder = tmp_path / f"cart{len(list(tmp_path.iterdir()))}"
        for name, data in {"main.py": b"def main(machine):\n    while True: yield", **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        console = boot(folder)
        return console, sdk.Assets(console.machine)

    return disc
