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
from dreambox.formats import Bundle, Picture, PixelFormat, write_gidf, write_vbm


def frames_of(count, width, height):
    """Each differs from the first in two far corners."""
    frames = [noise(width, height) for _ in range(count)]
    for number, frame in enumerate(frames):
        frame[0, :2, :3] = frame[-1, -1, :3] = 40 * number
    return frames


def test_a_vbm_plays_at_its_own_rate_in_one_texture(disc):
    picture = Picture.from_rgba(frames_of(3, 10, 6), fps=12).to(PixelFormat.RGB565)
    console, assets = disc({"a.vbm": write_vbm(picture)})
    animation, usages = assets.image("a.vbm"), set()
    for frame in range(32):
        assert (as_sprite(console, animation) == picture.rgba(frame // 5 % 3)[..., :3]).all()
        usages.add(console.machine.vdp.get_usage())
        console.step()
    assert len(usages) == 1


def test_an_animation_keeps_uneven_delays_and_can_play_once(disc):
    first, *rest = (Image.new("RGB", (2, 2), color) for color in (RED, GREEN, BLUE))
    gif = encoded(first, "GIF", save_all=True, append_images=rest, duration=[50, 200, 50])
    console, assets = disc({"a.gif": gif})
    animation, shown = assets.animation("a.gif", loop=False), []
    while not animation.finished:
        shown.append(tuple(as_sprite(console, animation)[0, 0]))
        console.step()
    assert shown == [RED] * 3 + [GREEN] * 12 + [BLUE] * 3
    assert animation.frame == 2
    animation.restart()
    assert tuple(as_sprite(console, animation)[0, 0]) == RED


@pytest.mark.parametrize("format", [PixelFormat.RGBA5551, PixelFormat.INDEXED8])
@pytest.mark.parametrize("size", [(256, 256), (100, 37)])
def test_a_bundle_uploads_only_what_changed(disc, monkeypatch, format, size):
    picture = Picture.from_rgba([frame & 0xC0 | 0x3F for frame in frames_of(6, *size)]).to(format)
    console, assets = disc({"a.gidf": write_gidf(Bundle.from_picture(picture), compress=True)})
    animation, vdp, uploads = assets.animation("a.gidf", fps=60), console.machine.vdp, []
    as_sprite(console, animation)
    upload = vdp.set_texture_data_region
    monkeypatch.setattr(
        vdp, "set_texture_data_region", lambda *call: (uploads.append(call[1]), upload(*call))
    )
    for skipped in (1, 1, 1, 2, 5, 1, 20):
        uploads.clear()
        console.step(skipped)
        assert (as_sprite(console, animation) == picture.rgba(console.frame % 6)[..., :3]).all()
        assert sum(width * height for _, _, width, height in uploads) <= 6  # three pixels, and their edge


def test_a_bundle_of_any_size_covers_a_mesh(disc):
    frames = [np.dstack([pixels, np.full((20, 36), 255, np.uint8)]) for pixels in (quarters(36, 20),) * 2]
    console, assets = disc(
        {"a.gidf": write_gidf(Bundle.from_picture(Picture.from_rgba(frames).to(PixelFormat.RGBA5551)))}
    )
    facing_scene(console).draw(wall(), texture=assets.image("a.gidf"), program=sdk.UNLIT)
    assert quarter_colors(console) == [RED, GREEN, BLUE, WHITE]
    assert colors_at(console, (0.998, -0.998)) == [WHITE]
