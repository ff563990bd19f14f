"""Scenes that lean on one part of the VDP, each as some game might."""

import numpy as np

from dreambox.vdp import HEIGHT, WIDTH, Combiner, Compare, Factor, Filter, TextureFormat, Topology, Wrap
from tools.scenes.calls import SCREEN, WHITE, Scene, rect
from tools.scenes.portable import Array, Rng, cos, product, sin
from tools.scenes.shapes import (
    CORNERS,
    TEXTURED,
    TRANSFORM,
    camera,
    grid,
    on_screen,
    packed,
    placed,
    points,
    quad,
    quads,
    smooth_image,
    sphere,
)
from tools.scenes.workloads import FRAMES

OPAQUE = Factor.ONE, Factor.ZERO
TRANSLUCENT = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA
GLOWING = Factor.SRC_ALPHA, Factor.ONE
SHADOW = Factor.DST_COLOR, Factor.ZERO


def _world(rng: Rng, culling: bool = True) -> Scene:
    """Ready for textured, depth-tested meshes, which a matrix places."""
    scene = Scene()
    scene.setup.program(TEXTURED)
    scene.setup.depth(Compare.LEQUAL, True)
    scene.setup.call("setCulling", int(culling))
    scene.setup.call("bindTexture", scene.texture(smooth_image(rng, 128, 2), mipmap=True))
    return scene


def _in_view(rng: Rng, count: int) -> Array:
    return np.asarray(rng.uniform((-11, -8, -20), (11, 8, -12), (count, 3)))


def _hills(rng: Rng, uv: Array) -> Array:
    """Land in front of the camera, with a vertex for each place from 0 to 1."""
    x, z = np.moveaxis(uv * (60, 40) - (30, 44), -1, 0)
    waves = rng.uniform((-0.5, -0.5, 0), (0.5, 0.5, 6), (4, 3))
    height = sum(0.5 * sin(across * x + along * z + phase) for across, along, phase in waves)
    return packed(points(x, height, z), uv * 4, points(*[190 + 30 * height] * 3) * (1, 1, 1, 255))


def _crowd(rng: Rng, count: int, size: float) -> Scene:
    scene = _world(rng)
    meshes, places = [sphere(rng, 25, 10) for _ in range(25)], _in_view(rng, count)
    for step in range(FRAMES):
        frame, view = scene.frame(), camera(yaw=0.01 * step)
        for i, at in enumerate(places):
            frame.matrix(product(view, placed(at, size)))
            frame.submit(meshes[i % 25])
    return scene


def tiny_triangles(rng: Rng) -> Scene:
    """A far crowd with no levels of detail: 50,000 triangles of about one pixel."""
    return _crowd(rng, 100, 0.4)


def tenfold_budget(rng: Rng) -> Scene:
    """500,000 textured, depth-tested triangles in 1,000 draws."""
    return _crowd(rng, 1000, 0.8)


def huge_triangles(rng: Rng) -> Scene:
    """A backdrop and seven layers of cloud in perspective, each one triangle over the whole screen."""
    scene = Scene()
    layers = [scene.texture(smooth_image(rng, 256)) for _ in range(8)]
    corners = np.array([(0, 0), (0, 2), (2, 0)])
    positions = on_screen(corners * (WIDTH, HEIGHT)) * rng.uniform(1, 2, (8, 3, 1))
    tints, winds = rng.integers(120, 256, (8, 3, 4)), rng.uniform(-0.02, 0.02, (8, 2))
    for step in range(FRAMES):
        frame = scene.frame()
        for i, layer in enumerate(layers):
            frame.call("blendFunc", *(TRANSLUCENT if i else OPAQUE))
            frame.call("bindTexture", layer)
            frame.submit(packed(positions[i], corners + winds[i] * step, tints[i]))
    return scene


def thin_triangles(rng: Rng) -> Scene:
    """2,000 glowing streaks at all angles, 200 to 600 pixels long and 2 wide at the head."""
    scene, count = Scene(), 2000
    scene.setup.call("blendFunc", *GLOWING)
    for _ in range(FRAMES):
        angles = rng.uniform(0, 2 * np.pi, count)
        along = np.stack([cos(angles), sin(angles)], -1)
        across, half = along[:, ::-1] * (1, -1), along * rng.uniform(100, 300, (count, 1))
        corners = np.stack([half + across, half - across, -half], 1)
        middles = rng.uniform(0, (WIDTH, HEIGHT), (count, 1, 2))
        scene.frame().submit(packed(on_screen(middles + corners), col=rng.integers(20, 160, (count, 3, 4))))
    return scene


def strips(rng: Rng) -> Scene:
    """Hills as 100 strips of 500 triangles."""
    scene = _world(rng)
    row, column, side = np.mgrid[:100, :251, :2]
    land = _hills(rng, np.stack([column / 250, (row + side) / 100], -1))
    for step in range(FRAMES):
        frame = scene.frame()
        frame.matrix(camera((0, 9, -2), 0.01 * step, -0.7))
        for strip in land:
            frame.submit(strip, Topology.TRIANGLE_STRIP)
    return scene


