import os
from functools import cache

import pytest

from tools import scenes
from tools.scenes import compare
from tools.scenes.carts import running, write_python, write_wasm
from tools.scenes.mesa import Mesa, MesaMissing, describe

make = cache(scenes.make)


@cache
def picture(name, write):
    with running(make(name), write) as console:
        assert not console.log_lines  # which is where ignored calls go
        return console.screen


@pytest.fixture(scope="module")
def mesa_installed():
    try:
        with pytest.MonkeyPatch.context() as patch:  # Mesa reads this once, as it starts
            patch.setenv("GALLIVM_PERF", "nopt")  # compiling shaders is most of these tests' time
            describe()
    except MesaMissing as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))


@pytest.mark.parametrize("name", scenes.NAMES)
def test_the_picture_is_mesas(name, mesa_installed):
    with Mesa(make(name)) as mesa:
        theirs = mesa.screen
    allowed = compare.allowed_share(name)
    assert compare.wrong_pixels(name, picture(name, write_wasm), theirs).mean() <= allowed
    assert (theirs != theirs[0, 0]).any(-1).mean() > 2 * allowed, "a blank screen would pass"


AT_SCALE = {
    2: ("depth_tests", "mipmaps", "second_unit", "targets", "budget"),
    3: ("fill_rule", "sampling", "topologies", "call_order", "offscreen", "thin_triangles"),
    4: ("fill_rule", "clipping", "lines", "depth_precision", "mip_slopes", "wireframe"),
}


@pytest.mark.parametrize(("name", "scale"), [(name, scale) for scale in AT_SCALE for name in AT_SCALE[scale]])
def test_so_it_is_at_a_higher_scale(name, scale, mesa_installed):
    with Mesa(make(name), scale) as mesa, running(make(name), scale=scale) as console:
        wrong = compare.wrong_pixels(name, console.screen, mesa.screen)
    assert wrong.mean() <= compare.allowed_share(name)


def test_a_film_differs_only_where_mesas_bleeds_round_its_edge(mesa_installed):
    with Mesa(make("yuv_uploads"), 4) as mesa, running(make("yuv_uploads"), scale=4) as console:
        wrong = compare.wrong_pixels("yuv_uploads", console.screen, mesa.screen)
    assert wrong.any() and not wrong[2:-2, 2:-2].any()


@pytest.mark.parametrize("name", scenes.NAMES)
def test_a_python_cart_draws_the_same_bytes(name):
    assert (picture(name, write_python) == picture(name, write_wasm)).all()


def test_a_python_cart_repeats_its_frames():
    scene = make("offscreen")
    with running(scene, write_python) as console:
        console.step(1)
        assert (console.screen != picture("offscreen", write_wasm)).any()
        console.step(len(scene.frames) - 1)
        assert (console.screen == picture("offscreen", write_wasm)).all()
