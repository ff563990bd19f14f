"""A C cart with line numbers, for the tests of what leads back to a cart's code."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from carts.cart_makers import require_c_compiler

SOURCE = """\
#define DREAMBOX_RUNTIME
#include "dreambox.h"
static int frames;
static volatile unsigned sink;
__attribute__((noinline)) static void think(void) {
    for (int i = 0; i < 2000000; i++) sink = sink * 3 + 1;
}
__attribute__((noinline)) static void draw_floor(int frame) {
    static float corners[24] = {-1, 1, 0, 1, 0, 0, 0, 0, -1, -1, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1};
    int doubled = 2 * frame;
    vdp_submitVU(2, corners, sizeof corners);
    if (doubled == 2 * 40) __builtin_trap();
}
static void tick(void) {
    think();
    draw_floor(++frames);
}
int db_main(int argc, char **argv) { vdp_setVsyncHandler(tick); return 0; }
"""


@cache
def _built(flags):
    require_c_compiler()
    with TemporaryDirectory() as folder:
        Path(folder, "game.c").write_text(SOURCE)
        include = Path(__file__).parents[2] / "programs/include"
        common = (
            "--target=wasm32-freestanding -fno-sanitize=undefined -nostdlib -Wl,--no-entry -Wl,--export-table"
        )
        command = [sys.executable, "-m", "ziglang", "cc", *f"{common} {flags}".split(), "-I", include]
        caches = dict.fromkeys(["ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"], str(Path(folder, "zig")))
        subprocess.run(
            [*command, "game.c", "-o", "main.wasm"], cwd=folder, env=os.environ | caches, check=True
        )
        return Path(folder, "main.wasm").read_bytes()


def c_cart(folder, flags="-O0 -g"):
    (folder / "main.wasm").write_bytes(_built(flags))
    return folder