def wireframe(rng: Rng) -> Scene:
    """Hills as 160 line strips of 79 short lines, under 200 long ones."""
    scene = _world(rng)
    scene.setup.call("bindTexture", WHITE)
    land = _hills(rng, np.mgrid[:80, :80].T / 79)
    beams = packed(rng.uniform((-20, 2, -30, 1), (20, 4, -5, 1), (400, 4)), col=(255, 90, 60, 255))
    for step in range(FRAMES):
        frame = scene.frame()
        frame.matrix(camera((0, 16, -6), 0.01 * step + 0.1, -0.9))
        for strip in (*land, *land.T):
            frame.submit(strip, Topology.LINE_STRIP)
        frame.submit(beams, Topology.LINES)
    return scene


def near_clipping(rng: Rng) -> Scene:
    """A flight down a tunnel with 1,000 rails in it. All 2,128 triangles reach from behind the eye."""
    scene = _world(rng, culling=False)

    def planks(turn: Array, radius: Array | float, along: Array, color: Array) -> Array:
        angle = 2 * np.pi * turn
        pos = points(radius * cos(angle), radius * sin(angle), 5 - 45 * along)
        return packed(pos, np.stack(np.broadcast_arrays(turn * 2, along * 2), -1), color)

    turn, along = grid(64, 1).T
    walls = planks(turn, 4, along, np.array(200))
    turns, radii = rng.uniform((0, 1.5), (1, 3.8), (1000, 1, 2)).transpose(2, 0, 1)
    rails = planks(turns + CORNERS[:, 0] / 1500, radii, CORNERS[:, 1], rng.integers(90, 256, (1000, 1, 4)))
    for step in range(FRAMES):
        frame = scene.frame()
        frame.matrix(camera((0.3, -0.2, -0.5 * step), 0.1 + 0.03 * step, 0.05))
        frame.submit(walls)
        frame.submit(rails)
    return scene


