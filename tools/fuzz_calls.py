"""Wild VDP and audio calls from real WebAssembly modules, with every kernel access bounds-checked.

    python tools/fuzz_calls.py [ROUNDS [FIRST_SEED [THREADS]]]

A round is 400 calls. It prints a digest of the results, which no CPU or thread count may change.
"""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path


def main(rounds: int = 2500, first_seed: int = 0, threads: int | None = None) -> None:
    os.environ["DREAMBOX_CHECKED"] = "1"
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    with tempfile.TemporaryDirectory() as folder:
        print(
            import_module("vdp.wild_calls").run(range(first_seed, first_seed + rounds), Path(folder), threads)
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
