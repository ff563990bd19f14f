import json
import os
import subprocess
import sys
from functools import cache

import pytest

from dreambox.jit import target
from tools import scenes
from tools.scenes.digests import digest

# Each costs a compilation, so the bounds checks share one with the baseline.
CHECKED_BASELINE = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "DREAMBOX_CHECKED": "1"}
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
needs_more_than_avx2 = pytest.mark.skipif(not target.has_feature("avx512f"), reason="AVX2 is the most here")

make = cache(scenes.make)


@cache
def on_one_thread(name):
    return digest(make(name), threads=1)


@pytest.mark.parametrize("name", scenes.NAMES)
def test_on_any_number_of_threads(name):
    assert digest(make(name), threads=2) == digest(make(name), threads=5) == on_one_thread(name)


@pytest.mark.parametrize(
    "build",
    [
        pytest.param(CHECKED_BASELINE, id="checked baseline"),
        pytest.param(AVX2, id="AVX2", marks=needs_more_than_avx2),
    ],
)
def test_with_other_machine_code(build, pytestconfig):
    command = [sys.executable, "-m", "tools.scenes.digests"]
    child = subprocess.run(
        command, cwd=pytestconfig.rootpath, env=os.environ | build, capture_output=True, text=True
    )
    assert child.returncode == 0, child.stderr
    assert json.loads(child.stdout) == {name: on_one_thread(name) for name in scenes.NAMES}
