"""Builds the cart: python build.py. It needs dreambox, and `pip install ziglang` for the C compiler."""

import subprocess
import sys
from pathlib import Path

COMMANDS = [
    "dreambox vu asm light.vu -o light.bin",
    "ziglang cc --target=wasm32-freestanding -O2 -Wall -nostdlib -Wl,--no-entry -Wl,--export-table"
    " main.c -o main.wasm",
]

for command in COMMANDS:
    if status := subprocess.call([sys.executable, "-m", *command.split()], cwd=Path(__file__).parent):
        sys.exit(status)
