import math

import numpy as np
import pytest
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
        ({"scale": [10, -10]}, [BLUE, WHITE, RED, GREEN]),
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


@pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
def test_text_lies_where_it_is_measured_to(console, align, share):
    canvas = sdk.Canvas(console.machine)
    width, height = canvas.font.measure("MEASURE\r\nME")
    canvas.text("MEASURE\r\nME", 300, 100, align=align)
    y, x = np.nonzero(console.screen[..., 0])
    assert (x.min(), x.max() + 1) == pytest.approx((300 - share * width, 300 + (1 - share) * width), abs=2)
    assert 100 <= y.min() < 100 + height / 2 < y.max() < 100 + height


@pytest.mark.parametrize("options", [{"scale": 3}, {"antialias": True}])
def test_a_part_of_a_sheet_shows_none_of_its_neighbours_at_any_scale(boot, options):
    console = boot(**options)
    canvas, sheet = sdk.Canvas(console.machine), sdk.Image(console.machine, quarters(16, 16))
    canvas.sprite(sheet, 0, 0, source=(0, 0, 8, 8))
    canvas.sprites(sheet, [(20, 0)], source=(0, 0, 8, 8))
    assert console.screen[..., 0].any() and not console.screen[..., 1:].any()
