import ast
import inspect
import json
import os
import subprocess
import sys

import pytest

from dreambox.jit import target
from tools import scenes
from tools.scenes.digests import EXPECTED, digest_of

# Each costs a compilation, so the bounds checks share one with the baseline.
CHECKED_BASELINE = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "DREAMBOX_CHECKED": "1"}
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
needs_more_than_avx2 = pytest.mark.skipif(not target.has_feature("avx512f"), reason="AVX2 is the most here")


@pytest.mark.parametrize("key", dict.fromkeys([*scenes.NAMES, *EXPECTED]))
def test_on_any_number_of_threads(key):
    assert digest_of(key, threads=1) == digest_of(key, threads=5) == EXPECTED[key]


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
    assert json.loads(child.stdout) == EXPECTED


@pytest.mark.parametrize(
    "module", [scenes.cases, scenes.games, scenes.shapes, scenes.stress, scenes.workloads]
)
def test_the_scenes_use_neither_libm_nor_blas(module):
    nodes = list(ast.walk(ast.parse(inspect.getsource(module))))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert not attributes & {"sin", "cos", "tan", "exp", "log", "hypot", "power", "normal", "dot", "linalg"}
    assert not any(isinstance(node, ast.MatMult) for node in nodes)
