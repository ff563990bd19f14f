"""The first run, which compiles the kernels into an empty cache, and the first frame after that."""

import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from dreambox.errors import DreamboxError
from tools import scenes
from tools.bench import Options
from tools.bench.installs import Install, installs
from tools.scenes.carts import write_wasm


def first_frame_seconds(install: Install, cart: str) -> float:
    start = time.perf_counter()
    with install.start("-m", "dreambox", "run", cart, "--headless", "--frames", "1") as process:
        if process.wait():
            raise DreamboxError(f"{install.python} could not run {cart}")
    return time.perf_counter() - start


def report(what: str, cart: str, sides: list[Install], rounds: int) -> None:
    table = [[first_frame_seconds(side, cart) for side in sides] for _ in range(rounds)]
    ours, *others = map(statistics.median, zip(*table, strict=True))
    print(f"{what}: {ours:.3f} s", *(f"  the other {theirs:.3f} s" for theirs in others), flush=True)


def main(options: Options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_wasm(scenes.make("clipping"), Path(folder))
        for name, cart in (("a WebAssembly cart", folder), ("the bundled game", "demo")):
            with ExitStack() as stack:
                sides = [stack.enter_context(side.with_empty_cache()) for side in installs(options.against)]
                report(f"{name}, first run", cart, sides, 1)
                report(f"{name}, warm", cart, sides, options.rounds)
