"""Mutated discs, archives, cards and images. Each must give a result or a clear error.

    python tools/fuzz_files.py [MUTANTS [FIRST_SEED]]

Run it under a memory cap, such as `ulimit -v 1000000`.
"""

import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path


def main(count: int = 10_000, first_seed: int = 0) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    mutants = import_module("file_mutants")
    for name in mutants.TARGETS:
        outcomes: Counter[str] = Counter()
        slowest, started = 0.0, time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            for outcome in mutants.outcomes(name, Path(folder), range(first_seed, first_seed + count)):
                outcomes[outcome] += 1
                slowest, started = max(slowest, time.process_time() - started), time.process_time()
        print(f"{name}: {outcomes['result']} results, {outcomes['error']} errors, slowest {slowest:.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
