"""`vu.run` on one vertex and on a million, and `dreambox inspect` on small and large frames."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from importlib import resources
from pathlib import Path

import numpy as np

from dreambox import vu
from dreambox.debug.calls import counted
from tools import scenes
from tools.bench import Options
from tools.scenes.carts import write_wasm

INSPECTED = {"lines": "", "sprites": " (10 s, 25 MB)", "budget": " (10 s, 25 MB)"}


def main(options: Options) -> None:
    program = vu.assemble(resources.files("dreambox.programs").joinpath("vu/transform.vu").read_text())
    rng = np.random.default_rng(options.seed)
    for count, calls, unit, scale, target in ((1, 1000, "µs", 1e6, 100), (1_000_000, 3, "ms", 1e3, 20)):
        inputs = {0: rng.random((count, 3), np.float32), 3: rng.random((count, 4), np.float32)}
        run = partial(vu.run, program, inputs, {0: np.eye(4)})
        run()
        seconds = statistics.median(timeit.repeat(run, number=calls, repeat=options.rounds)) / calls
        print(f"vu.run, {counted(count, 'vertex', 'vertices')}: {seconds * scale:.1f} {unit} ({target})")

    for name in options.scenes or INSPECTED:
        with tempfile.TemporaryDirectory() as folder:
            write_wasm(scenes.make(name, options.seed), Path(folder))
            page = Path(folder, "frame.html")
            command = [sys.executable, "-m", "dreambox", "inspect", folder, "--frame", "2", "-o", str(page)]
            inspect = partial(subprocess.run, command, check=True, capture_output=True)
            inspect()  # compiles what the cache lacks
            seconds = statistics.median(timeit.repeat(inspect, number=1, repeat=options.rounds))
            megabytes = page.stat().st_size / 1e6
            print(f"inspect {name}: {seconds:.2f} s, {megabytes:.1f} MB{INSPECTED.get(name, '')}")
