import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from jit import sample_kernels as sample

from dreambox.jit import cache, span_of
from dreambox.plumbing.children import run_module


def test_structs_are_shared_with_python():
    shape = sample.Shape(weights=span_of(np.array([100, -3, 10], "i2")))
    shape.points[2].x = 1.5
    assert sample.rework(shape, 2) == 105.5
    assert (shape.chosen.x, shape.chosen.tag, shape.count.value) == (1.5, 300 % 256, 2)


def test_spans_slice_copy_and_fill():
    data = np.array([1, 2, 3, 4], "i4")
    sample.shift_words(data)
    assert data.tolist() == [0x07070707, 1, 2, 4]


def test_a_copy_of_any_length_reaches_the_c_library():
    target = np.zeros(1000, "u1")
    sample.copy_bytes(target, b"\1" * 999)
    assert target.sum() == 999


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


@pytest.mark.parametrize("bits", [0x7FC00000, 0xFFC00000, 0x7F800001, 0xFFA00001], ids=hex)
def test_minimum_and_maximum_give_their_second_for_any_nan(bits):
    values = np.full(32, bits, "u4").view("f4")
    sample.bound(values)
    assert values.tolist() == [2] * 16 + [3] * 16


def read_item(index, **environment):
    code = f"from jit.sample_kernels import item; print(item(bytes(range(8)), {index}))"
    environment = os.environ | environment | {"PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


def test_checked_mode_stops_an_access_out_of_bounds():
    hit = read_item(1, DREAMBOX_CHECKED="1")
    assert hit.stdout == f"{0x07060504}\n", hit
    for index in (2, -1):
        miss = read_item(index, DREAMBOX_CHECKED="1")
        assert not miss.stdout
        if sys.platform == "win32":  # ctypes turns the illegal instruction into an exception
            assert "0xc000001d" in miss.stderr
        else:
            assert miss.returncode < 0


def compiled_for(triple, monkeypatch, *options):
    monkeypatch.setenv("DREAMBOX_TRIPLE", triple)
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "")
    return run_module("dreambox.jit.backend", sample.__name__, *options).stdout


def test_apple_silicon_reaches_the_c_library_at_any_distance(monkeypatch):
    listing = compiled_for("arm64-apple-darwin23.0.0", monkeypatch, "--assembly")
    assert b"_memmove@GOTPAGE" in listing and b"bl\t_memmove" not in listing


def test_windows_gets_a_format_that_llvm_can_load(monkeypatch):
    compiled = cache.Compiled.from_bytes(compiled_for("x86_64-pc-windows-msvc", monkeypatch))
    assert compiled.object_file.startswith(b"\x7fELF")


def test_bytes_are_picked_and_pairs_transposed_within_each_half():
    rng = np.random.default_rng(2)
    data, order = rng.integers(1, 256, 36, "u1"), rng.choice([*range(16), 128, 128], (2, 16)).astype("u1")
    out = np.arange(40, dtype="i4").reshape(5, 2, 4)
    before = out.copy()
    sample.pick_and_transpose(data, order, out)
    assert (out[0].view("u1") == np.where(order < 16, data[order % 16 + [[3], [20]]], 0)).all()
    assert (out[1:] == before[1:].transpose(2, 1, 0)).all()
