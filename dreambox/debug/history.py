"""A pixel's history. Each value is read off the pipeline, by drawing one primitive with later stages off."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from dreambox.debug.calls import Color, color_of, describe, describe_arguments, texture_name
from dreambox.debug.replay.draw import Draw, Numbers, walk
from dreambox.debug.replay.probe import CLEAR, Probe
from dreambox.debug.replay.replayer import CLEARS, WRITES, Replayer, written_by
from dreambox.debug.vu_trace import number
from dreambox.plumbing.terminal import one_line
from dreambox.vdp import Combiner, Compare, Filter, Texture, TextureFormat, Wrap
from dreambox.vdp.capture import SCREEN, Capture, Event, Shape, Stack
from dreambox.vdp.constants import MAX_SIDE, TEXTURE_UNITS
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import Region, read_depths, write_depths
from dreambox.vu.instructions import COL, OCOL, TEX
from dreambox.vu.runner import Vectors

MAX_ENTRIES = 500
CANDIDATES_A_PASS = 32
BAND = 512  # rows of the widest texture that one upload can hold

Pixel = tuple[int, int]


class Stage(NamedTuple):
    name: str
    color: Color | None
    remark: str = ""
    texel: tuple[int, int, int, int] | None = None
    """The texture, level, x and y that it read."""


class Entry(NamedTuple):
    """Something that reached the pixel, and what it left there. `call` counts from 1."""

    call: int
    title: str
    stages: list[Stage]
    color: Color
    depth: float | None
    stack: Stack = ()
    primitive: int | None = None
    corners: tuple[int, ...] = ()

    @property
    def heading(self) -> str:
        return f"call {self.call}: {self.title}" if self.call else self.title

    @property
    def rows(self) -> list[Stage]:
        depth = "" if self.depth is None else f"depth {number(self.depth)}"
        return [*self.stages, Stage("leaves", self.color, depth)]


def pixel_histories(
    capture: Capture, pixels: Sequence[Pixel], texture: int = SCREEN, level: int = 0
) -> dict[Pixel, list[Entry]]:
    """For pixels of the screen, or of any texture by its number in the capture."""
    with closing(Replayer(capture)) as replayer:
        reader, watched = _Reader(replayer), replayer.textures[texture]
        histories = {
            at: [Entry(0, "at the frame's start", [], *reader.contents(watched, at, level))] for at in pixels
        }
        for call, (event, draw) in enumerate(walk(capture), 1):
            summaries, clears = {}, event.call in CLEARS and replayer.target is watched
            for at, history in histories.items():
                if draw and draw.target == texture and _holds(draw.reach, at):
                    entries = reader.follow(draw, event.stack, at, max(MAX_ENTRIES - len(history), 0))
                    history += entries or []
                    if entries is None:
                        summaries[at] = (
                            f"draw {draw.number}, not taken apart: the limit is {MAX_ENTRIES} entries"
                        )
                elif clears or _writes(event, texture, level, at):
                    summaries[at] = describe(capture, event)
            replayer.play(event)
            for at, title in summaries.items():
                histories[at].append(
                    Entry(call, title, [], *reader.contents(watched, at, level), event.stack)
                )
    return histories


def as_text(pixel: Pixel, history: list[Entry]) -> Iterator[str]:
    yield f"pixel {pixel[0]},{pixel[1]} is {history[-1].color[:3]}"
    for entry in history:
        yield f"  {entry.heading}"
        if entry.stack:
            yield f"    {'made by':15} {one_line(entry.stack[0])}"
        for name, color, remark, _ in entry.rows:
            yield f"    {name:15} {f'{color!s:21} ' if color else ''}{remark}".rstrip()


def _holds(region: Region, pixel: Pixel) -> bool:
    return all(at in range(MAX_SIDE)[side] for at, side in zip(pixel[::-1], region, strict=True))


def _writes(event: Event, texture: int, level: int, pixel: Pixel) -> bool:
    if event.call not in WRITES:
        return False
    written, written_level, region = written_by(event)
    return (written, written_level) == (texture, level) and _holds(region, pixel)


def _region(pixel: Pixel) -> Region:
    x, y = pixel
    return slice(y, y + 1), slice(x, x + 1)


class _Reader:
    def __init__(self, replayer: Replayer) -> None:
        self._replayer, self._vdp = replayer, replayer.vdp
        self._locator = cache(self._make_locator)

    def contents(self, texture: Texture, at: Pixel, level: int = 0) -> tuple[Color, float | None]:
        color = color_of(self._replayer.texels(texture, level)[_region(at)].item())
        return color, self._depth(texture, at) if texture.is_target else None

    def _depth(self, target: Texture, at: Pixel) -> float:
        return float(read_depths(self._vdp.core, target, _region(at)).item())

    def follow(self, draw: Draw, stack: Stack, at: Pixel, room: int) -> list[Entry] | None:
        """An entry for each primitive that covers the pixel, or None if there is no room for them."""
        first, end = draw.bounds
        near = np.flatnonzero(((first <= at) & (at < end)).all(axis=1))
        if not len(near):
            return []
        with Probe(self._replayer, draw) as probe:
            _show_plainly(probe)
            covering = list(islice(_covering(probe, near, at), room + 1))[::-1]
            if len(covering) > room:
                return None
            entries, target = [], self._replayer.textures[draw.target]
            contents = self.contents(target, at)[0], self._depth(target, at)
            for primitive in covering:
                corners = tuple(draw.corners[primitive].tolist())
                title = (
                    f"draw {draw.number}, {draw.kind} {primitive} (vertices {', '.join(map(str, corners))})"
                )
                vertices = draw.raw_outputs[draw.corners[[primitive]]]
                stages = list(self._stages(probe, vertices, at, *contents))
                contents = self._blend(probe, vertices, at, *contents)
                entries.append(Entry(draw.call, title, stages, *contents, stack, primitive, corners))
        return entries

    def _shade(self, probe: Probe, vertices: Vectors, at: Pixel, **outputs: float) -> Color:
        """What reaches the blender, with some outputs replaced."""
        vertices = vertices.copy()
        for name, value in outputs.items():
            vertices[:, :, {"col": COL, "ocol": OCOL}[name]] = value
        self._vdp.clear_color(CLEAR)
        probe.submit(vertices)
        return color_of(probe.read(_region(at)).item())

    def _stages(
        self, probe: Probe, vertices: Vectors, at: Pixel, color: Color, depth: float
    ) -> Iterator[Stage]:
        probe.reset()
        _show_plainly(probe)
        probe.set_tests(write=True, cull=probe.culls)
        if not any(self._shade(probe, vertices, at, col=1)):
            yield Stage("culling", None, "faces away, and is culled")
            return
        incoming = self._depth(probe.target, at)
        self._set_depth(probe, at, depth)
        probe.set_tests(probe.compare)
        passes = any(self._shade(probe, vertices, at, col=1))
        verdict = "fails" if not passes else "passes, and is written" if probe.writes_depth else "passes"
        yield Stage("depth test", None, f"{number(incoming)} {probe.compare.name} {number(depth)}: {verdict}")
        if passes:
            yield from self._shading(probe, vertices, at)
            state = self._replayer.state
            blend = (state[call, None] for call in (Call.BLEND_EQUATION, Call.BLEND_FUNC))
            how = "; ".join(describe_arguments(self._replayer.capture, event) for event in blend)
            yield Stage("blended with", color, how)

    def _shading(self, probe: Probe, vertices: Vectors, at: Pixel) -> Iterator[Stage]:
        probe.set_tests()
        yield Stage("vertex colour", self._shade(probe, vertices, at, ocol=0))
        offset = self._shade(probe, vertices, at, col=0)
        for unit in range(TEXTURE_UNITS):
            yield self._texel(probe, vertices, at, unit)
        probe.reset()
        probe.set_tests()
        probe.set_blending(adding=False)
        texture_op, vertex_op, texture_first = self._replayer.setting(Call.SET_TEX_COMBINE)[:3]
        source, second = self._shade(probe, vertices, at), self._shade(probe, vertices, at, ocol=0)
        self._vdp.set_tex_combine(Combiner(texture_op), Combiner.MUL)
        first = self._shade(probe, vertices, at, col=1, ocol=0)
        operands = "combiner 1, vertex colour" if texture_first else "vertex colour, combiner 1"
        yield Stage("combiner 1", first, f"{Combiner(texture_op).name}(texel 0, texel 1)")
        yield Stage("combiner 2", second, f"{Combiner(vertex_op).name}({operands})")
        yield Stage("offset colour", offset)
        yield Stage("source", source, "combiner 2 + offset colour")

    def _texel(self, probe: Probe, vertices: Vectors, at: Pixel, unit: int) -> Stage:
        """Either unit is sampled as unit 0, given its coordinates."""
        texture, vertices = self._replayer.bound(unit), vertices.copy()
        vertices[:, :, TEX, :2] = vertices[:, :, TEX, 2 * unit : 2 * unit + 2]
        smoothing, wrap_u, wrap_v = self._replayer.setting(Call.SET_SAMPLE_PARAMS, unit)[:3]
        self._vdp.bind_texture(texture)
        self._vdp.set_sample_params(Filter(smoothing), Wrap(wrap_u), Wrap(wrap_v))
        texel = self._shade(probe, vertices, at, col=1, ocol=0)
        if not texture:
            return Stage(f"texel {unit}", texel, "no texture")
        self._vdp.bind_texture(self._locator(texture.size, texture.levels > 1, texture.image.uploaded | 1))
        self._vdp.set_sample_params(Filter.NEAREST, Wrap(wrap_u), Wrap(wrap_v))
        place = int.from_bytes(self._shade(probe, vertices, at, col=1, ocol=0), "little")
        name = texture_name(self._replayer.capture, texture.handle)
        level, x, y = place >> 24, place & 0xFFF, place >> 12 & 0xFFF
        remark = f"{name}, level {level} at {x},{y}, {Filter(smoothing).name}"
        return Stage(f"texel {unit}", texel, remark, (texture.handle, level, x, y))

    def _make_locator(self, size: tuple[int, int], mipmap: bool, uploaded: int) -> Texture:
        """A texture whose texels spell their own x, y and level."""
        texture = self._replayer.add_texture(Shape(-1, TextureFormat.RGBA8888, *size, mipmap, False))
        for level in (level for level in range(texture.levels) if uploaded >> level & 1):
            x, y = (np.arange(max(side >> level, 1), dtype=np.uint32) for side in size)
            for top in range(0, len(y), BAND):
                band = (x | y[top : top + BAND, None] << 12 | level << 24).astype(np.uint32)
                self._vdp.set_texture_data_region(texture, (0, top, len(x), len(band)), band, level)
        return texture

    def _blend(
        self, probe: Probe, vertices: Vectors, at: Pixel, color: Color, depth: float
    ) -> tuple[Color, float]:
        """The primitive with all of the draw's state, over what the pixel held."""
        probe.reset()
        self._vdp.clear_color(color)
        self._set_depth(probe, at, depth)
        probe.submit(vertices)
        return color_of(probe.read(_region(at)).item()), self._depth(probe.target, at)

    def _set_depth(self, probe: Probe, at: Pixel, depth: float) -> None:
        write_depths(self._vdp.core, probe.target, np.array(depth, np.float32), _region(at))


def _covering(probe: Probe, candidates: Numbers, at: Pixel) -> Iterator[int]:
    """Those that cover the pixel, last first. A few at a time, or a pile would take quadratic work."""
    while len(candidates):
        start = max(len(candidates) - CANDIDATES_A_PASS, 0)
        found = start + np.flatnonzero(probe.on_top(candidates[start:], _region(at)))
        yield from candidates[found].tolist()
        candidates = candidates[: found[0] if len(found) else start]


def _show_plainly(probe: Probe) -> None:
    probe.untexture()
    probe.set_blending(adding=False)
    probe.set_tests(Compare.ALWAYS)
