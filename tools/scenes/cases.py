"""One-frame scenes, each of which shows every setting of one part of the VDP."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from dreambox.vdp import (
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    VertexFormat,
    Winding,
    Wrap,
)
from dreambox.vu.instructions import Opcode
from tools.scenes.calls import BOOT_PROGRAM, SCREEN, WHITE, Calls, Scene, assemble, rect
from tools.scenes.portable import Array, Rng, product
from tools.scenes.shapes import (
    CORNER_NUMBERS,
    CORNERS,
    camera,
    grid,
    packed,
    points,
    quad,
    smooth_image,
)

Cell = tuple[int, int, int, int]


def _start() -> tuple[Scene, Calls]:
    scene = Scene()
    return scene, scene.frame()


def _cells[Item](items: Iterable[Item], columns: int, rows: int) -> Iterator[tuple[Item, Cell]]:
    """Pair each item with a rectangle of the screen."""
    w, h = 640 // columns, 480 // rows
    for i, item in enumerate(items):
        yield item, (i % columns * w + 1, i // columns * h + 1, w - 2, h - 2)


def _corner_colors(rng: Rng, low: int = 0, high: int = 256) -> Array:
    return rng.integers(low, high, (4, 4))[CORNER_NUMBERS]


def _show_alpha(frame: Calls, cells: Iterable[Cell]) -> None:
    """Paint the lower third of each rectangle with its stored alpha, which a screenshot omits."""
    frame.call("setTexCombine", Combiner.MUL, Combiner.MUL)
    for unit in (0, 1):
        frame.call("bindTextureSlot", unit, WHITE)
    frame.call("blendEquation", Equation.ADD)
    frame.call("blendFunc", Factor.DST_ALPHA, Factor.ZERO)
    frame.submit(np.concatenate([quad(x, y + h - h // 3, w, h // 3) for x, y, w, h in cells]))


def fill_rule(rng: Rng) -> Scene:
    """A mesh whose vertices sit on pixel centres, added up: every pixel is hit exactly once."""
    scene, frame = _start()
    frame.call("viewport", 64, 0, 512, 256)
    frame.call("blendFunc", Factor.ONE, Factor.ONE)
    cell = (grid(30, 14) * (30, 14)).round().astype(int)
    pixel = cell * 16 + 8.5 + rng.integers(-3, 4, (31, 15, 2))[cell[:, 0], cell[:, 1]]
    pos = np.column_stack([pixel / (256, -128) + (-1, 1), np.tile((0.5, 1), (len(pixel), 1))])
    frame.submit(packed(pos, col=rng.integers(30, 110, (len(pos) // 3, 4)).repeat(3, 0)))
    frame.call("viewport", 64, 236, 512, 256)  # again, moved by a few 256ths of a pixel
    pos[:, :2] += rng.integers(-7, 8, (31, 15, 2))[cell[:, 0], cell[:, 1]] / (256 * 256, 256 * 128)
    frame.submit(packed(pos, col=rng.integers(30, 110, (len(pos) // 3, 4)).repeat(3, 0)))
    return scene


def clipping(rng: Rng) -> Scene:
    """Triangles that pass behind the eye, leave the screen by far, and leave the depth range."""
    scene, frame = _start()
    frame.depth(Compare.LEQUAL, True)
    frame.call("bindTexture", scene.texture(smooth_image(rng, 64, 1)))
    view = camera((0, 1, 0), 0.3, -0.2)
    for height, reach in ((0, 30), (6, 3000)):
        x, z = (CORNERS * 2 - 1).T * reach
        pos = product(points(x, height, z), view.T)
        frame.submit(packed(pos, CORNERS * 6, _corner_colors(rng, 128)))
    frame.submit(quad(40, 200, 560, 80, z=CORNERS[:, 0] * 4 - 1.5, col=_corner_colors(rng)))
    return scene


def depth_tests(rng: Rng) -> Scene:
    scene, frame = _start()
    frame.call("clearDepth", 0.5)
    frame.submit(quad(0, 0, 640, 10, 0.1))  # depth writes are off at boot
    for (write, func), (x, y, w, h) in _cells(itertools.product((False, True), Compare), 4, 4):
        frame.depth(func, write)
        for i, z in enumerate((0.25, 0.5, 0.75)):
            frame.submit(quad(x + i * 50, y, 48, h, z, col=rng.integers(90, 256, 4)))
        frame.depth(Compare.LESS, False)
        frame.submit(quad(x, y + 80, w, 15, 0.4))
        frame.submit(quad(x, y + 100, w, 15, 0.6))
    return scene


def depth_precision(rng: Rng) -> Scene:
    """Layers a few float32 steps apart near 0.998, and slanted triangles drawn twice under EQUAL."""
    scene, frame = _start()
    frame.depth(Compare.LESS, True)
    for i in range(16):
        frame.submit(quad(i * 40, 0, 640 - i * 40, 200, 0.998 - i * 5e-7, col=rng.integers(60, 256, 4)))
    slanted = quad(0, 240, 640, 200, rng.uniform(0.1, 0.9, 6))
    slanted["pos"] *= rng.uniform(1, 4, (6, 1))
    frame.submit(slanted)
    frame.depth(Compare.EQUAL, False)
    frame.call("bindTexture", scene.texture(smooth_image(rng, 64, 1)))
    frame.submit(slanted)
    return scene


def second_unit(rng: Rng) -> Scene:
    """Unit 1 under the boot program, with its own sampler, in perspective; and a 24-wide REPEAT."""
    scene, frame = _start()
    video = scene.blank_texture(24, 16, TextureFormat.YUV420)
    scene.setup.upload_yuv(video, rng.bytes(384), rng.bytes(96), rng.bytes(96))
    frame.call("bindTexture", video)
    frame.submit(quad(0, 0, 640, 160, uv=CORNERS * 3 - 1))
    frame.call("bindTexture", WHITE)
    frame.call("bindTextureSlot", 1, scene.texture(smooth_image(rng, 64, 1)))
    frame.call("setSampleParamsSlot", 1, Filter.LINEAR, Wrap.MIRROR, Wrap.CLAMP)
    near = quad(0, 170, 640, 300, uv=CORNERS * 3 - 1, ocol=_corner_colors(rng, 0, 120))
    near["pos"] *= 0.02 + 0.2 * CORNERS[:, :1]
    frame.submit(near)
    return scene


def combiners(rng: Rng) -> Scene:
    """All 36 pairs of operations, with a different coordinate set on each unit."""
    scene, frame = _start()
    frame.program(BOOT_PROGRAM.replace("xyxy", "xyyx"))
    for unit in (0, 1):
        frame.call("bindTextureSlot", unit, scene.texture(smooth_image(rng, 64, 1)))
    for ops, cell in _cells(itertools.product(Combiner, Combiner), 6, 6):
        frame.call("setTexCombine", *ops)
        frame.submit(quad(*cell, col=_corner_colors(rng), ocol=_corner_colors(rng, 0, 60)))
    _show_alpha(frame, (cell for _, cell in _cells(range(36), 6, 6)))
    return scene


def blending(rng: Rng) -> Scene:
    """All 300 blend settings, over a background whose alpha varies."""
    scene, frame = _start()
    frame.call("bindTexture", scene.texture(smooth_image(rng, 128, 3)))
    frame.submit(quad(0, 0, 640, 480))
    frame.call("bindTexture", WHITE)
    for (equation, *factors), cell in _cells(itertools.product(Equation, Factor, Factor), 20, 15):
        frame.call("blendEquation", equation)
        frame.call("blendFunc", *factors)
        frame.submit(quad(*cell, col=_corner_colors(rng), ocol=_corner_colors(rng, 0, 90)))
    _show_alpha(frame, (cell for _, cell in _cells(range(300), 20, 15)))
    return scene


def sampling(rng: Rng) -> Scene:
    scene, frame = _start()
    frame.call("bindTexture", scene.texture(rng.integers(0, 256, (4, 8, 4), "u1")))
    for settings, (x, y, _, _) in _cells(itertools.product(Filter, Wrap, Wrap), 6, 3):
        frame.call("setSampleParams", *settings)
        frame.submit(quad(x, y, 96, 144, uv=CORNERS * 3 - 1))
    return scene


def texture_formats(rng: Rng) -> Scene:
    scene, frame = _start()
    frame.call("setSampleParams", Filter.NEAREST, Wrap.CLAMP, Wrap.CLAMP)
    frame.call("blendFunc", Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
    for (kind, bits), (x, y, _, _) in _cells(zip(TextureFormat, (16, 16, 32, 4, 8, 12), strict=True), 3, 2):
        width = 24 if kind == TextureFormat.YUV420 else 32
        handle = scene.blank_texture(width, 16, kind)
        if kind == TextureFormat.YUV420:
            scene.setup.upload_yuv(handle, rng.bytes(384), rng.bytes(96), rng.bytes(96))
        else:
            scene.setup.upload(handle, rng.integers(0, 256, 64 * bits, "u1"))
            scene.setup.call(
                "setTextureDataRegion", handle, 0, rect(8, 4, 16, 8), rng.bytes(16 * bits), 16 * bits
            )
        frame.call("bindTexture", handle)
        frame.submit(quad(x, y, 192, 224))
    return scene


def mipmaps(rng: Rng) -> Scene:
    """Each level has its own colour; the second texture has only its first three levels."""
    scene, frame = _start()
    for row, levels in enumerate((9, 3)):
        handle = scene.blank_texture(256, 256, mipmap=True)
        for level in range(levels):
            scene.setup.upload(handle, np.tile(rng.integers(60, 256, 4, "u1"), (256 >> level) ** 2), level)
        frame.call("bindTexture", handle)
        for i, scale in enumerate((0.3, 1.2, 1.7, 2.4, 3.4, 7, 17, 30, 70, 600)):
            frame.submit(quad(i * 64, row * 240, 64, 100, uv=CORNERS * (64, 100) * scale / 256))
            frame.submit(quad(i * 64, row * 240 + 110, 64, 100, uv=CORNERS * (4, 100) * scale / 256))
    return scene


def mip_slopes(rng: Rng) -> Scene:
    """Levels of an oblong texture that change across a triangle, on each unit and with each filter."""
    scene, frame = _start()
    handle = scene.blank_texture(256, 16, mipmap=True)
    for level in range(9):
        w, h = 256 >> level, max(16 >> level, 1)
        texels = np.tile(rng.integers(60, 256, 4, "u1"), w * h).tobytes()
        scene.setup.call("setTextureDataRegion", handle, level, rect(0, 0, w, h), texels, len(texels))
    for (unit, filtering, axis), cell in _cells(itertools.product((0, 1), Filter, (0, 1)), 2, 4):
        frame.call("bindTextureSlot", unit, handle)
        frame.call("bindTextureSlot", 1 - unit, WHITE)
        frame.call("setSampleParamsSlot", unit, filtering, Wrap.REPEAT, Wrap.REPEAT)
        vertices = quad(*cell, uv=CORNERS[:, :1] * ((60, 0), (0, 60))[axis])
        vertices["pos"] *= 1 + 3 * CORNERS[:, :1]
        frame.submit(vertices)
    return scene


def vu_opcodes(rng: Rng) -> Scene:
    """Every arithmetic instruction, its result shown as a colour, and then its alpha."""
    scene, frame = _start()
    frame.layout(48, (0, VertexFormat.FLOAT4), (16, VertexFormat.FLOAT4), (32, VertexFormat.FLOAT4))
    frame.constants(0, (0.22,) * 4, (0.4,) * 4, *rng.uniform(-0.6, 0.6, (4, 4)))
    tests = [f"{opcode.name} r1 r2" for opcode in Opcode if Opcode.ADD <= opcode <= Opcode.ATAN2]
    tests += [
        "shf r1 r2 wzxy 0b0101",
        "shf r1 r1 yzwx 15",
        "ldc r8 2; ldc r9 3; ldc r10 4; ldc r11 5; mulm r1 r8",
    ]
    tests += ["ldc r2 3; ldc r3 4; ldc r4 5; mulm r1 r1"]
    for (swizzle, test), cell in _cells(itertools.product(("xyzw", "wwww"), tests), 8, 6):
        frame.program(f"""ld r0 0; st pos r0; ld r1 1; ld r2 2; {test}
            ldc r5 0; mul r1 r5; ldc r5 1; add r1 r5; shf r1 r1 {swizzle} 15; st col r1""")
        signs = 1 if test.split()[0] in ("SQRT", "POW", "LOG") else rng.choice((-1, 1), (4, 8))
        operands = (rng.uniform(0.2, 0.95, (4, 8)) * signs)[CORNER_NUMBERS]
        frame.submit(np.column_stack([quad(*cell)["pos"], operands]).astype("<f4"))
    return scene


def vu_corners(rng: Rng) -> Scene:
    """Fresh registers, sign(0), mulm past r15, clamped ocol, early end, odd offsets, wide vertices."""
    scene, frame = _start()
    frame.constants(0, (0.3,) * 4, *rng.uniform(0, 0.5, (4, 4)))
    tests = (
        "ldc r1 0; add r2 r1; st col r2",
        "sign r2 r3; ldc r1 0; add r2 r1; st col r2",
        "ld r2 2; ldc r14 1; ldc r15 2; ldc r0 3; ldc r1 4; mulm r2 r14; st col r2",
        "ld r2 2; st col r2; ldc r1 0; sub r3 r1; st ocol r3",
    )
    cells = [cell for _, cell in _cells(range(8), 4, 2)]
    wide = np.column_stack([quad(*cells.pop())["pos"], rng.uniform(-0.2, 0.7, (6, 12))])
    frame.call("drawGeometry", Topology.TRIANGLES, 0, 6, wide.astype("<f4").tobytes())
    for test in tests:
        frame.program(f"ld r0 0; st pos r0; {test}")
        frame.submit(quad(*cells.pop(), col=_corner_colors(rng)))
    words = assemble(BOOT_PROGRAM) + assemble("st col r9")
    frame.call("uploadVUProgram", words, len(words))
    frame.submit(quad(*cells.pop(), col=_corner_colors(rng)))
    frame.layout(
        33,
        (1, VertexFormat.FLOAT4),
        (17, VertexFormat.FLOAT2),
        (25, VertexFormat.UNORM4),
        (29, VertexFormat.UNORM4),
    )
    frame.submit(
        np.pad(quad(*cells.pop(), col=_corner_colors(rng)).view("u1").reshape(6, 32), ((0, 0), (1, 0)))
    )
    return scene


def vu_layouts(rng: Rng) -> Scene:
    """Every input format through slots 1 to 7, with the components that a format lacks."""
    scene, frame = _start()
    frame.constants(0, (0.5,) * 4)
    settings = itertools.product(("xyzw", "wzyx"), VertexFormat, range(1, 8))
    for (swizzle, kind, slot), cell in _cells(settings, 14, 6):
        stride = 40 + 4 * slot
        frame.layout(stride, (stride - 16, VertexFormat.FLOAT4))
        frame.call("setVULayout", slot, 4 * slot - 4, kind)
        frame.program(f"""ld r0 0; st pos r0; ld r1 {slot}; ldc r2 0; mul r1 r2; add r1 r2
            shf r1 r1 {swizzle} 15; st ocol r1""")
        words = rng.uniform(-1, 1, (6, stride // 4)).astype("<f4")
        words[:, -4:] = quad(*cell)["pos"]
        frame.submit(words)
    return scene


def topologies(rng: Rng) -> Scene:
    """Lists and strips under each culling setting, in viewports, through all three draw calls."""
    scene, frame = _start()
    x = np.linspace(-1.2, 0.9, 11)
    strip = points(x, np.where(np.arange(11) % 2, -0.8, 0.7), 0.5)
    settings = itertools.product((Topology.TRIANGLES, Topology.TRIANGLE_STRIP), (1, -1), (0, 1), Winding)
    for i, ((topology, flip, cull, winding), cell) in enumerate(_cells(settings, 4, 4)):
        frame.call("viewport", *cell)
        frame.call("setCulling", cull)
        frame.call("setWinding", winding)
        vertices = packed(strip * (1, flip, 1, 1), col=rng.integers(60, 256, (11, 4)))
        if i % 3 == 0:
            frame.submit(vertices, topology)
        elif i % 3 == 1:
            frame.call("drawGeometryPacked", topology, 1, 10, vertices.tobytes())
        else:
            wide = np.column_stack([vertices["pos"], vertices["col"] / 255, np.zeros((11, 8))])
            frame.call("drawGeometry", topology, 1, 10, wide.astype("<f4").tobytes())
    return scene


def lines(rng: Rng) -> Scene:
    scene, frame = _start()
    frame.call("setCulling", 1)
    frame.call("clearDepth", 0.7)
    frame.depth(Compare.LESS, False)
    frame.call("bindTexture", scene.texture(smooth_image(rng, 64, 1) // 2 + 127))
    for topology in (Topology.LINES, Topology.LINE_STRIP):
        pos = rng.uniform((-1.2, -1.2, 0, 1), (1.2, 1.2, 1, 1), (25, 4)) * rng.uniform(1, 3, (25, 1))
        frame.submit(packed(pos, rng.uniform(0, 0.5, (25, 2)), rng.integers(90, 256, (25, 4))), topology)
    return scene


def call_order(rng: Rng) -> Scene:
    """Render textures, copies, uploads and clears in mid-frame, each seen only by later draws."""
    scene, frame = _start()
    target = scene.render_texture(128, 64)
    plain = scene.texture(smooth_image(rng, 64, 2))
    for row in range(3):
        frame.call("setRenderTarget", target)
        frame.call("viewport", 8, 4, 112, 48)
        frame.clear_all((60 * row, 90, 40, 255))
        frame.call("bindTexture", WHITE)
        frame.depth(Compare.LESS, True)
        frame.submit(quad(0, 0, 400, 300, 0.3, col=_corner_colors(rng)))
        frame.submit(quad(200, 100, 440, 380, 0.6, col=_corner_colors(rng)))
        frame.depth(Compare.ALWAYS, False)
        frame.call("setRenderTarget", SCREEN)
        frame.call("viewport", 0, 0, 640, 480)
        frame.call("bindTexture", target)
        frame.submit(quad(0, row * 160, 256, 128))
        frame.call("bindTexture", plain)
        frame.submit(quad(260, row * 160, 128, 128))
        frame.call("copyFbToTexture", rect(100, row * 160 + 20, 96, 64), rect(8, 16, 48, 32), plain)
        frame.submit(quad(390, row * 160, 128, 128))
        frame.upload(plain, smooth_image(rng, 64, 2))
    frame.call("releaseTexture", plain)
    frame.call("allocTexture", 0, TextureFormat.RGBA8888, 4, 4)
    frame.upload(plain, rng.integers(0, 256, (4, 4, 4), "u1"))
    frame.call("bindTexture", plain)
    frame.submit(quad(530, 0, 100, 100))
    return scene


def targets(rng: Rng) -> Scene:
    """Culling in a render texture, a copy from it with alpha, and a viewport that overhangs and stays."""
    scene, frame = _start()
    target = scene.render_texture(128, 128)
    copy = scene.blank_texture(64, 64)
    frame.call("setCulling", 1)
    frame.call("viewport", -32, 32, 512, 384)
    frame.call("setRenderTarget", target)
    frame.clear_all((200, 90, 40, 100))
    frame.submit(quad(80, 20, 60, 80, col=_corner_colors(rng)))
    frame.call("copyFbToTexture", rect(0, 0, 128, 128), rect(0, 0, 64, 64), copy)
    frame.call("setRenderTarget", SCREEN)
    frame.call("blendFunc", Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
    for i, handle in enumerate((target, copy)):
        frame.call("bindTexture", handle)
        frame.submit(quad(i * 320, 0, 320, 480))
    return scene


CASES = (
    *(fill_rule, clipping, depth_tests, combiners, blending, sampling, texture_formats, mipmaps),
    *(vu_opcodes, vu_layouts, topologies, lines, call_order),
    *(depth_precision, second_unit, mip_slopes, vu_corners, targets),
)
