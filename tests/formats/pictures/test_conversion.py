import os
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from dreambox import formats
from dreambox.cli import main
from dreambox.formats import Picture, PixelFormat, describe, read_picture, write_vbm

COLORS = np.array([[0, 0, 0, 0], [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 0, 255]], np.uint8)
# Holes that move, and frames that repeat.
FRAMES = COLORS[np.random.default_rng(0).integers(0, 4, (3, 6, 8))][[0, 1, 1, 1, 2]]
NOISE = np.random.default_rng(0).integers(0, 256, (8, 8, 4), np.uint8)


def convert(line, status=0):
    result = CliRunner().invoke(main, ["convert", *shlex.split(line)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def read(name):
    return read_picture(Path(name).read_bytes())


def frames_of(name):
    picture = read(name)
    return np.array([picture.rgba(frame) for frame in range(len(picture.frames))])


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture(autouse=True)
def samples(tmp_path):
    with chdir(tmp_path):
        Path("walk.vbm").write_bytes(write_vbm(Picture.from_rgba(FRAMES, 20).to(PixelFormat.RGBA5551)))
        Image.fromarray(NOISE).save("noise.png")
        yield


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.apng", "'é b.GIF'", "a.vbm --vbm-version 2"])
def test_an_animation_goes_there_and_back_exactly(name):
    assert convert(f"walk.vbm {name}") == ""
    assert convert(f"{shlex.quote(shlex.split(name)[0])} back.vbm") == ""
    assert Path("back.vbm").read_bytes() == Path("walk.vbm").read_bytes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.bundle", ""),
        ("a.gidf", "--format indexed8 --compress"),
        ("a_%03d.png", ""),
        ("%d.dds", ""),
        ("a.tif", ""),
    ],
)
def test_files_with_no_rate_lose_only_that(name, options):
    assert convert(f"walk.vbm {name} {options}") == f"{name}: lost the frame rate (20 a second)\n"
    assert convert(f"{name} back.vbm --fps 20") == ""
    assert Path("back.vbm").read_bytes() == Path("walk.vbm").read_bytes()


@pytest.mark.parametrize("name", ["a.ktx", "a.dds", "a.webp", "a.qoi", "a.tga"])
def test_a_still_keeps_all_32_bits(name):
    assert convert(f"noise.png {name}") == ""
    assert np.array_equal(frames_of(name), [NOISE])


def test_losses_are_measured():
    assert convert("noise.png a.vbm").splitlines() == [
        "a.vbm: lost colour precision: a channel is off by up to 8 of 255",
        "a.vbm: lost transparency: alpha is off by up to 8 of 255",
    ]
    assert "lost transparency" in convert("noise.png a.jpg")
    assert "frame count: 5 became 3" in convert("walk.vbm a.webp")
    assert "colour" not in convert("walk.vbm a.webp")
    assert "rate: 12.4 a second became 12" in convert("walk.vbm b.vbm --fps 12.4")
    assert "rate: 60 a second became 50" in convert("walk.vbm a.gif --fps 60")
    Image.new("RGBA", (2, 2), (255, 0, 0, 0)).save("hidden.png")
    assert "fully transparent" in convert("hidden.png a.ktx --format dxt1")


def test_a_bundle_is_widened_with_clear_pixels():
    for number in (1, 2):
        Image.new("RGB", (5, 1), "red").save(f"{number}.PNG")
    assert convert("%d.png a.bundle --format INDEXED8") == "a.bundle: lost the size: 5x1 became 8x1\n"
    assert frames_of("a.bundle")[1, 0, :, 3].tolist() == [255] * 5 + [0] * 3


@pytest.mark.parametrize(
    ("color", "format"),
    [
        ((1, 2, 3, 255), "rgb565"),
        ((1, 2, 3, 0), "rgba5551"),
        ((1, 2, 3, 99), "rgba4444"),
        ((132, 132, 132, 255), "rgba5551"),
        ((17, 17, 17, 255), "rgba4444"),
    ],
)
def test_vbm_gets_the_format_that_loses_least(color, format):
    Image.new("RGBA", (2, 2), color).save("flat.png")
    convert("flat.png flat.vbm")
    assert read("flat.vbm").format == format


def test_mipmaps_are_made_kept_and_dropped():
    convert("noise.png a.ktx --format dxt3 --mipmaps")
    assert convert("a.ktx a.dds") == ""
    assert (read("a.dds").levels, read("a.dds").frames) == (4, read("a.ktx").frames)
    assert convert("a.ktx a.png") == "a.png: lost the mip levels after the first\n"
    assert convert("a.ktx b.ktx --no-mipmaps") == ""
    convert("b.ktx c.ktx --mipmaps")
    assert (read("b.ktx").levels, read("c.ktx").frames[0][0]) == (1, read("a.ktx").frames[0][0])


def test_one_frame_can_be_taken():
    assert convert("walk.vbm a.ktx --frame 4") == ""
    assert np.array_equal(frames_of("a.ktx"), FRAMES[4:])


def test_uneven_delays_are_kept_or_become_repeats():
    first, *rest = map(Image.fromarray, FRAMES[[0, 1, 4]])
    first.save("uneven.png", save_all=True, append_images=rest, duration=[50, 150, 50])
    assert convert("uneven.png a.gif") == ""
    assert read("a.gif").delays == (0.05, 0.15, 0.05)
    assert convert("a.gif a.vbm") == "a.vbm: lost the frame count: 3 became 5, as longer ones are repeated\n"
    assert Path("a.vbm").read_bytes() == Path("walk.vbm").read_bytes()


