import pytest
from sdk.sketches import BLACK, BLUE, RED, WHITE, colors_at, facing_scene

from dreambox import sdk


@pytest.fixture(params=[1, 3])
def console(boot, request):
    return boot(scale=request.param)


def seen(console, *points):
    scale = len(console.screen) // 480
    return [tuple(console.screen[y * scale + scale // 2, x * scale + scale // 2].tolist()) for x, y in points]


@pytest.mark.parametrize(("amount", "color"), [(-1, RED), (0.2, (204, 0, 51)), (7, BLUE)])
def test_a_fade(boot, amount, color):
    console = boot()
    scene = facing_scene(console)
    scene.clear(RED)
    scene.fade(amount, BLUE)
    assert colors_at(console, (0, 0), (-1.33, 0.999)) == [color] * 2


def test_bloom_spreads_only_what_is_bright_and_evenly(console):
    scene, canvas = facing_scene(console), sdk.Canvas(console.machine)
    canvas.rect(120, 195, 80, 90, (255, 100, 0))
    canvas.rect(440, 200, 80, 80, (140, 140, 140))
    scene.bloom()
    around = seen(console, (115, 240), (204, 240), (160, 190), (160, 289))
    assert all(color == pytest.approx(around[0], abs=6) for color in around)
    assert around[0][0] > 30 and around[0][1:] == (0, 0)
    assert seen(console, (80, 240), (435, 240), (480, 240)) == [BLACK, BLACK, (140, 140, 140)]
    assert console.machine.vdp.get_usage() == 512 << 10


def test_motion_blur_mixes_in_the_last_frame_unless_that_is_stale(console):
    scene, colors = facing_scene(console), []
    for color, frames in ((*RED, 0), 1), (BLUE, 1), (BLACK, 2), (WHITE, 1):
        scene.clear(color)
        scene.motion_blur(0.2)
        console.step(frames)
        colors += seen(console, (320, 240))
    assert colors == [RED, (51, 0, 204), (10, 0, 41), WHITE]
    assert console.machine.vdp.get_usage() == 1 << 20