def state_changes(rng: Rng) -> Scene:
    """1,000 small meshes in no order of material: each sets its blending, depth, texture and combiner."""
    scene = _world(rng)
    skins = [scene.texture(smooth_image(rng, 32, 1)) for _ in range(6)]
    blends = OPAQUE, TRANSLUCENT, GLOWING, SHADOW
    mesh, places = sphere(rng, 6, 4), _in_view(rng, 1000)
    materials = np.cumsum(rng.integers(1, 24, len(places))) % 24  # never the same twice running
    for step in range(FRAMES):
        frame, view = scene.frame(), camera(yaw=0.01 * step)
        for at, material in zip(places, materials.tolist(), strict=True):
            blend = blends[material % 4]
            frame.call("blendFunc", *blend)
            frame.call("depthWrite", int(blend == OPAQUE))
            frame.call("setCulling", int(blend != GLOWING))
            frame.call("bindTexture", skins[material // 4])
            frame.call("setSampleParams", Filter.LINEAR, *[Wrap.CLAMP if material % 3 else Wrap.REPEAT] * 2)
            frame.call("setTexCombine", Combiner.MUL, Combiner.MUL if material < 16 else Combiner.NONE)
            frame.matrix(product(view, placed(at, 0.6)))
            frame.submit(mesh)
    return scene


def program_changes(rng: Rng) -> Scene:
    """1,000 small meshes, each with a VU program other than the last: six effects in no order."""
    scene = _world(rng)
    scene.setup.call("bindTexture", scene.texture(smooth_image(rng, 32, 1)))
    scene.setup.constants(5, (0.5, 0.7, 0.3, 0), (0.5,) * 4, (0.01, 0.015, 0.02, 0))
    programs = (
        TEXTURED,
        TRANSFORM + "ld r1 1; ldc r3 4; add r1 r3; st tex r1; ld r2 2; st col r2",  # scrolling
        TEXTURED + "; ld r3 0; ldc r8 5; dot r3 r8; shf r3 r3 xxxx 15; abs r3 r3; st col r3",  # lit
        TEXTURED + "; shf r3 r0 wwww 15; ldc r8 7; mul r3 r8; st ocol r3",  # fogged
        TEXTURED + "; ld r3 0; ldc r8 6; mul r3 r8; add r3 r8; st tex r3",  # reflecting
        TEXTURED + "; ld r3 0; ldc r8 4; add r3 r8; sin r3 r3; ldc r8 5; mul r3 r8; st ocol r3",  # pulsing
    )
    mesh, places = sphere(rng, 6, 4), _in_view(rng, 1000)
    effects = np.cumsum(rng.integers(1, len(programs), len(places))) % len(programs)
    for step in range(FRAMES):
        frame, view = scene.frame(), camera(yaw=0.01 * step)
        frame.constants(4, (0.1 * step,) * 4)
        for at, effect in zip(places, effects, strict=True):
            frame.program(programs[effect])
            frame.matrix(product(view, placed(at, 0.6)))
            frame.submit(mesh)
    return scene


def target_changes(rng: Rng) -> Scene:
    """100 portraits, each drawn into a 64x64 render texture and at once from there onto the screen."""
    scene = _world(rng)
    skin = scene.texture(smooth_image(rng, 64, 1))
    canvases = [scene.render_texture(64, 64) for _ in range(4)]
    heads = [sphere(rng, 10, 6) for _ in range(8)]
    cards = quads(rng.integers(0, (WIDTH - 64, HEIGHT - 64), (100, 2)), 64, 64)
    for step in range(FRAMES):
        frame = scene.frame()
        for i, card in enumerate(cards):
            frame.target(canvases[i % 4], 64, 64)
            frame.call("bindTexture", skin)
            frame.clear_all((60, 50, 2 * i, 255))
            frame.matrix(product(camera(yaw=0.02 * step), placed((0, 0, -2), 1)))
            frame.submit(heads[i % 8])
            frame.target(SCREEN, WIDTH, HEIGHT)
            frame.call("bindTexture", canvases[i % 4])
            frame.matrix(np.eye(4))
            frame.submit(card)
    return scene


def upload_per_draw(rng: Rng) -> Scene:
    """500 animated sprites, each copied into a cell of one atlas just before it is drawn."""
    scene = Scene()
    atlas = scene.blank_texture(256, 256)
    scene.setup.call("bindTexture", atlas)
    scene.setup.call("setSampleParams", Filter.NEAREST, Wrap.CLAMP, Wrap.CLAMP)
    scene.setup.call("blendFunc", *TRANSLUCENT)
    poses = [smooth_image(rng, 32, 2).tobytes() for _ in range(50)]
    cells = np.array([(i % 8, i // 8 % 8) for i in range(500)])
    sprites = quads(rng.integers(0, (608, 448), (500, 2)), 32, 32, uv=(cells[:, None] + CORNERS) / 8)
    for step in range(FRAMES):
        frame = scene.frame()
        for i, (x, y) in enumerate(cells * 32):
            pose = poses[(i + step) % 50]
            frame.call("setTextureDataRegion", atlas, 0, rect(x, y, 32, 32), pose, len(pose))
            frame.submit(sprites[i])
    return scene


def minified(rng: Rng) -> Scene:
    """A floor and a ceiling with 4 and 2 MiB of texture and no mipmaps, 3 to 100 texels to a pixel."""
    scene = _world(rng, culling=False)
    pictures = (np.tile(smooth_image(rng, 512), (rows, 2, 1)) for rows in (2, 1))
    skins = [scene.texture(picture) for picture in pictures]
    uv = grid(16, 16)
    x, z = (uv * 40 - (20, 38)).T
    for step in range(FRAMES):
        frame = scene.frame()
        frame.matrix(camera((0, 0, -0.3 * step), 0.3 + 0.02 * step))
        for skin, height in zip(skins, (-2, 2), strict=True):
            frame.call("bindTexture", skin)
            frame.submit(packed(points(x, height, z), uv * 12))
    return scene


def dxt_uploads(rng: Rng) -> Scene:
    """Four 512x512 pages, two of DXT1 and two of DXT3, streamed in anew for each frame."""
    scene = Scene()
    kinds = [(TextureFormat.DXT1, 8), (TextureFormat.DXT3, 16)] * 2
    pages = [(scene.blank_texture(512, 512, kind), block_size) for kind, block_size in kinds]
    for _ in range(FRAMES):
        frame = scene.frame()
        for i, (page, block_size) in enumerate(pages):
            frame.upload(page, rng.integers(0, 256, (128, 128, block_size), "u1"))
            frame.call("bindTexture", page)
            frame.submit(quad(i % 2 * 320, i // 2 * 240, 320, 240))
    return scene


def yuv_uploads(rng: Rng) -> Scene:
    """A full-screen film: 640x480 YUV for each frame."""
    scene = Scene()
    film = scene.blank_texture(WIDTH, HEIGHT, TextureFormat.YUV420)
    scene.setup.call("bindTexture", film)
    view = np.tile(smooth_image(rng, 256), (2, 3, 1))
    for step in range(FRAMES):
        frame, shot = scene.frame(), view[:HEIGHT, 8 * step : 8 * step + WIDTH]
        frame.upload_yuv(film, shot[..., 0].tobytes(), *(shot[::2, ::2, i].tobytes() for i in (1, 2)))
        frame.submit(quad(0, 0, WIDTH, HEIGHT))
    return scene


STRESSES = (
    *(tiny_triangles, huge_triangles, thin_triangles, strips, wireframe, near_clipping),
    *(state_changes, program_changes, target_changes, upload_per_draw),
    *(minified, dxt_uploads, yuv_uploads, tenfold_budget),
)
