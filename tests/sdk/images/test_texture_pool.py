import numpy as np
import pytest
from PIL import Image
from sdk.sketches import BLUE, GREEN, RED, as_sprite, colors_at, encoded, facing_scene, noise, wall

from dreambox import sdk
from dreambox.formats import Bundle, Picture, PixelFormat, write_gidf
from dreambox.vdp import AllocationError, Wrap
from tools.gltf_maker import Gltf


def large(console, level, **options):
    """Half of texture memory, as a sprite."""
    return sdk.Image(console.machine, np.full((1024, 1024), level, np.uint8), **options)


def fill_memory(console):
    for level in 1, 2:
        as_sprite(console, large(console, level))
    console.machine.vdp.release_texture(console.machine.vdp.alloc_texture(1024, 1024))


def painted(*pictures):
    file = Gltf()
    for pixels in pictures:
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": file.texture(pixels)}}}
        file.add(
            "nodes", mesh=file.mesh({"POSITION": wall().corners()[0], "TEXCOORD_0": [(0, 0)] * 3}, material)
        )
    return file.binary()


def test_a_picture_is_uploaded_once_whatever_it_came_from(disc):
    pixels = noise(64, 64)
    obj = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"
    files = {"a.glb": painted(pixels), "a.obj": obj, "a.mtl": b"newmtl a\nmap_Kd a.tga"}
    console, assets = disc({**files, "a.tga": encoded(Image.fromarray(pixels[..., :3]), "TGA")})
    scene = facing_scene(console)
    for name in "a.glb", "a.obj", "a.glb":
        scene.draw(assets.model(name))
    for image in assets.image("a.tga", smooth=False), sdk.Image(console.machine, pixels, wrap=Wrap.CLAMP):
        scene.draw(wall(), texture=image)
    assert console.machine.vdp.get_usage() == 64 * 64 * 16 // 3 - 1


def test_level_after_level_never_runs_out(console):
    first, canvas = large(console, 200), sdk.Canvas(console.machine)
    for level in range(4):
        assert as_sprite(console, first).min() == 200
        assert as_sprite(console, large(console, level)).max() == level
    for _ in range(20):
        canvas.text("A", 0, 0, font=sdk.Font(console.machine, 60))
    assert console.machine.vdp.alloc_render_texture(1024, 512).is_target


def test_fonts_and_animations_come_back_as_they_were(disc):
    frames = [np.full((4, 4, 4), (*color, 255), np.uint8) for color in (RED, GREEN, BLUE)]
    first, *rest = map(Image.fromarray, frames)
    bundle = Bundle.from_picture(Picture.from_rgba(frames).to(PixelFormat.RGBA5551))
    gif = encoded(first, "GIF", save_all=True, append_images=rest)
    console, assets = disc({"a.gidf": write_gidf(bundle), "a.gif": gif})
    canvas, films = (
        sdk.Canvas(console.machine),
        [assets.animation(name, fps=60) for name in ("a.gidf", "a.gif")],
    )

    def picture():
        console.machine.vdp.clear_color((0, 0, 0))
        canvas.text("Text", 20, 20)
        for number, film in enumerate(films):
            canvas.sprite(film, 4 * number, 0)
        return console.screen

    console.step(2)
    before = picture()
    fill_memory(console)
    assert console.machine.vdp.get_usage() == 0
    assert (before[:4, :8] == BLUE).all() and (picture() == before).all()


def test_a_held_draw_is_made_before_its_texture_goes(console):
    facing_scene(console).draw(wall(), texture=sdk.Image(console.machine, [[(*RED, 51)]]), program=sdk.UNLIT)
    with pytest.raises(AllocationError):
        console.machine.vdp.alloc_texture(2048, 1024)
    assert colors_at(console, (0, 0)) == [(51, 0, 0)]


def test_a_texture_that_the_cart_holds_is_its_own_until_released(console):
    vdp, mine, twin = console.machine.vdp, *(large(console, 9, mipmap=False, name=name) for name in "AB")
    as_sprite(console, twin)
    vdp.set_texture_data_region(mine.texture, (0, 0, 1, 1), bytes([*RED, 255]))
    with pytest.raises(AllocationError, match=r"^B: out of texture memory"):
        as_sprite(console, twin)
    assert not mine.texture.released
    mine.release()
    assert (as_sprite(console, twin) == 9).all()


def test_a_models_pictures_are_reduced_to_fit_together(disc):
    console, assets = disc({"a.glb": painted(*(np.full((512, 512), level) for level in range(7)))})
    facing_scene(console).draw(assets.model("a.glb"))
    assert console.machine.vdp.get_usage() == 7 * 349_524
    assert "7 pictures are reduced" in console.machine.log.recent[-1]


def test_the_log_says_when_every_frame_overflows(console):
    images = [large(console, level) for level in (1, 2)]
    for frame in range(32):
        images[frame % 2].sheet(for_mesh=False)
        console.step()
    assert "more pictures than texture memory holds" in console.machine.log.recent[-1]


def test_a_waiting_sprite_is_drawn_before_its_texture_goes(console):
    with sdk.Canvas(console.machine) as canvas:
        canvas.sprite(large(console, 50), 0, 0)
        canvas.sprite(large(console, 99), 320, 0)
    assert colors_at(console, (-0.5, 0), (0.5, 0)) == [(50,) * 3, (99,) * 3]


def test_two_textures_that_cannot_fit_together_are_refused(console):
    first, second = (large(console, level, mipmap=False) for level in (1, 2))
    with pytest.raises(AllocationError, match="do not fit together"):
        facing_scene(console).draw(wall(), texture=first, second_texture=second)
