"""The command line of a program that `dreambox export` made. It is no verb."""

import io
import multiprocessing
import os
import runpy
import sys
import traceback
from contextlib import suppress

from dreambox import cli
from dreambox.plumbing import exported
from dreambox.plumbing.children import MODULE_FLAG
from dreambox.plumbing.folders import config_folder
from dreambox.quilt.arguments import LAUNCH_FLAG

REPORT = "crash.txt"
_NOBODY_WATCHES = (LAUNCH_FLAG, "--headless", "--frames")  # a box would keep a launcher or a script waiting
_SHOWN_LINES = 12


class _Nowhere(io.FileIO):
    def isatty(self) -> bool:
        """Windows says that its null device is one."""
        return False


def main() -> None:
    """A game takes the options of `dreambox run`. The emulator takes what `dreambox` does."""
    multiprocessing.freeze_support()
    _restore_environment()
    words, game = sys.argv[1:], exported.game()
    if words[:1] == [MODULE_FLAG]:
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__")
        return
    if sys.stderr is None:  # Windows, with no terminal
        os.dup2(os.open(os.devnull, os.O_RDWR), 2)
        sys.stderr = io.TextIOWrapper(_Nowhere(2, "w", closefd=False), "utf-8")
    if game:
        words = ["run", str(exported.contents() / exported.GAME / game.cart), "--trust", *words]
    try:
        cli.main(words or ["run"])
    except SystemExit as exit:
        if isinstance(exit.__cause__, Exception):
            show_failure(cli.explain(exit.__cause__))
        raise
    except Exception:
        traceback.print_exc()
        show_failure(traceback.format_exc())
        sys.exit(cli.FAILED)


def _restore_environment() -> None:
    """PyInstaller points it at our libraries, which would break a browser or another game that we start."""
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    else:
        os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so a child of our own sets it up afresh


def show_failure(text: str) -> None:
    """In a box, for a player with no terminal. A cart's own crash has been shown in its window already."""
    is_another_verb = not cli.VERBS.keys().isdisjoint(set(sys.argv[1:2]) - {"run"})
    if sys.stderr.isatty() or is_another_verb or any(word.startswith(_NOBODY_WATCHES) for word in sys.argv):
        return
    lines = text.strip().splitlines()[-_SHOWN_LINES:]
    with suppress(OSError):
        config_folder().mkdir(parents=True, exist_ok=True)
        (config_folder() / REPORT).write_text(text, "utf-8", "replace")
        lines += ["", f"This is also in {config_folder() / REPORT}"]
    from dreambox.frontends.sdl import show_error

    show_error(f"{exported.title()} has stopped", "\n".join(lines))
