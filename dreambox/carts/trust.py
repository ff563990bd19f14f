"""Who may run. A Python cart has the user's rights, so one that came in a file needs the user's word.

Whoever sends a cart chooses its name, its mode and its first line, so none of those counts as that word.
"""

import contextlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from dreambox.carts.cart import Cart, Kind, is_named_like_data
from dreambox.carts.errors import UntrustedCart
from dreambox.plumbing.folders import config_folder
from dreambox.plumbing.terminal import one_line

Trust = bool | Callable[[Cart], bool]
RISK = "is a Python program: it can do anything that you can, such as read or delete your files"


def _record(cart: Cart) -> Path:
    # A file each, so that two consoles need no lock.
    return config_folder() / "trusted" / cart.content_hash


def is_trusted(cart: Cart) -> bool:
    """Whether it runs with no question."""
    if not cart.is_python or (cart.kind in (Kind.FOLDER, Kind.PROGRAM) and not is_named_like_data(cart.path)):
        return True
    return os.path.exists(_record(cart))  # noqa: PTH110 (Path.exists raises for a folder that it may not read)


def remember(cart: Cart) -> None:
    record = _record(cart)
    with contextlib.suppress(OSError):  # with a read-only home, the question comes again
        record.parent.mkdir(parents=True, exist_ok=True)
        record.touch()


def require(cart: Cart, trust: Trust) -> None:
    """Return if the cart may run. `trust` is the user's answer, or a function that gets it."""
    if is_trusted(cart):
        return
    if trust is True and "--trust" in sys.argv and os.path.lexists("--trust"):
        raise UntrustedCart(
            f"{one_line(cart.path)} {RISK}. This folder has a file named --trust, which a * in the command "
            "may have turned into that option. Delete the file first."
        )
    if not (trust(cart) if callable(trust) else trust):
        path = f"./{cart.path}" if str(cart.path).startswith("-") else str(cart.path)
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        raise UntrustedCart(
            f"{one_line(cart.path)} {RISK}. If you trust its maker, run:\n"
            f"    {one_line(join(['dreambox', 'run', path, '--trust']))}\n"
            "or pass trust=True to Console. `dreambox unpack` lets you read it first."
        )
    remember(cart)


def ask(cart: Cart) -> bool:
    """Put the question at the terminal. Without one, the answer is no."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return False
    print(f"{one_line(cart.path)} {RISK}.\nTrust it and run it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
