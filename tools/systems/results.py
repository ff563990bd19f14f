"""Prints a digest of each thing that must come out the same on every system.

python -m tools.systems.results [--short] [the start of a name]...
"""

import hashlib
import itertools
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import wasmtime

from dreambox import Console, looks, sdk, vu
from dreambox.carts.bundled import bundled_carts
from dreambox.formats.sounds import Decoder
from dreambox.looks.television import Television
from dreambox.sdk.models.loading import load_model
from dreambox.vdp import HEIGHT, WIDTH
from tools import scenes
from tools.gltf_maker import creature
from tools.scenes import digests

CHECKOUT = Path(__file__).parents[2]
PREFIX = "result "
# Quiet and signalling NaNs of both signs, infinities, the largest and smallest floats, zeros and a half.
ODD_BITS = [0x7FC00000, 0xFFC00000, 0x7F800001, 0xFFA00001, 0x7F800000, 0xFF800000, 0x7F7FFFFF, 5]
ODD_FLOATS = np.array([*ODD_BITS, 0x80000000, 0, 0x3F000000], np.uint32).view(np.float32)
VU_OPERATIONS = "add sub mul div dot abs sign sqrt pow exp log min max sin cos tan asin acos atan atan2"
MATRIX_PROGRAM = """(module
  (import "env" "mat4_loadSIMD" (func $load (param i32)))
  (import "env" "mat4_mulSIMD" (func $multiply (param i32)))
  (import "env" "mat4_storeSIMD" (func $store (param i32)))
  (import "env" "mat4_transformSIMD" (func $transform (param i32 i32 i32 i32)))
  (import "env" "db_log" (func $log (param i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "{inputs}")
  (func (export "main") (param i32 i32) (result i32) (local $first i32) (local $second i32) (local $at i32)
    (loop $replace_each_pair_with_its_products
      (local.set $second (i32.add (local.get $first) (i32.const 64)))
      (call $load (local.get $first))
      (call $transform (local.get $second) (local.get $first) (i32.const 4) (i32.const 16))
      (call $multiply (local.get $second))
      (call $store (local.get $second))
      (local.set $first (i32.add (local.get $first) (i32.const 128)))
      (br_if $replace_each_pair_with_its_products (i32.lt_u (local.get $first) (i32.const 1024))))
    (loop $spell_each_byte_in_two_letters
      (i32.store16 offset=2048 (i32.shl (local.get $at) (i32.const 1)) (i32.or (i32.const 0x4040)
        (i32.and (i32.const 0x0F0F)
          (i32.or (i32.load8_u (local.get $at)) (i32.shl (i32.load8_u (local.get $at)) (i32.const 4))))))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br_if $spell_each_byte_in_two_letters (i32.lt_u (local.get $at) (i32.const 1024))))
    (call $log (i32.const 2048))
    (i32.const 0)))"""


def digest(source: Callable[[], Iterable[Any]]) -> str:
    total = hashlib.sha256()
    for part in source():
        total.update(np.asarray(part).tobytes())
    return total.hexdigest()


