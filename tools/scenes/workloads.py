"""Six scenes that load the VDP the way games do. `scale` multiplies what a scene draws."""

import numpy as np

from dreambox.vdp import (
    Combiner,
    Compare,
    Factor,
    Filter,
    Topology,
    VertexFormat,
    Wrap,
)
from tools.scenes.calls import BOOT_PROGRAM, SCREEN, WHITE, Calls, Scene
from tools.scenes.portable import Array, Rng, product
from tools.scenes.shapes import (
    CORNERS,
    TEXTURED,
    TRANSFORM,
    camera,
    grid,
    placed,
    quad,
    quads,
    smooth_image,
    sphere,
)

FRAMES = 4


def budget(rng: Rng, scale: int = 1) -> Scene:
    """The console's stated load: 50,000 textured, depth-tested triangles in 100 draws."""
    scene = Scene()
    skins = [scene.texture(smooth_image(rng, 128), mipmap=True) for _ in range(4)]
    meshes = [sphere(rng, 25, 10) for _ in range(25)]
    places = rng.uniform((-9, -6.5, -20), (9, 6.5, -12), (100 * scale, 3))
    scene.setup.program(TEXTURED)
    scene.setup.depth(Compare.LEQUAL, True)
    scene.setup.call("setCulling", 1)
    for step in range(FRAMES):
        frame = scene.frame()
        for i, at in enumerate(places):
            frame.matrix(product(camera(yaw=0.01 * step), placed(at, 1.3)))
            frame.call("bindTexture", skins[i % 4])
            frame.submit(meshes[i % 25])
    return scene


def _box(rng: Rng, low: Array, high: Array, cells: int, inward: bool) -> Array:
    """Seven floats a vertex: a position, and coordinates for each unit."""
    faces = []
    for axis, side in np.ndindex(3, 2):
        uv = grid(cells, cells)[:: 1 if bool(side) == inward else -1]
        unit = np.roll(np.column_stack([np.full(len(uv), side), uv]), axis, 1)
        pos = low + unit * (high - low)
        lightmap = uv / 8 + rng.uniform(0, 0.8, 2)
        faces.append(np.column_stack([pos, np.roll(pos, -axis, 1)[:, 1:] / 4, lightmap]))
    return np.concatenate(faces).astype("<f4")


