"""Five scenes shaped like whole frames of games. The VDP is not tuned for them: they check on it."""

import numpy as np

from dreambox.vdp import HEIGHT, WIDTH, Compare, Factor, Filter, VertexFormat, Wrap
from tools.scenes.calls import BOOT_PROGRAM, SCREEN, WHITE, Calls, Scene
from tools.scenes.portable import Array, Rng, cos, product, sin
from tools.scenes.shapes import (
    CORNERS,
    TEXTURED,
    TRANSFORM,
    camera,
    grid,
    packed,
    placed,
    points,
    quad,
    quads,
    smooth_image,
    sphere,
)
from tools.scenes.stress import GLOWING, OPAQUE, TRANSLUCENT
from tools.scenes.workloads import FRAMES


def _crate(rng: Rng) -> Array:
    """From -1 to 1, with a shade for each face."""
    faces = []
    for axis, side in np.ndindex(3, 2):
        uv = CORNERS[:: -1 if side else 1]
        pos = np.roll(np.column_stack([np.full(6, side), uv]), axis, 1) * 2 - 1
        faces.append(packed(points(*pos.T), uv, [int(rng.integers(140, 256))] * 3 + [255]))
    return np.concatenate(faces)


def _ground(cells: int, size: float, repeats: float) -> Array:
    uv = grid(cells, cells)
    x, z = ((uv - 0.5) * size).T
    return packed(points(x, 0, z), uv * repeats, 220)


def _blot(rng: Rng, size: int) -> Array:
    """A round picture that fades to clear at its rim."""
    picture, (y, x) = smooth_image(rng, size, 1), (np.mgrid[:size, :size] + 0.5) * 2 / size - 1
    picture[..., 3] = np.clip(400 * (1 - x * x - y * y), 0, 255)
    return picture


def _start_3d(frame: Calls, program: str = TEXTURED) -> None:
    frame.program(program)
    frame.depth(Compare.LEQUAL, True)
    frame.call("blendFunc", *OPAQUE)
    frame.call("setSampleParams", Filter.LINEAR, Wrap.REPEAT, Wrap.REPEAT)


def _draw_text(frame: Calls, font: int, x: int, y: int, letters: Array) -> None:
    """From a sheet of 8x8 letters, each 8 texels square."""
    frame.program(BOOT_PROGRAM)
    frame.depth(Compare.ALWAYS, False)
    frame.call("blendFunc", *TRANSLUCENT)
    frame.call("setSampleParams", Filter.NEAREST, Wrap.CLAMP, Wrap.CLAMP)
    frame.call("bindTexture", font)
    places = np.array([(x + 8 * i, y) for i in range(len(letters))])
    frame.submit(quads(places, 8, 8, uv=(letters[:, None] + CORNERS) / 8))


