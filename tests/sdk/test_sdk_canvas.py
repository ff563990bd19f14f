import io
import math
import string
import wave

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from sdk.sketches import BLACK, BLUE, GREEN, RED, WHITE, noise, quarter_colors, quarters

from dreambox import sdk


def test_many_sprites_at_once_are_the_same_as_one_by_one(console):
    canvas, image = sdk.Canvas(console.machine), sdk.Image(console.machine, noise(20, 12))
    random, count = np.random.default_rng(0), 1500
    places, scales = random.integers(0, 480, (count, 2)), random.integers(1, 3, count)
    angles, colors = random.random(count), random.integers(0, 256, (count, 4))
    sources = random.integers(1, 4, (count, 4)) * 2
    canvas.sprites(image, places, scale=scales, angle=angles, color=colors, source=sources, anchor=(0.5, 1))
    together = console.screen
    console.step()
    console.machine.vdp.clear_color(BLACK)
    with canvas:
        for place, scale, angle, color, source in zip(places, scales, angles, colors, sources, strict=True):
            canvas.sprite(
                image, *place, scale=scale, angle=angle, color=color, source=source, anchor=(0.5, 1)
            )
    console.step()
    assert together.any() and (console.screen == together).all()
    assert console.machine.vdp.stats.draws == 2


@pytest.mark.parametrize(
    ("options", "colors"),
    [
        ({"scale": 10, "angle": math.pi / 2}, [BLUE, RED, WHITE, GREEN]),
        ({"scale": (-10, 10)}, [GREEN, RED, WHITE, BLUE]),
        ({"scale": (20, 10), "source": (24, 0, 24, 48)}, [GREEN, GREEN, WHITE, WHITE]),
    ],
)
def test_turning_flipping_and_parts(console, options, colors):
    image = sdk.Image(console.machine, quarters(48, 48))
    sdk.Canvas(console.machine).sprite(image, 320, 240, anchor=(0.5, 0.5), **options)
    assert quarter_colors(console) == colors


def test_a_batch_keeps_the_order_of_calls(console):
    green = sdk.Image(console.machine, [[GREEN]])
    with sdk.Canvas(console.machine) as canvas:
        canvas.rect(0, 0, 4, 1, RED)
        canvas.sprite(green, 1, 0, scale=(3, 1))
        canvas.rect(2, 0, 2, 1, BLUE)
        canvas.sprites(green, [(3, 0)])
        canvas.sprites(green, [])
    assert console.screen[0, :5].tolist() == [list(color) for color in (RED, GREEN, BLUE, GREEN, BLACK)]


def test_the_built_in_font(console, assert_picture):
    machine = console.machine
    canvas, y = sdk.Canvas(machine), 0
    lines = [
        string.ascii_uppercase,
        string.ascii_lowercase,
        string.digits + "ÉéñüÅçíß←→↑↓°語",
        string.punctuation,
    ]
    machine.vdp.clear_color((40, 70, 130))
    for font in sdk.Font(machine, 12), canvas.font, sdk.Font(machine, 32, bold=True, italic=True, outline=2):
        canvas.text("\n".join(lines), 4, y, font=font)
        y += font.measure("\n".join(lines))[1]
    assert_picture(console.screen[:y], "pictures/font.png")


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_text_lies_where_it_is_measured_to(console, align, share):
    canvas = sdk.Canvas(console.machine)
    width, height = canvas.font.measure("MEASURE\r\nME")
    canvas.text("MEASURE\r\nME", 300, 100, align=align)
    y, x = np.nonzero(console.screen[..., 0])
    assert (x.min(), x.max() + 1) == pytest.approx((300 - share * width, 300 + (1 - share) * width), abs=2)
    assert 100 <= y.min() < 100 + height / 2 < y.max() < 100 + height


def test_a_truetype_font_is_as_pillow_draws_it_across_several_textures(disc):
    face = ImageFont.load_default(200)
    console, assets = disc({"a.ttf": face.font_bytes})
    canvas, font = sdk.Canvas(console.machine), assets.font("a.ttf", 200)
    assert len({glyph.texture for glyph in font.glyphs(string.ascii_uppercase)}) > 1
    for letter in "AZg":
        expected = Image.new("L", (640, 480))
        ImageDraw.Draw(expected).text((20, 30), letter, 255, face)
        console.machine.vdp.clear_color(BLACK)
        canvas.text(letter, 20, 30, font=font)
        assert np.abs(console.screen[..., 0] - np.asarray(expected, int)).max() <= 9  # half a 4-bit step


def test_a_press_and_a_release_each_last_one_frame(console):
    controls, seen = sdk.Controls(console.machine), []
    for action in console.press, None, console.release, None:
        if action:
            action("a")
        console.step()
        seen.append(
            (controls.pressed("b", "a"), controls.held(), controls.released("a"), controls.pressed("b"))
        )
    assert seen == [(1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 0)]


@pytest.mark.parametrize(
    ("buttons", "stick", "direction"),
    [((), (0.1, 0), (0, 0)), ((), (0, -1), (0, -1)), (("left", "up"), (1, 0), (-(0.5**0.5), 0.5**0.5))],
)
def test_direction(console, buttons, stick, direction):
    console.press(*buttons)
    console.machine.pads[0].tilt("left", *stick)
    console.step()
    assert sdk.Controls(console.machine).direction == pytest.approx(direction)


def test_a_save_outlives_the_console(boot, tmp_path):
    value = {"best": 12, "names": ["Zoë"]}
    assert sdk.save(boot(data_dir=tmp_path).machine, "game", value)
    assert sdk.load(boot(data_dir=tmp_path).machine, "game") == value


def test_trouble_with_a_save_is_logged_and_loses_nothing(console):
    machine = console.machine
    assert sdk.load(machine, "game", 7) == 7 and not console.log_lines
    machine.files.write_text("/ma/other", "{broken")
    assert sdk.load(machine, "other", 7) == 7 and "other" in console.log_lines[-1]
    sdk.save(machine, "game", 1)
    assert not sdk.save(machine, "game", "x" * (20 << 20)) and "not saved" in console.log_lines[-1]
    with pytest.raises(sdk.SdkError, match="JSON"):
        sdk.save(machine, "game", {1, 2})
    assert sdk.load(machine, "game") == 1


def test_a_sound_plays_with_its_settings(disc):
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, 48000, 0, "NONE", ""))
        wav.writeframes(np.full(2000, 9000, "<i2").tobytes())
    console, assets = disc({"a.wav": file.getvalue()})
    assets.sound("a.wav").play(pan=-1)
    console.step()
    assert console.sound[:, 0].all() and not console.sound[:, 1].any()


@pytest.mark.parametrize("options", [{"scale": 3}, {"antialias": True}])
def test_a_part_of_a_sheet_shows_none_of_its_neighbours_at_any_scale(boot, options):
    console = boot(**options)
    canvas, sheet = sdk.Canvas(console.machine), sdk.Image(console.machine, quarters(16, 16))
    canvas.sprite(sheet, 0, 0, source=(0, 0, 8, 8))
    canvas.sprites(sheet, [(20, 0)], source=(0, 0, 8, 8))
    assert console.screen[..., 0].any() and not console.screen[..., 1:].any()
