"""Exporting Sun Skimmer with an empty cache, and the result's size, start and speed."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tools.bench import Options
from tools.check_export import DREAMBOX, zipped

FRAMES = 1200


def main(options: Options) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = os.environ | {
            f"DREAMBOX_{each}": str(folder / each) for each in ("CACHE", "CONFIG", "DATA")
        }

        def seconds(*words: object) -> float:
            start = time.perf_counter()
            subprocess.run(list(map(str, words)), env=environment, check=True, capture_output=True)
            return time.perf_counter() - start

        print(
            f"export: {seconds(*DREAMBOX, 'export', 'demo', '-o', folder / 'game'):.0f} s (120)", flush=True
        )
        print(f"zipped: {zipped(folder / 'game').stat().st_size / 1e6:.1f} MB (60)")
        (program,) = (folder / "game").glob("Sun Skimmer*")
        first = seconds(program, "--headless", "--frames", 1, "--screenshot", folder / "first.png")
        print(f"first start, to a frame in a file: {first:.2f} s (1.5)", flush=True)

        contenders: dict[str, list[object]] = {"exported": [program], "installed": [*DREAMBOX, "run", "demo"]}
        seconds(*contenders["installed"], "--headless", "--frames", 1)  # it compiles
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(options.rounds):
            for name, words in contenders.items():
                long, short = (seconds(*words, "--headless", "--frames", count) for count in (FRAMES + 1, 1))
                times[name].append((long - short) / FRAMES)
        for name, each in times.items():
            print(f"a frame, {name}: {statistics.median(each) * 1e3:.2f} ms")
