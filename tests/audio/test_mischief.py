import os
import subprocess
import sys

from audio import mischief

from tools import fuzz_audio

ROUNDS = 100


def test_wild_input_stays_in_bounds_and_sounds_the_same_on_a_generic_cpu():
    checked = subprocess.run(
        [sys.executable, fuzz_audio.__file__, str(ROUNDS)],
        env=os.environ | {"NUMBA_CPU_NAME": "generic"},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stderr
    assert checked.stdout.strip() == mischief.run(range(ROUNDS))
