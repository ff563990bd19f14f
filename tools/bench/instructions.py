"""The length of the hot kernels in instructions, compiled for NEON and for AVX2. No ARM machine is needed.

A count is of a whole stage, with the loops for all its settings. A NEON register is half as wide, so where
the work is all in lanes it takes twice the instructions.
"""

import os
import re
import subprocess
import sys
from collections import Counter

MODULES = ("dreambox.vdp.geometry.chunks", "dreambox.vdp.pixels.tiles")
STAGES = (
    *("run_batch", "set_up", "rasterize_found", "cover_regions", "cover_rectangle", "shade"),
    *("find_levels", "sample", "sample_upright", "run_stage", "finish_slots"),
)
AVX2 = ("x86_64-unknown-linux-gnu", "haswell", "+avx2,+bmi,+bmi2,+lzcnt,+popcnt")
NEON = ("aarch64-unknown-linux-gnu", "cortex-a72", "")
VARIABLES = ("DREAMBOX_TRIPLE", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES")


def count_instructions(machine: tuple[str, str, str]) -> Counter[str]:
    counts, environment = Counter[str](), os.environ | dict(zip(VARIABLES, machine, strict=True))
    for module in MODULES:
        command = [sys.executable, "-m", "dreambox.jit.backend", module, "--assembly"]
        text = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        for symbol, body in re.findall(r"^(_ZN\w+):.*?\n(.*?)^\.Lfunc_end", text, re.MULTILINE | re.DOTALL):
            for stage in STAGES:
                if f"{len(stage)}{stage}B" in symbol:  # as numba mangles a name
                    counts[stage] += len(re.findall(r"^\t[a-z]", body, re.MULTILINE))
    return counts


def main() -> None:
    avx2, neon = count_instructions(AVX2), count_instructions(NEON)
    print(f"{'':16}  AVX2   NEON")
    for stage in STAGES:
        print(f"{stage:16}{avx2[stage]:6} {neon[stage]:6}  {neon[stage] / avx2[stage]:.2f}x")
    print(f"{'in all':16}{avx2.total():6} {neon.total():6}  {neon.total() / avx2.total():.2f}x (1x)")
