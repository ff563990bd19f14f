"""The `vdp_*` imports where a picture cannot show them: results, and bad calls."""

import struct

import pytest
from vdp.drawing import CORNERS, at_pixels
from vdp.straight_programs import END, Gives, program

from dreambox import Console, DreamboxError
from dreambox.vdp import Compare, Filter, TextureFormat, Topology, Wrap

QUAD = at_pixels(CORNERS * (640, 480)).tobytes()
DRAW = ("vdp_submitVU", Topology.TRIANGLES, QUAD, len(QUAD))
TEXTURE = ("vdp_allocTexture", 0, TextureFormat.RGBA8888, 1, 1)


def rect(*values):
    return struct.pack("<4i", *values)


@pytest.fixture
def run(tmp_path):
    def run(*calls):
        (tmp_path / "cart.wasm").write_bytes(program(*calls))
        with Console(tmp_path / "cart.wasm") as console:
            console.step()
            return console.screen[0, 0].tolist(), console.log_lines

    return run


def test_results(run):
    assert run(
        (*TEXTURE, Gives(0)),
        ("vdp_allocRenderTexture", 4, 4, Gives(1)),
        ("vdp_allocTexture", 0, TextureFormat.RGB565, 3, 4, Gives(-1)),
        ("vdp_allocRenderTexture", 1024, 1024, Gives(-1)),
        ("vdp_getUsage", Gives(4 + 128)),
        ("vdp_releaseTexture", 0),
        (*TEXTURE, Gives(0)),
        ("vdp_clearStencil", 1),
        ("vdp_clearDepth", 0.5),
        ("vdp_submitDepthQuery", 0.25, Compare.LESS, 630, 0, 20, 3),
        ("vdp_getDepthQueryResult", Gives(30)),
        ("vdp_getDepthQueryResult", Gives(0)),
    ) == ([0, 0, 0], [])


def test_a_wrong_result_would_be_noticed(run):
    with pytest.raises(DreamboxError, match="unreachable"):
        run(("vdp_getUsage", Gives(1)))


def test_an_upload_is_sized_by_its_texture_and_not_by_its_length(run):
    upload = ("vdp_setTextureDataRegion", 0, 0, 0, bytes([1, 2, 3, 4]), 1)
    assert run(TEXTURE, upload, ("vdp_bindTexture", 0), DRAW) == ([1, 2, 3], [])


def test_a_released_handle_binds_white(run):
    assert run(
        TEXTURE, TEXTURE, ("vdp_bindTexture", 1), ("vdp_releaseTexture", 0), ("vdp_bindTexture", 0), DRAW
    ) == ([255] * 3, [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("vdp_bindTexture", 5), "handle 5"),
        (("vdp_bindTextureSlot", 2, 0), "unit 2"),
        (("vdp_setSampleParamsSlot", -1, Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP), "unit -1"),
        (("vdp_releaseTexture", -1), "handle -1"),
        (("vdp_setRenderTarget", 0), "not a render texture"),
        (("vdp_setTextureData", 0, 1, bytes(4), 4), "no level 1"),
        (("vdp_setTextureDataRegion", 0, 0, rect(1, 0, 2**31 - 1, 1), bytes(4), 4), "rect"),
        (("vdp_setTextureDataYUV", 0, 0, 0, 0, 0, 0, 0), "not YUV420"),
        (("vdp_copyFbToTexture", rect(0, 0, -1, 1), rect(0, 0, 1, 1), 0), "rect"),
        (("vdp_viewport", 0, 0, -1, 1), "rect"),
    ],
)
def test_calls_that_are_ignored_with_one_line(run, call, message):
    color, (line,) = run(TEXTURE, call, DRAW)
    assert color == [255] * 3 and call[0] in line and message in line


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("vdp_clearColor", END - 3), "`color`.*outside"),
        (("vdp_submitVU", 2, END - 10, 11), "`data`.*outside"),
        (("vdp_submitVU", 2, 0, -1), "`data`.*outside"),
        (("vdp_drawGeometry", 2, 2**26, 3, 0), "`vertices`.*outside"),
        (("vdp_drawGeometryPacked", 2, -1, 3, 0), "`vertices`.*outside"),
        (("vdp_setTextureData", 0, 0, END - 3, 0), "`data`.*outside"),
        (("vdp_setTextureData", 0, 0, -1, 0), "`data`.*outside"),
        (("vdp_setTextureDataRegion", 0, 0, END, 0, 0), "`rect`.*outside"),
        (("vdp_copyFbToTexture", 0, END - 15, 0), "`destination`.*outside"),
        (("vdp_setVUCData", 0, END - 15), "`vector`.*outside"),
        (("vdp_setVUCData", 16, 0), "constant slot 16"),
        (("vdp_setVULayout", 8, 0, 0), "input slot 8"),
        (("vdp_setVUStride", 0), "stride is 0"),
        (("vdp_uploadVUProgram", 0, 260), "64 words"),
        (("vdp_depthFunc", 0x208), "0x208.*compare"),
        (("vdp_allocTexture", 0, 6, 4, 4), "`format` is 6"),
    ],
)
def test_calls_that_stop_the_cart(run, call, message):
    with pytest.raises(DreamboxError, match=f"(?s){call[0]}.*{message}"):
        run(TEXTURE, call)