def play(cart: Path, frames: int) -> Iterator[Any]:
    """Every frame's picture and sound, from the title through to some play."""
    with Console(cart) as console:
        for buttons, count in (((), frames // 4), (("start",), 1), (("up", "left", "a"), frames)):
            console.press(*buttons)
            for _ in range(count):
                console.step()
                yield from (console.screen, console.sound)
            console.release(*buttons)


def odd_matrices() -> Any:
    """Pairs of them. Only two numbers of each pair are odd, so that NaNs do not swamp the rest."""
    pairs = np.random.default_rng(1).integers(-2, 3, (8, 2, 4, 4)).astype(np.float32) / 3
    pairs[:, 0, 0, 0], pairs[:, 1, 0, 0], pairs[:, 1, 1, 0] = ODD_FLOATS[:8], ODD_FLOATS[3:], 0
    return pairs


def matrix_imports() -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        cart = Path(folder, "matrix.wasm")
        inputs = "\\" + odd_matrices().tobytes().hex("\\")
        cart.write_bytes(wasmtime.wat2wasm(MATRIX_PROGRAM.format(inputs=inputs)))
        with Console(cart) as console:
            console.step()
            (line,) = console.log_lines
            yield line


def matrix_register() -> Iterator[Any]:
    with Console() as console:
        for first, second in odd_matrices():
            console.machine.matrix.load(first)
            yield console.machine.matrix.transform(second)
            console.machine.matrix.multiply(second)
            yield console.machine.matrix.rows


def vertex_unit() -> Iterator[Any]:
    pairs = np.array(list(itertools.product(ODD_FLOATS, repeat=2)))
    inputs = {slot: np.repeat(pairs[:, slot, None], 4, axis=1) for slot in (0, 1)}
    for operation in VU_OPERATIONS.split():
        yield vu.run(vu.assemble(f"ld r0 0  ld r1 1  {operation} r0 r1  st pos r0"), inputs=inputs).pos


def sdk_spaces() -> Iterator[Any]:
    for at, target, (yaw, pitch, roll), scale in (np.random.default_rng(1).random((200, 4, 3)) * 9).tolist():
        camera = sdk.Camera(position=at, target=target, fov=0.3 + yaw / 4)
        yield sdk.transform(at, yaw=yaw, pitch=pitch, roll=roll, scale=scale)
        yield from (camera.view, camera.projection, camera.to_screen(scale) or ())


def sdk_shapes() -> Iterator[Any]:
    place = sdk.transform((1, 2, 3), yaw=0.3, pitch=0.5, roll=0.7, scale=(1.1, 2.3, 0.7))
    for mesh in (sdk.box(), sdk.sphere(), sdk.cone(), sdk.cylinder(), sdk.torus(), sdk.plane(divisions=7)):
        yield from (each.vertices for each in (mesh, mesh.transformed(place), mesh.faceted()))


def sdk_models() -> Iterator[Any]:
    """A level that is loaded, posed, baked in both ways, lit and cut at the far plane, with every effect."""
    with Console() as console:
        machine, floor = console.machine, sdk.plane(9)
        worm = load_model(machine, creature(200, 5, ["A", "B"]).binary(), "a.glb", lambda _: b"")
        scene = sdk.Scene(machine, sdk.Camera((1, 3, 5), far=8), lights=[sdk.PointLight((1, 2, 1))])
        for lightmap in False, True:
            level = scene.bake(sdk.Model.join([floor, worm]), lightmap=lightmap)
            pose = worm.pose("A", 0.3).mixed(worm.pose("B", 0.9), 0.4)
            scene.clear()
            scene.draw(level)
            scene.draw_many(worm, [sdk.transform((x, 0, 1), yaw=x) for x in (-2.0, 2.0)], pose=pose)
            scene.shadows(sdk.Solid(floor), [(2, 0.3, 1)])
            scene.bloom()
            scene.motion_blur()
            yield from (pose["Hand"], *(mesh.vertices for mesh in level.meshes), console.screen)


def through_looks(names: Iterable[str]) -> Iterator[Any]:
    picture = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    for name in names:
        yield Television(looks.Look.parse(name)).show(picture, frame=1)


def cases(short: bool) -> dict[str, Callable[[], str]]:
    """The short form leaves out the scenes that are made to be slow, and plays each cart for less long."""
    keys = [key for key in digests.EXPECTED if not (short and key.partition("@")[0] in scenes.TIMED)]
    frames = 12 if short else 300
    sources: dict[str, Callable[[], Iterator[Any]]] = {
        **{f"cart/{name}": partial(play, cart, frames) for name, cart in bundled_carts().items()},
        "nan/matrix-imports": matrix_imports,
        "nan/matrix-register": matrix_register,
        "nan/vertex-unit": vertex_unit,
        "sdk/spaces": sdk_spaces,
        "sdk/shapes": sdk_shapes,
        "sdk/models": sdk_models,
        "flac": lambda: Decoder((CHECKOUT / "tests/audio/files/tone.flac").read_bytes()).blocks(),
        "looks": partial(through_looks, ["composite+interlace+crt-curved"] if short else looks.NAMES),
    }
    pictures = {f"scene/{key}": partial(digests.digest_of, key) for key in keys}
    return {**pictures, **{name: partial(digest, source) for name, source in sources.items()}}


def main() -> None:
    starts = tuple(word for word in sys.argv[1:] if word != "--short") or ""
    for name, case in cases(short="--short" in sys.argv).items():
        if name.startswith(starts):
            print(f"{PREFIX}{name} {case()}", flush=True)


if __name__ == "__main__":
    main()
