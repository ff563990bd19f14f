import ctypes
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from jit import sample_kernels as sample

from dreambox.jit import cache, span_of


def test_structs_are_shared_with_python():
    shape = sample.Shape(weights=span_of(np.array([100, -3, 10], "i2")))
    shape.points[2].x = 1.5
    assert sample.rework(shape, 2) == 105.5
    assert (shape.chosen.x, shape.chosen.tag, shape.count.value) == (1.5, 300 % 256, 2)


def test_spans_slice_copy_and_fill():
    data = np.array([1, 2, 3, 4], "i4")
    sample.shift_words(data)
    assert data.tolist() == [0x07070707, 1, 2, 4]


def test_a_kernel_calls_c():
    function = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(lambda a, b: a * b)
    assert sample.call_back(ctypes.cast(function, ctypes.c_void_p).value) == 21


def test_gather_transposes_unaligned_items():
    rng = np.random.default_rng(1)
    data, indices = rng.integers(0, 256, 200, "u1"), rng.integers(0, 184, 16, "i4")
    words, halves = np.zeros((7, 16), "i4"), np.zeros((4, 16), "i2")
    sample.gather_all(data, indices, words, halves)
    pieces = data[indices[:, None] + np.arange(16)]
    assert (words == pieces.view("i4").T[[0, 1, 2, 3, 0, 1, 0]]).all()
    assert (halves == pieces.view("i2").T[:4]).all()


def test_lanes_clamp_saturate_and_round():
    values, out = np.resize(np.array([np.nan, 3, 1.5, 1e9], "f4"), 16), np.zeros(16, "i2")
    sample.scale(values, out)
    assert out[:4].tolist() == [-16384, 0, 2, 16384]


def read_item(index, **environment):
    code = f"from jit.sample_kernels import item; print(item(bytes(range(8)), {index}))"
    environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


def test_checked_mode_stops_an_access_out_of_bounds():
    assert read_item(1, DREAMBOX_CHECKED="1").stdout == f"{0x07060504}\n"
    for index in (2, -1):
        miss = read_item(index, DREAMBOX_CHECKED="1")
        assert miss.returncode not in (0, 1) and not miss.stdout


def test_the_cache_is_reused_and_survives_damage(tmp_path):
    def compiles():
        result = read_item(0, DREAMBOX_CACHE=str(tmp_path))
        assert result.stdout == f"{0x03020100}\n"
        return "compiling" in result.stderr

    assert compiles() and not compiles()
    (file,) = (tmp_path / "kernels").iterdir()
    file.write_bytes(file.read_bytes()[:-50] + bytes(50))
    assert compiles()


def test_first_runs_work_side_by_side_and_with_nowhere_to_cache(tmp_path):
    (tmp_path / "file").touch()
    folders = tmp_path, tmp_path, tmp_path / "file"
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda folder: read_item(0, DREAMBOX_CACHE=str(folder)), folders)
        assert [result.stdout for result in results] == [f"{0x03020100}\n"] * 3
    assert len(list((tmp_path / "kernels").iterdir())) == 1
    assert "compiling" not in read_item(0, DREAMBOX_CACHE=str(tmp_path)).stderr


def test_an_interrupted_first_run_compiles_no_more(monkeypatch):
    begun = []

    def interrupted(module):
        begun.append(module)
        time.sleep(0.1)
        raise KeyboardInterrupt

    monkeypatch.setattr(cache, "_cached", lambda module: None)
    monkeypatch.setattr(cache, "_compile", interrupted)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    with pytest.raises(KeyboardInterrupt):
        cache.load(*"abcdefghij")
    assert len(begun) < 10
