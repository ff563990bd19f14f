"""Each format against bytes written out by hand, or against Pillow."""

import io
import random
import struct

import numpy as np
import pytest
from PIL import Image

from dreambox.formats import (
    Bundle,
    FormatError,
    Picture,
    PixelFormat,
    read_gidf,
    read_picture,
    write_dds,
    write_gidf,
    write_ktx,
    write_vbm,
)
from dreambox.formats.pictures.files import dds, ktx, lz77

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def words(*numbers):
    return struct.pack(f"<{len(numbers)}H", *numbers)


def noise(width, height, frames=1):
    return Picture.from_rgba(np.random.default_rng(0).integers(0, 256, (frames, height, width, 4), np.uint8))


def patched(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def vbm(pixels, version=1, width=2, height=1, format=0, fps=15, frames=1, mips=0):
    return b".vbm" + struct.pack("<7i", version, width, height, format, fps, frames, mips) + pixels


@pytest.mark.parametrize(
    ("version", "format", "pixels", "expected"),
    [
        (1, 0, (0x7C00, 0x801F), [RED, [0, 0, 255, 0]]),
        (2, 0, (0x7C00, 0x801F), [[255, 0, 0, 0], BLUE]),
        (1, 1, (0xF0F0, 0x1234), [GREEN, [0x22, 0x33, 0x44, 0x11]]),
        (2, 2, (0xF800, 0x0410), [RED, [0, 130, 132, 255]]),
    ],
)
def test_vbm_pixels(version, format, pixels, expected):
    data = vbm(words(*pixels), version, format=format)
    assert read_picture(data + b"\n").rgba().tolist() == [expected]
    assert write_vbm(read_picture(data), version) == data


@pytest.mark.parametrize("format", range(3))
def test_every_vbm_pixel_value_survives_rgba(format):
    data = vbm(words(*range(65536)), width=256, height=256, format=format)
    picture = read_picture(data)
    assert write_vbm(picture.to(PixelFormat.RGBA8888).to(picture.format)) == data


def test_each_vbm_frame_holds_all_its_levels():
    data = vbm(words(*range(2 * (15 + 2 + 1))), width=5, height=3, format=2, fps=12, frames=2, mips=2)
    picture = read_picture(data)
    assert picture.frames[1] == [words(*range(18, 33)), words(33, 34), words(35)]
    assert picture.durations == (1 / 12, 1 / 12)
    assert write_vbm(picture) == data


def test_the_vdp_gets_its_own_formats_and_bit_order():
    assert read_picture(vbm(words(0x1234, 0), format=1)).for_vdp().frames == [[words(0x2341, 0)]]
    assert read_picture(vbm(words(0x7C00, 0x8000))).for_vdp().frames == [[bytes(RED + CLEAR)]]


def gidf(flags, width, base, diffs, palette=b""):
    data = b"GIDF" + struct.pack("<BBHHH", flags, len(diffs), width, 1, 0)
    data += b"IMG " + struct.pack("<HHI", width, 1, len(base)) + base
    data += palette and b"PAL " + struct.pack("<I", len(palette)) + palette
    for diff in diffs:
        data += b"DIFF" + struct.pack("<I", len(diff)) + b"".join(struct.pack("<HBB", *r) for r in diff)
    return data


BUNDLE_16 = gidf(0x0C, 2, words(0x801F, 0), [[(0xFC00, 1, 0)], [], [(0, 1, 0)]])
BUNDLE_8 = gidf(0x03, 4, b"\1\2\0\0", [[(2, 0, 0)], [(1, 0, 0)]], words(0, 0x001F, 0x03E0, 0))


def test_a_16_bit_bundle():
    bundle = read_gidf(BUNDLE_16)
    assert bundle.rgba(bundle.frames()).tolist() == [[[RED, CLEAR]], [[RED, BLUE]], [[RED, BLUE]]]
    assert bundle.rgba(bundle.diffs[0]["value"]).tolist() == [BLUE]
    assert bundle.rgba(bundle.diffs[1]["value"]).shape == (0, 4)
    assert write_gidf(Bundle.from_picture(bundle.to_picture())) == BUNDLE_16


def test_an_8_bit_bundle_is_padded_and_only_index_0_is_clear():
    frames, palette = np.array([[[1, 2]], [[2, 2]]]), np.array([0, 0x001F, 0x03E0], np.uint16)
    assert write_gidf(Bundle.from_frames(frames, palette)) == BUNDLE_8
    bundle, picture = read_gidf(BUNDLE_8), read_picture(BUNDLE_8)
    assert bundle.rgba(bundle.base).tolist() == picture.rgba().tolist() == [[RED, GREEN, CLEAR, CLEAR]]
    assert write_gidf(Bundle.from_picture(picture)) == BUNDLE_8


def test_the_base_images_size_overrides_the_headers():
    assert read_gidf(patched(BUNDLE_16, 6, words(99, 99))).base.shape == (1, 2)


@pytest.mark.parametrize("shape", [(255, 2, 2), (2, 256, 256)])
def test_the_largest_bundles_survive_compression(shape):
    frames = np.random.default_rng(0).integers(0, 3, shape)
    assert np.array_equal(read_gidf(write_gidf(Bundle.from_frames(frames), compress=True)).frames(), frames)


@pytest.mark.parametrize("shape", [(1, 2, 2), (256, 2, 2), (2, 257, 2), (2, 2, 257)])
def test_a_bundle_past_the_limits_is_refused(shape):
    with pytest.raises(FormatError, match="a bundle has"):
        Bundle.from_frames(np.zeros(shape))


def test_lz77_matches_may_overlap_and_are_never_written_at_distance_1():
    assert lz77.decompress(b"\x10\x09\0\0\x30ab\x10\x01\x00\x00junk", 9) == b"abababbbb"
    assert lz77.compress(b"a" * 21) == b"\x10\x15\0\0\x20aa\xf0\x01a"


@pytest.mark.parametrize("period", [1, 2, 17, 4096, 4097])
def test_lz77_round_trips_and_reaches_back_4096_bytes(period):
    data = (random.Random(period).randbytes(period) * 9000)[:9000]
    packed = lz77.compress(data)
    assert lz77.decompress(packed, len(data)) == data
    assert (len(packed) < len(data)) == (period <= 4096)


def ktx_file(kind, channels, internal, width, height, levels, order="<", faces=1):
    header = (0x04030201, kind, 1, channels, internal, channels, width, height, 0, 0, faces, len(levels), 8)
    data = b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack(f"{order}13I", *header) + b"metadata"
    return data + b"".join(struct.pack(f"{order}I", len(x)) + x + bytes(-len(x) % 4) for x in levels)


@pytest.mark.parametrize(
    ("kind", "channels", "order", "level"),
    [
        (0x8363, 0x1907, "<", words(0xF800, 0, 0x001F, 0)),
        (0x8363, 0x1907, "<", words(0xF800, 0x001F)),
        (0x8363, 0x1907, ">", b"\xf8\0\0\0\0\x1f\0\0"),
        (0x8033, 0x1908, "<", words(0xF00F, 0, 0x00FF, 0)),
        (0x8034, 0x1908, "<", words(0xF801, 0, 0x003F, 0)),
        (0x1401, 0x1908, ">", bytes(RED + BLUE)),
        (0x1401, 0x1907, "<", b"\xff\0\0?\0\0\xff?"),
        (0x1401, 0x80E1, "<", bytes(BLUE + RED)),
    ],
)
def test_ktx_pixels_padding_and_byte_order(kind, channels, order, level):
    assert read_picture(ktx_file(kind, channels, 0, 1, 2, [level], order)).rgba().tolist() == [[RED], [BLUE]]


def test_a_written_ktx_has_what_the_sdks_loader_looks_for():
    picture = Picture(1, 2, PixelFormat.RGB565, [[words(1, 2), words(3)]])
    header = struct.pack("<13I", 0x04030201, 0x8363, 2, 0x1907, 0x8D62, 0x1907, 1, 2, 0, 0, 1, 2, 0)
    assert write_ktx(picture)[12:] == header + words(8, 0, 1, 0, 2, 0) + words(4, 0, 3, 0)


@pytest.mark.parametrize(
    ("write", "format"), [(write_ktx, f) for f in ktx.FORMATS] + [(write_dds, f) for f in dds.FORMATS]
)
def test_textures_keep_their_format_and_levels(write, format):
    picture = noise(13, 6).with_mipmaps().to(format)
    assert picture.levels == 4
    assert read_picture(write(picture)) == picture


@pytest.mark.parametrize("format", dds.FORMATS)
def test_pillow_reads_our_dds(format):
    picture = noise(13, 6).with_mipmaps().to(format)
    theirs = np.asarray(Image.open(io.BytesIO(write_dds(picture))).convert("RGBA"), int)
    assert abs(theirs - picture.rgba()).max() <= 1  # it rounds down


@pytest.mark.parametrize(
    ("mode", "pixel_format", "ours"),
    [
        ("RGB", None, "rgba8888"),
        ("RGBA", None, "rgba8888"),
        ("L", None, "rgba8888"),
        ("RGBA", "DXT1", "dxt1"),
        ("RGBA", "BC2", "dxt3"),
        ("RGBA", "DXT5", "rgba8888"),
    ],
)
def test_we_read_pillows_dds(mode, pixel_format, ours):
    file = io.BytesIO()
    Image.fromarray(noise(13, 6).rgba()).convert(mode).save(file, "DDS", pixel_format=pixel_format)
    picture = read_picture(file.getvalue())
    assert picture.format == ours
    assert np.array_equal(picture.rgba(), Image.open(file).convert("RGBA"))


@pytest.mark.parametrize("format", [PixelFormat.DXT1, PixelFormat.DXT3])
def test_dxt_is_exact_for_two_colours_and_holes(format):
    choices = np.random.default_rng(0).integers(0, 3, (70, 9))
    choices[:8], choices[8:16], choices[16:24] = 0, 2, choices[16:24] % 2
    rgba = np.array([RED, GREEN, CLEAR], np.uint8)[choices]
    result = Picture.from_rgba([rgba]).to(format).rgba()
    assert np.array_equal(result[..., 3], rgba[..., 3])
    assert np.array_equal(result[choices < 2], rgba[choices < 2])


def test_dxt3_follows_a_gradient():
    y, x = np.indices((16, 16))
    rgba = np.dstack([x * 16, 255 - x * 16, x * 8, 17 + y // 2 * 34 % 238]).astype(np.uint8)
    error = abs(Picture.from_rgba([rgba]).to(PixelFormat.DXT3).rgba().astype(int) - rgba)
    assert error[..., :3].max() <= 5
    assert error[..., 3].max() == 0


def test_a_palette_is_exact_up_to_255_colours_and_near_beyond():
    y, x = np.indices((32, 32))
    rgba = np.dstack([x * 8, y * 8, x * 0, x * 0 + 255]).astype(np.uint8)
    few, many = (Picture.from_rgba([part]).to(PixelFormat.RGBA5551) for part in (rgba[:15, :17], rgba))
    assert np.array_equal(few.to(PixelFormat.INDEXED8).rgba(), few.rgba())
    assert 0 < abs(many.to(PixelFormat.INDEXED8).rgba().astype(int) - many.rgba()).max() <= 17


def test_mipmaps_average_only_what_can_be_seen():
    picture = Picture.from_rgba([np.array([[RED, [0, 255, 0, 0]]], np.uint8)]).with_mipmaps()
    assert picture.rgba(0, 1).tolist() == [[[255, 0, 0, 128]]]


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
