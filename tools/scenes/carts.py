"""A scene as a cart of either kind, running on a console."""

import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dreambox.console import Console
from tools.scenes import player, wasm
from tools.scenes.calls import Scene


def write_wasm(scene: Scene, folder: Path) -> None:
    (folder / "main.wasm").write_bytes(wasm.build(scene))


def write_python(scene: Scene, folder: Path) -> None:
    shutil.copyfile(player.__file__, folder / "main.py")
    plain_lists = list(scene.setup), [list(frame) for frame in scene.frames]
    (folder / player.SCENE_FILE).write_bytes(pickle.dumps(plain_lists))


@contextmanager
def running(
    scene: Scene,
    write: Callable[[Scene, Path], None] = write_wasm,
    threads: int | None = None,
    scale: int = 1,
) -> Iterator[Console]:
    """A console that has run each of the scene's frames once."""
    with tempfile.TemporaryDirectory() as folder:
        write(scene, Path(folder))
        with Console(folder, threads=threads, scale=scale) as console:
            console.step(len(scene.frames))
            yield console
