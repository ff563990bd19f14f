"""Small carts, and two ways to run the command line on them."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from dreambox.cli import main

DREAMBOX = [sys.executable, "-m", "dreambox"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, modes or links")

# The screen's red is the frame's number, and its green is the first eight buttons.
COUNTER = """
    for frame in range(1, 10**9):
        machine.vdp.clear_color((frame % 256, machine.pads[0].buttons & 255, 80))
        yield
"""


def write_cart(path, body):
    """`body` is that of `main(machine)`."""
    path.parent.mkdir(exist_ok=True)
    path.write_text("def main(machine):\n" + textwrap.indent(textwrap.dedent(body), "    "))
    return path


def invoke(*words):
    """In this process, which a cart that will not stop must not take down with it."""
    with patch("os._exit", side_effect=AssertionError("the cart did not stop")):
        return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@contextmanager
def started(*words, command=DREAMBOX, **options):
    """In another, with pipes, and with no sound."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"SDL_AUDIODRIVER": "dummy"}
    with subprocess.Popen([*command, *map(str, words)], env=environment, **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(stream, text):
    """The first line that has this text."""
    seen = []
    for line in stream:
        if text.encode() in line:
            return line.decode()
        seen.append(line)
    raise AssertionError(f"{text!r} never came: {b''.join(seen).decode()}")