def level(rng: Rng) -> Scene:
    """A yard of 600 crates and props, each its own draw, with 40 lamps and a line of text."""
    scene = Scene()
    skins = [scene.texture(smooth_image(rng, 64, 1), mipmap=True) for _ in range(12)]
    lamp, font = scene.texture(_blot(rng, 32)), scene.texture(smooth_image(rng, 64, 9))
    meshes = [*(_crate(rng) for _ in range(6)), sphere(rng, 8, 5), sphere(rng, 12, 6)]
    places, sizes = rng.uniform((-30, 0, -55), (30, 1, -6), (600, 3)), rng.uniform(0.3, 1.1, 600)
    lamps, letters = rng.uniform((0, 100), (600, 300), (40, 2)), rng.integers(0, 8, (40, 2))
    scene.setup.call("setCulling", 1)
    for step in range(FRAMES):
        frame, view = scene.frame(), camera((0, 4, -0.2 * step), 0.02 * step, -0.25)
        _start_3d(frame)
        frame.matrix(view)
        frame.call("bindTexture", skins[0])
        frame.submit(_ground(16, 120, 12))
        for i, (at, size) in enumerate(zip(places, sizes, strict=True)):
            frame.matrix(product(view, placed(at, size)))
            frame.call("bindTexture", skins[i // 50])
            frame.submit(meshes[i % 8])
        frame.program(BOOT_PROGRAM)
        frame.depth(Compare.ALWAYS, False)
        frame.call("blendFunc", *GLOWING)
        frame.call("bindTexture", lamp)
        frame.submit(quads(lamps, 40, 40, col=(255, 220, 150, 160)))
        _draw_text(frame, font, 16, 450, letters)
    return scene


def terrain(rng: Rng) -> Scene:
    """64 patches of hills, lit and fogged by the VU, with a detail texture, a sky and a lake."""
    scene = Scene()
    grass, detail = (scene.texture(smooth_image(rng, size, 2) // 2 + 120, mipmap=True) for size in (256, 64))
    sky = scene.texture(smooth_image(rng, 128, 1) // 4 + 150)
    lit = (
        TRANSFORM
        + """ld r1 0; ldc r2 4; shf r1 r1 xzxz 15; mul r1 r2; st tex r1
        ld r1 1; ldc r2 5; dot r1 r2; shf r1 r1 xxxx 15; ldc r2 6; max r1 r2
        shf r3 r0 wwww 15; ldc r2 7; mul r3 r2; exp r3 r3; mul r1 r3; st col r1
        ldc r2 8; sub r2 r3; ldc r3 9; mul r2 r3; st ocol r2"""
    )
    scene.setup.constants(4, (0.01, 0.01, 0.1, 0.1), (0.5, 0.8, 0.3, 0), (0.3, 0.3, 0.3, 1))
    scene.setup.constants(7, (-0.012, -0.012, -0.012, 0), (1, 1, 1, 1), (0.6, 0.7, 0.8, 0))
    waves, patches = rng.uniform((-0.25, -0.25, 0), (0.25, 0.25, 6), (5, 3)), []
    for corner in np.ndindex(8, 8):
        x, z = ((grid(12, 12) + corner) * 14 - (56, 112)).T
        angles = [a * x + b * z + phase for a, b, phase in waves]
        slope = sum(cos(angle)[:, None] * wave[:2] for angle, wave in zip(angles, waves, strict=True))
        across, along = np.transpose(slope)
        patches.append(np.stack([x, sum(map(sin, angles)), z, -across, x * 0 + 1, -along], -1).astype("<f4"))
    lake = _ground(4, 240, 6)
    lake["col"] = 60, 110, 200, 150
    for step in range(FRAMES):
        frame = scene.frame()
        frame.layout(32, (0, VertexFormat.FLOAT4), (16, VertexFormat.FLOAT2))
        _start_3d(frame, BOOT_PROGRAM)
        frame.call("bindTexture", sky)
        frame.submit(quad(0, 0, WIDTH, HEIGHT, z=1))
        frame.layout(24, (0, VertexFormat.FLOAT3), (12, VertexFormat.FLOAT3))
        frame.program(lit)
        frame.matrix(camera((0, 10, -0.4 * step), 0.01 * step, -0.3))
        frame.call("bindTexture", grass)
        frame.call("bindTextureSlot", 1, detail)
        for patch in patches:
            frame.submit(patch)
        frame.call("bindTextureSlot", 1, WHITE)
        frame.layout(32, (0, VertexFormat.FLOAT4), (16, VertexFormat.FLOAT2))
        frame.program(TEXTURED)
        frame.call("blendFunc", *TRANSLUCENT)
        frame.call("bindTexture", sky)
        frame.submit(lake)
    return scene


def split_screen(rng: Rng) -> Scene:
    """Four players' views of one track, each with 8 cars, 60 crates and a score."""
    scene = Scene()
    skins = [scene.texture(smooth_image(rng, 64, 1), mipmap=True) for _ in range(3)]
    font, letters = scene.texture(smooth_image(rng, 64, 9)), rng.integers(0, 8, (24, 2))
    car, crate, track = sphere(rng, 16, 10), _crate(rng), _ground(12, 100, 8)
    places = rng.uniform((-25, 1, -25), (25, 1, 25), (68, 3))
    scene.setup.call("setCulling", 1)
    for step in range(FRAMES):
        frame = scene.frame((110, 150, 210, 255))
        for player in range(4):
            frame.call(
                "viewport", player % 2 * WIDTH // 2, player // 2 * HEIGHT // 2, WIDTH // 2, HEIGHT // 2
            )
            view = camera((player - 2, 5, 0.3 * step), 1.6 * player + 0.02 * step, -0.3)
            _start_3d(frame)
            frame.matrix(view)
            frame.call("bindTexture", skins[0])
            frame.submit(track)
            for i, at in enumerate(places):
                frame.matrix(product(view, placed(at, 1)))
                frame.call("bindTexture", skins[1 + (i < 8)])
                frame.submit(car if i < 8 else crate)
        frame.call("viewport", 0, 0, WIDTH, HEIGHT)
        for player in range(4):
            _draw_text(frame, font, 8 + player % 2 * WIDTH // 2, 8 + player // 2 * HEIGHT // 2, letters)
    return scene


def trails(rng: Rng) -> Scene:
    """Feedback: the last frame, dimmed, turned and enlarged, under 300 sparks."""
    scene = Scene()
    canvases = [scene.render_texture(512, 512) for _ in range(2)]
    spark = scene.texture(_blot(rng, 32))
    for canvas in canvases:
        scene.setup.target(canvas, 512, 512)
        scene.setup.clear_all((0, 0, 0, 255))
    scene.setup.target(SCREEN, WIDTH, HEIGHT)
    starts, speeds = rng.uniform(40, (580, 420), (300, 2)), rng.uniform(-9, 9, (300, 2))
    tints = rng.integers(80, 256, (300, 1, 4))
    swirl = product(CORNERS - 0.5, [[0.97, 0.02], [-0.02, 0.97]]) + 0.5
    for step in range(FRAMES):
        frame = scene.frame()
        frame.target(canvases[step % 2], 512, 512)
        frame.call("setSampleParams", Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP)
        frame.call("blendFunc", *OPAQUE)
        frame.call("bindTexture", canvases[1 - step % 2])
        frame.submit(quad(0, 0, WIDTH, HEIGHT, uv=swirl, col=230))
        frame.call("blendFunc", *GLOWING)
        frame.call("bindTexture", spark)
        frame.submit(quads(starts + speeds * step, 24, 24, col=tints))
        frame.target(SCREEN, WIDTH, HEIGHT)
        frame.call("blendFunc", Factor.ONE, Factor.ONE)
        frame.call("bindTexture", canvases[step % 2])
        frame.submit(quad(0, 0, WIDTH, HEIGHT))
    return scene


def layers(rng: Rng) -> Scene:
    """A side-scroller: a sky, two layers of hills, two maps of 16-pixel tiles, 150 sprites and a score."""
    scene = Scene()
    sky, hills = scene.texture(smooth_image(rng, 256, 1)), scene.texture(smooth_image(rng, 256, 3))
    sheet, font = scene.texture(np.tile(_blot(rng, 16), (8, 8, 1))), scene.texture(smooth_image(rng, 64, 9))
    cells = np.array(list(np.ndindex(41, 30)))
    maps = [cells[rng.random(len(cells)) < share] * 16 for share in (0.5, 0.3)]
    tiles = [(rng.integers(0, 8, (len(places), 1, 2)) + CORNERS) / 8 for places in maps]
    actors, letters = rng.integers(0, (608, 448), (150, 2)), rng.integers(0, 8, (30, 2))
    for step in range(FRAMES):
        frame = scene.frame()
        frame.call("setSampleParams", Filter.LINEAR, Wrap.REPEAT, Wrap.CLAMP)
        frame.call("blendFunc", *OPAQUE)
        frame.call("bindTexture", sky)
        frame.submit(quad(0, 0, WIDTH, HEIGHT))
        frame.call("blendFunc", *TRANSLUCENT)
        frame.call("bindTexture", hills)
        for depth in (1, 2):
            scrolled = CORNERS * (2.5, 1) + (0.003 * depth * step, 0)
            frame.submit(quad(0, 120 * depth, WIDTH, HEIGHT - 120 * depth, uv=scrolled))
        frame.call("setSampleParams", Filter.NEAREST, Wrap.CLAMP, Wrap.CLAMP)
        frame.call("bindTexture", sheet)
        for speed, (places, uv) in enumerate(zip(maps, tiles, strict=True), 1):
            frame.submit(quads(places - (speed * step, 0), 16, 16, uv=uv))
        for x, y in actors:
            frame.submit(quad(x + step, y, 32, 32, uv=CORNERS / 8, col=(255, 200, 160, 255)))
        _draw_text(frame, font, 16, 16, letters)
    return scene


GAMES = (level, terrain, split_screen, trails, layers)
