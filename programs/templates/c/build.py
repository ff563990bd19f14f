"""Builds main.wasm, and game.iso for dreambox and the original console: python build.py

It needs dreambox, and `pip install ziglang` for the C compiler. With --launcher, the game takes a launcher's
difficulty and exits with a win or a loss, but the original cannot run it.
"""

import subprocess
import sys
from pathlib import Path

MEMORY = 16 << 20  # all of it from the start, since the original never makes a memory grow
LAUNCHER = "-DLAUNCHER" if "--launcher" in sys.argv else ""
COMMANDS = [
    "dreambox vu asm light.vu -o light.bin",
    "ziglang cc --target=wasm32-freestanding -O2 -Wall -nostdlib -Wl,--no-entry -Wl,--export-table"
    f" -Wl,--initial-memory={MEMORY} -Wl,--max-memory={MEMORY} {LAUNCHER} main.c -o main.wasm",
    "dreambox pack . -o game.iso",
]

# dreambox replaces a file in a cart only if it knows it for its own, which it does not once the folder moves.
Path(__file__).with_name("light.bin").unlink(missing_ok=True)
for command in COMMANDS:
    if status := subprocess.call([sys.executable, "-m", *command.split()], cwd=Path(__file__).parent):
        sys.exit(status)
