"""The C header and the C example, built as the manual says."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import wasmtime
from carts.cart_makers import require_c_compiler
from storage.discs import build_iso

from dreambox import Console, Outcome, vdp
from dreambox.audio.voices import Param
from dreambox.carts.wasm.runner import DECLARATIONS
from dreambox.input import Button
from dreambox.storage import Errno, Files

ROOT = Path(__file__).parents[3]
HEADER = (ROOT / "programs/include/dreambox.h").read_text()
MANUAL = (ROOT / "docs/webassembly.md").read_text()
FLAGS = re.search(r"python -m ziglang cc (.*?) programs/c/cube\.c", MANUAL.replace("\\\n", ""))[1].split()


@pytest.fixture
def build(tmp_path, monkeypatch):
    require_c_compiler()
    for name in ("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "zig"))

    def build(source):
        (tmp_path / "main.c").write_text(source)
        files = [tmp_path / "main.c", "-o", tmp_path / "main.wasm"]
        command = [sys.executable, "-m", "ziglang", "cc", *FLAGS, "-Wall", "-Wextra", "-Werror", *files]
        subprocess.run(command, cwd=ROOT, check=True)
        return tmp_path / "main.wasm"

    return build


def program(body, before=""):
    main = f"int db_main(int argc, char **argv) {{ (void)argc, (void)argv; {body} game_win(); }}"
    return f'#define DREAMBOX_RUNTIME\n#include "dreambox.h"\n{before}\n{main}'


def wins(path):
    with Console(path) as console:
        console.step()
        return console.outcome is Outcome.WIN


def test_the_example_plays_from_a_disc(build, tmp_path):
    files = {
        "main.wasm": build((ROOT / "programs/c/cube.c").read_text()).read_bytes(),
        "content/greeting.txt": (ROOT / "programs/c/content/greeting.txt").read_bytes(),
    }
    (tmp_path / "cube.iso").write_bytes(build_iso(files))
    with Console(tmp_path / "cube.iso", data_dir=tmp_path) as console:
        console.step()
        first = console.screen
        assert console.log_lines == [files["content/greeting.txt"].decode().strip()]
        assert (
            len(np.unique(first.reshape(-1, 3)[::7], axis=0)) == 7
        )  # the sky, and two shades on three faces
        console.press("right")
        console.step(10)
        assert not np.array_equal(console.screen, first)
        console.step(110)
        assert console.sound.any()
        console.step(240)
        assert console.outcome is Outcome.WIN
    assert Files(data_dir=tmp_path).read_bytes("/ma/cube-wins")[:4] == b"\1\0\0\0"


def test_the_header_agrees_with_the_console(build):
    enums = {
        "": [
            vdp.Compare,
            vdp.Equation,
            vdp.Factor,
            vdp.Winding,
            vdp.Topology,
            vdp.TextureFormat,
            vdp.Filter,
            vdp.Wrap,
            vdp.VertexFormat,
            Errno,
        ],
        "COMBINE_": [vdp.Combiner],
        "BUTTON_": [Button],
        "VOICE_": [[param for param in Param if param < Param.START]],
    }
    facts = [
        f"DB_{prefix}{each.name} == {each.value}"
        for prefix in enums
        for kind in enums[prefix]
        for each in kind
    ]
    sizes = {"DbPackedVertex": 32, "DbVertex": 64, "DbPad": 10, "DbDirEntry": 152, "DbMatrix": 64}
    facts += [f"sizeof({name}) == {size}" for name, size in sizes.items()]
    names = re.findall(r"^DB_IMPORT\(.*?, (\w+)\)", HEADER, re.MULTILINE)
    uses = "".join(f"used = (void *){name};" for name in names)
    path = build(
        program(uses, "void *volatile used;" + "".join(f'_Static_assert({fact}, "");' for fact in facts))
    )
    assert {each.name for each in wasmtime.Module.from_file(wasmtime.Engine(), path).imports} == set(
        DECLARATIONS
    )
    assert wins(path)


def test_the_headers_allocator_reuses_memory_and_never_overlaps(build):
    body = """
        static volatile uint8_t *blocks[64];
        static uint32_t sizes[64], seed = 1;
        for (int round = 0; round < 4000; round++) {
            seed = seed * 1664525 + 1013904223;
            uint32_t n = seed >> 26;
            for (uint32_t i = 0; i < sizes[n]; i++) DB_ASSERT(blocks[n][i] == n);
            free((void *)blocks[n]);
            blocks[n] = malloc(sizes[n] = (seed >> 8) % 20000);
            DB_ASSERT(blocks[n] && (uintptr_t)blocks[n] % 16 == 0);
            for (uint32_t i = 0; i < sizes[n]; i++) blocks[n][i] = (uint8_t)n;
        }
        blocks[0] = malloc(15 << 20);
        DB_ASSERT(!blocks[0]);
    """
    assert wins(build(program(body)))
