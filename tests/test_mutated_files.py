import tracemalloc

import pytest
from file_mutants import TARGETS, outcomes


@pytest.mark.parametrize("name", TARGETS)
def test_a_mutant_gives_a_result_or_a_clear_error(name, tmp_path):
    tracemalloc.start()
    try:
        seen = set(outcomes(name, tmp_path, range(150)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert seen == {"result", "error"}
    assert peak < 1 << 30
