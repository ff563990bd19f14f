import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sdk.sketches import BLACK

from dreambox import sdk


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


def test_a_size_need_not_be_whole(console):
    small, between, large = (sdk.Font(console.machine, size).measure("M" * 9)[0] for size in (20, 22.5, 25))
    assert small < between < large
