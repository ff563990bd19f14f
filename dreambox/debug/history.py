"""A pixel's history. Each value is read off the pipeline, by drawing one primitive with later stages off."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from dreambox.debug.calls import Color, color_of, describe, describe_arguments, texture_name
from dreambox.debug.draw import Draw, Numbers, walk
from dreambox.debug.player import CLEARS, Player
from dreambox.debug.probe import CLEAR, Probe
from dreambox.debug.vu_trace import number
from dreambox.vdp import Combiner, Compare, Filter, Texture, TextureFormat, Wrap
from dreambox.vdp.capture import SCREEN, Capture, Stored
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import Region, read_depths, write_depths
from dreambox.vu.instructions import COL, OCOL, TEX
from dreambox.vu.runner import Vectors

MAX_ENTRIES = 500
CANDIDATES_A_PASS = 32

Pixel = tuple[int, int]


class Stage(NamedTuple):
    name: str
    color: Color | None
    remark: str = ""


class Entry(NamedTuple):
    """Something that reached the pixel, and what it left there. `call` counts from 1."""

    call: int
    title: str
    stages: list[Stage]
    color: Color
    depth: float

    @property
    def heading(self) -> str:
        return f"call {self.call}: {self.title}" if self.call else self.title

    @property
    def rows(self) -> list[Stage]:
        return [*self.stages, Stage("leaves", self.color, f"depth {number(self.depth)}")]


def pixel_histories(capture: Capture, pixels: Sequence[Pixel]) -> dict[Pixel, list[Entry]]:
    """For pixels of the screen."""
    with closing(Player(capture)) as player:
        reader = _Reader(player)
        screen = player.textures[SCREEN]
        histories = {
            at: [Entry(0, "at the frame's start", [], *reader.contents(screen, at))] for at in pixels
        }
        for call, (event, draw) in enumerate(walk(player), 1):
            summaries = dict.fromkeys(pixels, describe(capture, event)) if event.call in CLEARS else {}
            for at, history in histories.items():
                if draw and draw.target is screen:
                    entries = reader.follow(draw, call, at, max(MAX_ENTRIES - len(history), 0))
                    history += entries or []
                    if entries is None:
                        summaries[at] = (
                            f"draw {draw.number}, not taken apart: the limit is {MAX_ENTRIES} entries"
                        )
            player.play(event)
            for at, title in summaries.items() if player.target is screen else ():
                histories[at].append(Entry(call, title, [], *reader.contents(screen, at)))
    return histories


def as_text(pixel: Pixel, history: list[Entry]) -> Iterator[str]:
    yield f"pixel {pixel[0]},{pixel[1]} is {history[-1].color[:3]}"
    for entry in history:
        yield f"  {entry.heading}"
        for name, color, remark in entry.rows:
            yield f"    {name:15} {f'{color!s:21} ' if color else ''}{remark}".rstrip()


def _region(pixel: Pixel) -> Region:
    x, y = pixel
    return slice(y, y + 1), slice(x, x + 1)


class _Reader:
    def __init__(self, player: Player) -> None:
        self._player, self._vdp = player, player.vdp
        self._locator = cache(self._make_locator)

    def contents(self, target: Texture, at: Pixel) -> tuple[Color, float]:
        depth = read_depths(self._vdp.core, target, _region(at)).item()
        return color_of(self._player.texels(target)[_region(at)].item()), depth

    def follow(self, draw: Draw, call: int, at: Pixel, room: int) -> list[Entry] | None:
        """An entry for each primitive that covers the pixel, or None if there is no room for them."""
        first, end = draw.bounds
        near = np.flatnonzero(((first <= at) & (at < end)).all(axis=1))
        if not len(near):
            return []
        with Probe(self._player, draw) as probe:
            _show_plainly(probe)
            covering = list(islice(_covering(probe, near, at), room + 1))[::-1]
            if len(covering) > room:
                return None
            entries, contents = [], self.contents(draw.target, at)
            for primitive in covering:
                corners = draw.corners[primitive]
                title = (
                    f"draw {draw.number}, {draw.kind} {primitive} (vertices {', '.join(map(str, corners))})"
                )
                vertices = draw.raw_outputs[corners][None]
                stages = list(self._stages(probe, vertices, at, *contents))
                contents = self._blend(probe, vertices, at, *contents)
                entries.append(Entry(call, title, stages, *contents))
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
        incoming = self.contents(probe.target, at)[1]
        self._set_depth(probe, at, depth)
        probe.set_tests(probe.compare)
        passes = any(self._shade(probe, vertices, at, col=1))
        verdict = "fails" if not passes else "passes, and is written" if probe.writes_depth else "passes"
        yield Stage("depth test", None, f"{number(incoming)} {probe.compare.name} {number(depth)}: {verdict}")
        if passes:
            yield from self._shading(probe, vertices, at)
            state = self._player.state
            blend = (state[call, None] for call in (Call.BLEND_EQUATION, Call.BLEND_FUNC))
            how = "; ".join(describe_arguments(self._player.capture, event) for event in blend)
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
        texture_op, vertex_op, texture_first = self._player.setting(Call.SET_TEX_COMBINE)[:3]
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
        texture, vertices = self._player.bound(unit), vertices.copy()
        vertices[:, :, TEX, :2] = vertices[:, :, TEX, 2 * unit : 2 * unit + 2]
        smoothing, wrap_u, wrap_v = self._player.setting(Call.SET_SAMPLE_PARAMS, unit)[:3]
        self._vdp.bind_texture(texture)
        self._vdp.set_sample_params(Filter(smoothing), Wrap(wrap_u), Wrap(wrap_v))
        texel = self._shade(probe, vertices, at, col=1, ocol=0)
        if not texture:
            return Stage(f"texel {unit}", texel, "no texture")
        self._vdp.bind_texture(self._locator(texture.size, texture.levels > 1, texture.image.uploaded | 1))
        self._vdp.set_sample_params(Filter.NEAREST, Wrap(wrap_u), Wrap(wrap_v))
        place = int.from_bytes(self._shade(probe, vertices, at, col=1, ocol=0), "little")
        name = texture_name(self._player.capture, texture.handle)
        where = f"level {place >> 24} at {place & 0xFFF},{place >> 12 & 0xFFF}"
        return Stage(f"texel {unit}", texel, f"{name}, {where}, {Filter(smoothing).name}")

    def _make_locator(self, size: tuple[int, int], mipmap: bool, uploaded: int) -> Texture:
        """A texture whose texels spell their own x, y and level."""
        stored = Stored(-1, TextureFormat.RGBA8888, *size, mipmap, is_target=False)
        for level in range(uploaded.bit_length()):
            if uploaded >> level & 1:
                x, y = (np.arange(max(side >> level, 1), dtype=np.uint32) for side in size)
                stored.levels[level] = (x | y[:, None] << 12 | level << 24).astype(np.uint32)
        return self._player.add_texture(stored)

    def _blend(
        self, probe: Probe, vertices: Vectors, at: Pixel, color: Color, depth: float
    ) -> tuple[Color, float]:
        """The primitive with all of the draw's state, over what the pixel held."""
        probe.reset()
        self._vdp.clear_color(color)
        self._set_depth(probe, at, depth)
        probe.submit(vertices)
        return self.contents(probe.target, at)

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