def test_an_opaque_animation_with_repeats_stays_opaque():
    frames = COLORS[[1, 1, 3, 3, 3, 2]].reshape(-1, 1, 1, 4)
    Path("a.vbm").write_bytes(write_vbm(Picture.from_rgba(frames, 10).to(PixelFormat.RGB565)))
    for name in ("a.png", "a.gif"):
        assert convert(f"a.vbm {name}") == ""
        assert np.array_equal(frames_of(name), frames)


@pytest.mark.parametrize("first_alpha", [255, 0])
def test_a_gif_keeps_colours_that_are_one_step_apart(first_alpha):
    ramp = np.array([[(grey, grey, grey, 255) for grey in range(256)]], np.uint8)
    ramp[0, 0, 3] = first_alpha
    Image.fromarray(ramp).save("ramp.png")
    assert convert("ramp.png ramp.gif") == ""
    assert np.array_equal(frames_of("ramp.gif")[0, 0, 1:], ramp[0, 1:])


def test_numbered_frames_sort_by_number():
    for number in (9, 10, 11):
        Image.new("L", (1, 1), number).save(f"f{number}.png")
    convert("f%d.png a.png")
    assert frames_of("a.png")[:, 0, 0, 0].tolist() == [9, 10, 11]
    Image.new("L", (2, 1)).save("f10.png")
    assert "frame 1 is 2x1, and the first is 1x1" in convert("f%d.png a.png", 1)
    Path("f10.png").unlink()
    assert "f10.png is missing" in convert("f%d.png a.png", 1)


def test_deep_greys_are_scaled_and_photos_are_turned_upright():
    Image.fromarray(np.array([[0, 0x8080, 0xFFFF]], np.uint16)).save("deep.png")
    assert convert("deep.png a.ktx") == "a.ktx: lost precision beyond 8 bits a channel\n"
    assert frames_of("a.ktx")[0, 0, :, 0].tolist() == [0, 128, 255]
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("CMYK", (4, 2)).save("photo.JPG", exif=exif)
    assert frames_of("photo.JPG").tolist() == [[[[255] * 4] * 2] * 4]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("walk.vbm walk.vbm", "which is an input"),
        ("walk.vbm link.vbm", "which is an input"),
        ("old%d.png old%d.png", "which is an input"),
        ("noise.png old%d.png", "old7.png is there already"),
        ("walk.vbm a.ktx", "a.ktx: KTX holds one frame, not 5"),
        ("walk.vbm a.png --frame 5", "walk.vbm: it has frames 0 to 4"),
        ("noise.png a.bundle", "2 to 255 frames, not 1"),
        ("noise.png a.vbm --format dxt1", "cannot be dxt1"),
        ("noise.png a.png --format dxt1", "cannot be dxt1"),
        ("noise.png a.png --mipmaps", "no mipmaps"),
        ("noise.png a.png --compress", "GIDF bundles only"),
        ("noise.png a.png --vbm-version 2", "VBM files only"),
        ("walk.vbm a.gidf --fps 9", "no frame rate"),
        ("walk.vbm a.gif --fps nan", "frame rate must be"),
        ("noise.png a.doc", "a.doc: its extension"),
        ("cut.png noise.png", "cut.png: it is damaged"),
        ("none.png a.png", "none.png"),
        ("none%d.png a.png", "no file has such a name"),
        ("noise.png nowhere/a.png", "no folder nowhere"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(line, message):
    os.link("walk.vbm", "link.vbm")
    Image.new("L", (1, 1)).save("old0.png" if line.startswith("old") else "old7.png")
    Path("cut.png").write_bytes(Path("noise.png").read_bytes()[:99])
    before = folder()
    assert message in convert(line, 1)
    assert folder() == before


def test_an_output_replaces_neither_another_kind_of_file_nor_a_carts_own_art():
    Path("notes.png").write_text("not a picture")
    assert "is not in PNG format" in convert("noise.png notes.png", 1)

    Path("game").mkdir()
    Path("game/main.py").touch()
    Image.new("L", (1, 1)).save("game/art.png")
    assert "a cart's own files" in convert("noise.png game/art.png", 1)
    assert Image.open("game/art.png").size == (1, 1)


def test_a_build_can_be_run_again_in_a_cart():
    Path("game").mkdir()
    Path("game/main.py").touch()
    convert("noise.png game/a.ktx")
    convert("noise.png game/a.ktx --mipmaps")
    Path("game/a.ktx").rename("game/from_a_checkout.ktx")
    convert("noise.png game/from_a_checkout.ktx --mipmaps")
    assert read_picture(Path("game/from_a_checkout.ktx").read_bytes()).levels == 4


def test_a_path_may_be_a_string():
    assert formats.convert("noise.png", "noise.ktx") == []
    assert describe("noise.ktx").startswith("Format:  KTX\n")


def test_describe():
    convert("walk.vbm a.bundle --format indexed8 --compress")
    assert describe(Path("walk.vbm")).splitlines() == [
        "Format:  VBM, version 1",
        "Size:    8x6",
        "Pixels:  rgba5551",
        "Alpha:   on or off",
        "Frames:  5, 20 a second",
        "Levels:  1",
    ]
    assert "GIDF, compressed\nSize:    8x6\nPixels:  indexed8, 4 colours" in describe(Path("a.bundle"))
    assert "Changes: 0 to " in describe(Path("a.bundle"))
    assert describe(Path("noise.png")) == "Format:  PNG\nSize:    8x8\nAlpha:   translucent\nFrames:  1"