def lightmapped(rng: Rng) -> Scene:
    """An unsorted interior with two filtered textures on every pixel, seen from inside."""
    scene = Scene()
    walls = [scene.texture(smooth_image(rng, 256, 9), mipmap=True) for _ in range(8)]
    scene.setup.call("bindTextureSlot", 1, scene.texture(smooth_image(rng, 512, 12) // 2 + 127))
    boxes = [_box(rng, np.array([-20, -2, -30]), np.array([20, 6, 10]), 12, inward=True)]
    for x, z in rng.uniform((-18, -28), (16, -6), (60, 2)):
        boxes.append(
            _box(rng, np.array([x, -2, z]), np.array([x + 2, rng.uniform(-1, 6), z + 2]), 2, inward=False)
        )
    scene.setup.layout(28, (0, VertexFormat.FLOAT3), (12, VertexFormat.FLOAT4))
    scene.setup.program(TRANSFORM + "ld r1 1; st tex r1; ldc r2 4; st col r2")
    scene.setup.constants(4, (1, 1, 1, 1))
    scene.setup.depth(Compare.LEQUAL, True)
    scene.setup.call("setCulling", 1)
    for step in range(FRAMES):
        frame = scene.frame()
        frame.matrix(camera((0, 0.3, -0.3 * step), 0.05 * step, 0.04))
        for i, box in enumerate(boxes):
            frame.call("bindTexture", walls[i % 8])
            frame.submit(box)
    return scene


def particles(rng: Rng, scale: int = 1) -> Scene:
    """1,000 filtered, blended 48-pixel quads: each pixel is covered 7.5 times."""
    scene = Scene()
    puff = smooth_image(rng, 64)
    puff[..., 3] = (255 - 8 * np.sqrt(np.square(np.mgrid[-31.5:32, -31.5:32]).sum(0))).clip(0, 255)
    scene.setup.call("bindTexture", scene.texture(puff))
    scene.setup.depth(Compare.LEQUAL, False)
    for _ in range(FRAMES):
        frame = scene.frame()
        for count, destination in ((900 * scale, Factor.ONE_MINUS_SRC_ALPHA), (100 * scale, Factor.ONE)):
            frame.call("blendFunc", Factor.SRC_ALPHA, destination)
            places = rng.uniform(0, (592, 432), (count, 2))
            frame.submit(quads(places, 48, 48, col=rng.integers(60, 256, (count, 1, 4))))
    return scene


def sprites(rng: Rng, scale: int = 1) -> Scene:
    """2,000 draws of one small quad, each with its own texture bind."""
    scene = Scene()
    sheets = [scene.texture(smooth_image(rng, 16, 2)) for _ in range(16)]
    scene.setup.call("setSampleParams", Filter.NEAREST, Wrap.CLAMP, Wrap.CLAMP)
    scene.setup.call("blendFunc", Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
    for _ in range(FRAMES):
        frame = scene.frame()
        for i, sprite in enumerate(quads(rng.integers(0, (624, 464), (2000 * scale, 2)), 16, 16)):
            frame.call("bindTexture", sheets[i % 16])
            frame.call("drawGeometryPacked", Topology.TRIANGLES, 0, 6, sprite.tobytes())
    return scene


def ocean(rng: Rng) -> Scene:
    """A 64-instruction VU program with sin, cos, pow and exp on 60,000 vertices."""
    scene = Scene()
    wave = (
        "ldc r8 {}; dot r8 r1; shf r8 r8 xxxx 15; cos r9 r8; sin r8 r8; mul r8 r10; add r0 r8; add r11 r9\n"
    )
    scene.setup.program(
        "ld r1 0; shf r0 r1 xzyw 15; ldc r10 8; ldc r11 12\n"
        + "".join(wave.format(slot) for slot in range(4, 8))
        + """ldc r4 0; ldc r5 1; ldc r6 2; ldc r7 3; mulm r0 r4; st pos r0
        ldc r12 9; mul r11 r12; abs r11 r11; ldc r12 10; pow r11 r12; st col r11
        shf r13 r0 wwww 15; ldc r12 11; mul r13 r12; exp r13 r13; ldc r14 13; sub r14 r13
        ldc r12 14; mul r14 r12; max r14 r10; st ocol r14
        ldc r12 15; mul r1 r12; shf r1 r1 xyyx 15; sqrt r12 r12; mul r1 r12; st tex r1"""
    )
    scene.setup.layout(8, (0, VertexFormat.FLOAT2))
    scene.setup.constants(8, (0, 0.12, 0, 0), (0.1, 0.11, 0.12, 0.1), (0.8,) * 4, (-0.03,) * 4)
    scene.setup.constants(12, (5,) * 4, (1,) * 4, (0.4, 0.5, 0.6, 0), (0.25,) * 4)
    scene.setup.call("bindTexture", scene.texture(smooth_image(rng, 128), mipmap=True))
    scene.setup.depth(Compare.LESS, True)
    surface = (grid(100, 100) * (50, 40) - (25, 41)).astype("<f4")
    directions = rng.uniform(-1.2, 1.2, (4, 2))
    for step in range(FRAMES):
        frame = scene.frame((90, 120, 150, 255))
        frame.matrix(camera((0, 6, 0), 0, -0.5))
        frame.constants(4, *((*d, 0, 0.2 * step) for d in directions))
        frame.submit(surface)
    return scene


def offscreen(rng: Rng) -> Scene:
    """A DOT3-lit pass into a render texture, four blurring taps into another, and a composite."""
    scene = Scene()
    sharp, blurred = (scene.render_texture(size, size) for size in (512, 256))
    normals = scene.texture(smooth_image(rng, 256) // 2 + 120, mipmap=True)
    ball = sphere(rng, 24, 12)
    places = rng.uniform((-5, -4, -10), (5, 4, -6), (12, 3))

    def start(frame: Calls, target: int, width: int, height: int, texture: int) -> None:
        frame.target(target, width, height)
        frame.call("bindTexture", texture)
        frame.call("blendFunc", Factor.ONE, Factor.ZERO)
        frame.clear_all((10, 10, 30, 255))

    for step in range(FRAMES):
        frame = Calls()
        scene.frames.append(frame)
        start(frame, sharp, 512, 512, normals)
        frame.program(TEXTURED)
        frame.depth(Compare.LESS, True)
        frame.call("setTexCombine", Combiner.NONE, Combiner.DOT3)
        for at in places:
            frame.matrix(product(camera(yaw=0.02 * step), placed(at, 1.6)))
            frame.submit(ball)
        start(frame, blurred, 256, 256, sharp)
        frame.program(BOOT_PROGRAM)
        frame.depth(Compare.ALWAYS, False)
        frame.call("setTexCombine", Combiner.NONE, Combiner.MUL)
        frame.call("blendFunc", Factor.ONE, Factor.ONE)
        for shift in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
            frame.submit(quad(0, 0, 640, 480, uv=CORNERS + np.array(shift) / 100, col=(50, 30, 10, 60)))
        start(frame, SCREEN, 640, 480, sharp)
        frame.call("bindTextureSlot", 1, blurred)
        frame.call("setTexCombine", Combiner.ADD, Combiner.MUL)
        frame.submit(quad(0, 0, 640, 480))
        frame.call("bindTextureSlot", 1, WHITE)
    return scene


WORKLOADS = (budget, lightmapped, particles, sprites, ocean, offscreen)
