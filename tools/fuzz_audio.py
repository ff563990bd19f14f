"""Wild audio calls and mutated SoundFont, MIDI and WAV files, with every kernel access bounds-checked.

    python tools/fuzz_audio.py [ROUNDS [FIRST_SEED]]

A round is 100 calls and one file of each format. It prints a digest of the sound, which no CPU may change.
"""

import os
import sys
from importlib import import_module
from pathlib import Path


def main(rounds: int = 10_000, first_seed: int = 0) -> None:
    os.environ["DREAMBOX_CHECKED"] = "1"
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    print(import_module("audio.mischief").run(range(first_seed, first_seed + rounds)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
