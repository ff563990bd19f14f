"""Each scene against Mesa's llvmpipe, from WebAssembly and from a Python cart.

Mesa's frames are never read, so "as played", where each of ours is, gives it an advantage.
"""

import statistics

from tools import scenes
from tools.bench import Options
from tools.bench.timing import drawing, median_ratio, milliseconds, take_turns
from tools.scenes.carts import running, write_python, write_wasm
from tools.scenes.mesa import Mesa, describe


def race(name: str, options: Options) -> tuple[float, float]:
    """How many times Mesa's speed each kind of cart has."""
    scene = scenes.make(name, options.seed)
    with Mesa(scene) as mesa, running(scene, write_wasm) as wasm, running(scene, write_python) as python:
        theirs, from_wasm, played, from_python = take_turns(
            [mesa.draw, drawing(wasm), drawing(wasm, read=True), drawing(python)], options.rounds
        )
    ratios = median_ratio(theirs, from_wasm), median_ratio(theirs, from_python)
    print(
        f"{name:16} Mesa {milliseconds(theirs)}   WebAssembly {milliseconds(from_wasm)} {ratios[0]:5.2f}x"
        f"   as played {milliseconds(played)} {median_ratio(theirs, played):5.2f}x"
        f"   Python {milliseconds(from_python)} {ratios[1]:5.2f}x",
        flush=True,
    )
    return ratios


def main(options: Options) -> None:
    print(describe())
    ratios = {name: race(name, options) for name in options.scenes or scenes.TIMED}
    if workloads := [ratios[name] for name in scenes.WORKLOADS if name in ratios]:
        wasm, python = zip(*workloads, strict=True)
        mean = statistics.geometric_mean(wasm)
        print(f"workloads from WebAssembly, geometric mean: {mean:.2f}x (4x)")
        print(f"workloads from WebAssembly, worst: {min(wasm):.2f}x (4x)")
        print(f"workloads from Python, worst: {min(python):.2f}x (2.5x)")
    if stresses := [ratios[name][0] for name in scenes.STRESSES if name in ratios]:
        print(f"stress scenes from WebAssembly, worst: {min(stresses):.2f}x (4x)")
