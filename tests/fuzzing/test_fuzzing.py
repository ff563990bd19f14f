"""A few rounds of each topic. `python -m tools.fuzz` is the long mode."""

import os
import re
import subprocess
import sys
from pathlib import Path

from fuzzing import topics, vdp_calls

ROUNDS = 50


def fuzz(*words):
    command = [sys.executable, "-m", "tools.fuzz", *words]
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    child = subprocess.run(
        command, cwd=Path(__file__).parents[2], env=generic, capture_output=True, text=True
    )
    assert child.returncode == 0, child.stdout + child.stderr
    return child.stdout


def test_hostile_input_gives_a_result_or_a_clear_error_and_the_same_on_a_generic_cpu(monkeypatch):
    report = fuzz("--rounds", str(ROUNDS))
    refused = re.findall(r"^(\S+): .* [1-9][\d,]* clear errors", report, re.MULTILINE)
    assert refused == list(topics.TOPICS)
    monkeypatch.setattr(vdp_calls, "THREADS", 1)
    for name in topics.CALLS:
        results, errors, digest = topics.run(name, range(ROUNDS))
        assert results > errors
        assert f"{errors:,} clear errors, digest {digest}" in report, name


def test_a_file_call_may_be_the_first_that_native_code_answers():
    """In this round it is, so the size of the cart's memory has yet to be measured."""
    assert "system: 1 rounds" in fuzz("system", "--seed", "1102", "--rounds", "1")
