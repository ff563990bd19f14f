"""The cost of a draw and of a copy, loading a character, and a whole level with a crowd.

The models are made to the measure of real ones: KayKit's knight and dungeon, and Khronos's fox. To time
those themselves, set DREAMBOX_MODELS to a folder with knight.glb, fox.glb, floor.glb and wall.glb.
"""

import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from dreambox import Console, sdk
from dreambox.vdp import Topology
from tools.bench.sdk import milliseconds_a_frame
from tools.gltf_maker import Gltf, creature

CALLS, COPIES, FOXES = 200, 1000, 50


def kit_piece(mesh: sdk.Mesh) -> bytes:
    file, vertices = Gltf(), mesh.triangles().vertices
    palette = file.texture(np.indices((1024, 1024, 3)).sum(axis=0) // 128 * 12 + 60)
    attributes = {
        "POSITION": vertices["position"],
        "NORMAL": vertices["normal"],
        "TEXCOORD_0": vertices["uv"] / 8,
    }
    file.add(
        "nodes",
        mesh=file.mesh(attributes, {"pbrMetallicRoughness": {"baseColorTexture": {"index": palette}}}),
    )
    return file.binary()


def model_files() -> dict[str, bytes]:
    if folder := os.environ.get("DREAMBOX_MODELS"):
        return {name: Path(folder, f"{name}.glb").read_bytes() for name in ("knight", "fox", "floor", "wall")}
    slab = sdk.sphere(2.4, 22).transformed(sdk.transform((0, 2, 0), scale=(1, 1, 0.2)))
    return {
        "knight": creature(6952, 41, [f"Move {number}" for number in range(76)], 1024, keys=30).binary(),
        "fox": creature(576, 24, ["Survey", "Walk", "Run"], 1024, keys=30).binary(),
        "floor": kit_piece(sdk.plane(4, divisions=10)),
        "wall": kit_piece(slab),
    }


def microseconds(console: Console, call: Callable[[], object], count: int) -> float:
    """What a call costs the cart's thread. The drawing is done between the timings."""
    times = []
    for _ in range(60):
        start = time.perf_counter()
        for _ in range(count):
            call()
        times.append(time.perf_counter() - start)
        console.step()
        console.machine.vdp.finish()
    return statistics.median(times) / count * 1e6


def calls(console: Console) -> None:
    scene, vdp = sdk.Scene(console.machine), console.machine.vdp
    cube, wood, place = sdk.box(0.1), sdk.Image(console.machine, np.ones((8, 8))), sdk.transform((1, 0, 0))
    vertices = sdk.box(0.1).vertices
    plain = microseconds(console, lambda: scene.draw(cube, place), CALLS)
    bare = microseconds(console, lambda: vdp.submit_vu(Topology.TRIANGLE_STRIP, vertices), CALLS)
    dressed = microseconds(console, lambda: scene.draw(cube, place, texture=wood, color=(255, 90, 0)), CALLS)
    print(f"submit_vu of a cube: {bare:.2f} us")
    print(f"scene.draw: {plain:.2f} us, {plain / bare:.1f} times that (at most 4)")
    print(f"with a texture and a tint: {dressed:.2f} us, {dressed / bare:.1f} times (at most 4)")
    places = [sdk.transform(at) for at in np.random.default_rng(1).uniform(-2, 2, (COPIES, 3))]
    for name, many in ("a list", places), ("an array", np.array(places)):
        cost = microseconds(console, lambda many=many: scene.draw_many(cube, many), 1)  # type: ignore[misc]
        print(f"draw_many of {name}, all on screen: {cost / COPIES:.2f} us a copy (under 0.5)")


def level(console: Console) -> None:
    machine, assets = console.machine, sdk.Assets(console.machine)
    scene = sdk.Scene(machine, sdk.Camera((2, 7, 14)), fog=sdk.Fog((10, 10, 25), 25, 60))
    start = time.perf_counter()
    knight = assets.model("knight.glb")
    print(f"loading the knight: {time.perf_counter() - start:.2f} s (under 0.3)")
    fox, floor, wall = (assets.model(f"{name}.glb") for name in ("fox", "floor", "wall"))
    fox = fox.transformed(sdk.transform(scale=2 / max(fox.bounds[1] - fox.bounds[0])))
    floors = [sdk.transform((4 * x - 22, 0, 4 * z - 22)) for x in range(12) for z in range(12)]
    sides = [sdk.transform(yaw=side * math.pi / 2) for side in range(4)]
    walls = [sdk.compose(side, sdk.transform((4 * x - 26, 0, -24))) for side in sides for x in range(14)]
    solid = sdk.Solid(floor, floors)
    solid.add(wall, walls)
    spots = [
        ((3 + n / 4) * math.sin(n * 2.4), 0.2, (3 + n / 4) * math.cos(n * 2.4) - 2) for n in range(FOXES)
    ]
    crowd = [sdk.Character(solid, spot) for spot in [(0, 0.2, 4), *spots]]
    moves = [sdk.Animator(machine, knight, next(iter(knight.animations)))]
    moves += [sdk.Animator(machine, fox) for _ in spots]
    for number, each in enumerate(moves[1:]):
        each.play(list(fox.animations)[number % 3], speed=1 + number / 100)

    def draw() -> None:
        scene.clear()
        scene.draw_many(floor, floors)
        scene.draw_many(wall, walls)
        for number, (body, each) in enumerate(zip(crowd, moves, strict=True)):
            yaw = number + machine.clock.seconds
            body.move((math.sin(yaw), 0, math.cos(yaw)))
            scene.draw(fox if number else knight, sdk.transform(body.position, yaw=yaw), pose=each.pose)
        scene.shadows(solid, [body.position for body in crowd], radius=0.7)
        scene.bloom()

    milliseconds_a_frame(console, draw, 20)
    cost, triangles = milliseconds_a_frame(console, draw), machine.vdp.stats.triangles
    print(f"200 pieces, the knight and {FOXES} foxes, collision, shadows, bloom: {cost:.2f} ms (under 8)")
    print(f"  of which {triangles:,} triangles are on screen")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.py").write_text("def main(machine):\n    while True:\n        yield\n")
        for name, data in model_files().items():
            Path(folder, f"{name}.glb").write_bytes(data)
        with Console(folder) as console:
            calls(console)
            level(console)


if __name__ == "__main__":
    main()
