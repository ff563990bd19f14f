import numpy as np
import pytest
from PIL import Image
from sdk.sketches import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    as_sprite,
    colors_at,
    encoded,
    facing_scene,
    noise,
    quarter_colors,
    quarters,
    wall,
)

from dreambox import sdk
from dreambox.formats import Picture, PixelFormat, write_ktx
from dreambox.vdp import TextureFormat


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (64, 32), (41, 55), (640, 480)])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_sprite_of_any_size_is_exact(console, size, smooth):
    pixels = noise(*size)
    assert (as_sprite(console, sdk.Image(console.machine, pixels, smooth=smooth)) == pixels[..., :3]).all()


@pytest.mark.parametrize("size", [(64, 64), (100, 37), (2100, 1300), (5000, 200)])
def test_an_image_of_any_size_covers_a_mesh_and_tiles(console, size):
    image = sdk.Image(console.machine, quarters(*size))
    facing_scene(console).draw(wall(tiles=2), texture=image, program=sdk.UNLIT)
    assert colors_at(console, (-0.75, 0.75), (0.75, 0.75), (0.25, -0.75), (0.75, -0.75)) == [
        RED,
        GREEN,
        BLUE,
        WHITE,
    ]
    assert console.machine.vdp.get_usage() <= 4 << 20


def test_a_reduced_sprite_keeps_its_size_on_the_screen(console):
    sdk.Canvas(console.machine).sprite(sdk.Image(console.machine, quarters(2400, 2400)), 80, 0, scale=0.2)
    assert quarter_colors(console) == [RED, GREEN, BLUE, WHITE]
    assert not console.screen[:, 561:].any()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_every_mode_shows_as_pillow_converts_it(disc, mode):
    picture = Image.fromarray(noise(9, 7)).convert("RGB").convert(mode)
    console, assets = disc({"Art/A.TIF": encoded(picture, "TIFF")})
    for image in assets.image("art\\a.tif"), sdk.Image(console.machine, picture):
        assert (as_sprite(console, image) == np.asarray(picture.convert("RGB"))).all()


@pytest.mark.parametrize(
    "pixels", [[[0, 51]], [[0.0, 0.2]], [[[0, 255], [51, 255]]], Image.fromarray(np.uint16([[0, 13107]]))]
)
def test_greys_of_every_depth(console, pixels):
    assert as_sprite(console, sdk.Image(console.machine, pixels)).tolist() == [[[0] * 3, [51] * 3]]


def test_a_compressed_texture_stays_compressed(disc):
    picture = Picture.from_rgba([noise(64, 64)]).to(PixelFormat.DXT1)
    _, assets = disc({"a.ktx": write_ktx(picture)})
    texture = assets.image("a.ktx").texture
    assert (texture.format, texture.levels) == (TextureFormat.DXT1, 7)
