import os
import subprocess
import sys

from vdp import wild_calls

from tools import fuzz_calls

ROUNDS = 30


def test_wild_calls_stay_in_bounds_and_give_the_same_on_a_generic_cpu(tmp_path):
    command = [sys.executable, fuzz_calls.__file__, str(ROUNDS), "0", "5"]
    checked = subprocess.run(
        command, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stderr
    assert checked.stdout.strip() == wild_calls.run(range(ROUNDS), tmp_path, threads=1)
