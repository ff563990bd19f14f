"""A file of any kind that cannot be read is refused with its cause."""

import pytest
from formats.pictures.samples import (
    BUNDLE_16,
    bmp,
    dx10_dds,
    gidf,
    gif,
    gif_frame,
    ktx_file,
    noise,
    patched,
    vbm,
)

from dreambox.formats import FormatError, read_picture, write_dds

DDS = write_dds(noise(4, 4))
BAD = {
    "cut short: frame 1": vbm(bytes(6), frames=2),
    "cut short: the header": b".vbm",
    "version is 3": vbm(b"", version=3),
    "format is -1": vbm(b"", format=-1),
    "60000x60000": vbm(b"", width=60_000, height=60_000),
    "pixels in all": vbm(b"", width=4096, height=4096, frames=3),
    "0 frames": vbm(b"", frames=0),
    "3 mip levels": vbm(b"", mips=2),
    "0 mip levels": vbm(b"", mips=-1),
    "rate is -1": vbm(bytes(8), frames=2, fps=-1),
    "flags are 0x07": patched(BUNDLE_16, 4, b"\7"),
    "cut short: diff 2": BUNDLE_16[:-1],
    "outside 2x1": gidf(0x0C, 2, bytes(4), [[(1, 2, 0)], []]),
    "does not lead back": gidf(0x0C, 2, bytes(4), [[(1, 1, 0)], []]),
    "base image has 8 bytes": gidf(0x0C, 2, bytes(8), [[], []]),
    "uses index 2": gidf(0x03, 4, b"\2\0\0\0", [[], []], bytes(4)),
    "before its start": gidf(0x1C, 2, b"\x10\4\0\0\x80\0\1\0", [[], []]),
    "compressed data is cut": gidf(0x1C, 2, b"\x10\4\0\0\0abc", [[], []]),
    "LZ77 of 4 bytes": gidf(0x1C, 2, b"\x10\xff\xff\xff", [[], []]),
    "KTX 2": b"\xabKTX 20\xbb\r\n\x1a\n",
    "cube map": ktx_file(0x1401, 0x1908, 0, 1, 1, [bytes(4)], faces=6),
    "0x8d64": ktx_file(0, 0, 0x8D64, 4, 4, [bytes(8)]),
    "level 0 has 4 bytes": ktx_file(0, 0, 0x83F0, 4, 4, [bytes(4)]),
    "1x1 level has 8 bytes": ktx_file(0x1401, 0x1908, 0, 1, 1, [bytes(8)]),
    "cut short: the 4x4 level": DDS[:-1],
    "masks make no sense": patched(DDS, 92, b"\5"),
    "or a volume": patched(DDS, 112, b"\0\2"),
    "not an image": b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n",
    "more than the limit": b"P6 60000 60000 255\n",
    "damaged or cut short": b"P6 9 9 255\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_named_with_its_cause(cause):
    with pytest.raises(FormatError, match=f"^hero: .*{cause}"):
        read_picture(BAD[cause], "hero")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (dx10_dds(66, bytes(8)), "pixels or compression is not supported"),
        (bmp(32, (0, 0), (1, 2, 4), method=5), "pixels or compression is not supported"),
        (bmp(32, (0, 0))[:-1], "cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG header is damaged or cut short"),
        (gif(gif_frame(0), gif_frame(1))[:-3], "cut short"),
        (b"", "it is empty"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_true_cause(data, message):
    with pytest.raises(FormatError, match=message):
        read_picture(data)
