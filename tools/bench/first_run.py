"""The first run, which compiles the kernels into an empty cache."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tools import scenes
from tools.scenes.carts import write_wasm

FIRST_FRAME = "import sys; from dreambox.console import Console; c = Console(sys.argv[1]); c.step(); c.screen"


def main() -> None:
    with tempfile.TemporaryDirectory() as cart, tempfile.TemporaryDirectory() as cache:
        write_wasm(scenes.make("clipping"), Path(cart))  # WebAssembly needs more kernels than Python does
        for state, target in (("an empty", 15), ("a warm", 0.8)):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", FIRST_FRAME, cart],
                env=os.environ | {"DREAMBOX_CACHE": cache},
                check=True,
            )
            print(
                f"first frame with {state} cache: {time.perf_counter() - start:.2f} s ({target})", flush=True
            )
