"""A capture's events in words."""

import struct

import numpy as np

from dreambox import vu
from dreambox.debug.replay.replayer import Setting
from dreambox.debug.vu_trace import number, vector
from dreambox.vdp import Combiner, Compare, Equation, Factor, Filter, Topology, Winding, Wrap
from dreambox.vdp.capture import SCREEN, Capture, Event, Note
from dreambox.vdp.front.commands import Call

Color = tuple[int, ...]  # red, green, blue and alpha, from 0 to 255


def color_of(word: int) -> Color:
    return tuple((int(word) & 0xFFFFFFFF).to_bytes(4, "little"))


def float_of(bits: int) -> float:
    return float(struct.unpack("f", struct.pack("i", bits))[0])


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def texture_name(capture: Capture, texture: int) -> str:
    if texture < 0:
        return "none"
    return "the screen" if texture == SCREEN else f"texture {capture.textures[texture].handle}"


def texture_shape(capture: Capture, texture: int) -> str:
    stored = capture.textures[texture]
    kind = "render target" if stored.is_target else stored.format.name + " mipmapped" * stored.mipmap
    return f"{stored.width}x{stored.height} {kind}"


def setting_name(setting: Setting) -> str:
    call, slot = setting
    name = call.name.lower().removeprefix("set_").removeprefix("upload_")
    return name if slot is None else f"{name} {slot}"


def describe(capture: Capture, event: Event) -> str:
    return f"{event.call.name.lower()}({describe_arguments(capture, event)})"


def describe_arguments(capture: Capture, event: Event) -> str:
    return ", ".join(map(str, _arguments(capture, event)))


def _arguments(capture: Capture, event: Event) -> list[object]:
    a, size = event.arguments, counted(len(event.data), "byte")
    match event.call:
        case Call.DEPTH_WRITE | Call.SET_CULLING:
            return ["on" if a[0] else "off"]
        case Call.DEPTH_FUNC:
            return [Compare(a[0]).name]
        case Call.BLEND_EQUATION:
            return [Equation(a[0]).name]
        case Call.BLEND_FUNC:
            return [Factor(a[0]).name, Factor(a[1]).name]
        case Call.BIND_TEXTURE:
            return [a[0], texture_name(capture, a[1])]
        case Call.SET_SAMPLE_PARAMS:
            return [a[0], Filter(a[1]).name, Wrap(a[2]).name, Wrap(a[3]).name]
        case Call.SET_TEX_COMBINE:
            return [Combiner(a[0]).name, Combiner(a[1]).name, *(["texture first"] if a[2] else [])]
        case Call.SET_WINDING:
            return [Winding(a[0]).name]
        case Call.VIEWPORT:
            return [*a[:4]]
        case Call.SET_VU_CDATA:
            return [a[0], *map(vector, np.frombuffer(event.data, "<f4").reshape(-1, 4))]
        case Call.SET_VU_LAYOUT:
            return [a[0], f"offset {a[1]}", vu.VertexFormat(a[2]).name]
        case Call.SET_VU_STRIDE:
            return [a[0]]
        case Call.UPLOAD_VU_PROGRAM:
            return [counted(len(event.data) // 4, "word")]
        case Call.SUBMIT_VU | Call.DRAW_GEOMETRY:
            return [Topology(a[0]).name, size]
        case Call.SET_TEXTURE_DATA:
            return [texture_name(capture, a[0]), f"level {a[1]}", *([a[3:7]] if a[2] else []), size]
        case Call.SET_TEXTURE_DATA_YUV:
            return [texture_name(capture, a[0]), size]
        case Call.COPY_FB_TO_TEXTURE:
            return [a[1:5], a[5:9], texture_name(capture, a[0])]
        case Call.SUBMIT_DEPTH_QUERY:
            return [number(float_of(a[0])), Compare(a[1]).name, *a[2:6]]
        case Call.CLEAR_COLOR:
            return [*color_of(a[0])]
        case Call.CLEAR_DEPTH:
            return [number(float_of(a[0]))]
        case Note.GET_DEPTH_QUERY_RESULT:
            return [f"which gave {a[0]:,}"]
        case Note.ALLOC_TEXTURE:
            return [texture_shape(capture, a[0]), f"which gave {texture_name(capture, a[0])}"]
    return [texture_name(capture, a[0])]
