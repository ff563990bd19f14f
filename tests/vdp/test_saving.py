import copy
import random
from contextlib import closing

import numpy as np
import pytest
from vdp.drawing import plain, rectangle, texels
from vdp.random_frames import comparable, play_frame

from dreambox.vdp import Compare, TextureFormat, Vdp


def go_on(vdp, seeds):
    results = []
    for seed in seeds:
        results.append(play_frame(vdp, seed))
        vdp.end_frame()
    return results, vdp.picture.tobytes(), comparable(vdp.save_state())


@pytest.mark.parametrize("seed", range(0, 1200, 100))
def test_play_goes_on_the_same_in_a_fresh_or_a_used_vdp(seed):
    scale = 2 if seed % 300 == 0 else 1
    with closing(Vdp(2, scale)) as first, closing(Vdp(1, scale)) as fresh:
        go_on(first, range(seed, seed + 4))
        play_frame(first, seed + 4)
        saved = first.save_state()
        before = comparable(saved)
        expected = go_on(first, range(seed + 5, seed + 8))
        for vdp in (first, fresh, fresh):
            vdp.load_state(saved)
            assert comparable(vdp.save_state()) == before
            assert go_on(vdp, range(seed + 5, seed + 8)) == expected
        assert comparable(saved) == before


def test_a_released_texture_stays_bound_and_a_query_pending(vdp):
    vdp.bind_texture(red := plain(vdp, 255, 0, 0, 255))
    vdp.release_texture(red)
    vdp.submit_depth_query(0, Compare.ALWAYS, 0, 0, 5, 7)
    with closing(Vdp()) as other:
        other.load_state(vdp.save_state())
        rectangle(other)
        assert (other.screen == (255, 0, 0)).all() and other.get_depth_query_result() == 35
        other.end_frame()
        rectangle(other)
        assert (other.screen == 255).all() and other.alloc_texture(1, 1).handle == 0


def test_what_has_not_changed_is_the_same_object(vdp):
    _, changing = plain(vdp, 1, 2, 3, 4), plain(vdp, 5, 6, 7, 8)
    first = vdp.save_state()["textures"]
    vdp.set_texture_data(changing, bytes(4))
    rectangle(vdp, width=9)
    second = vdp.save_state()["textures"]
    assert [a["levels"][0] is b["levels"][0] for a, b in zip(first, second, strict=True)] == [
        False,
        True,
        False,
    ]
    assert first[0]["depths"][0] is second[0]["depths"][0]


def test_a_compact_format_is_saved_as_it_was_uploaded(vdp):
    data = np.random.default_rng(1).bytes(256 * 256 // 2)
    vdp.set_texture_data(vdp.alloc_texture(256, 256, TextureFormat.DXT1), data)
    assert vdp.save_state()["textures"][1]["levels"] == [data]


@pytest.mark.parametrize("kind", [TextureFormat.DXT1, TextureFormat.RGB565])
@pytest.mark.parametrize("patched", [False, True])
def test_it_is_decoded_before_it_is_sampled_or_patched(vdp, kind, patched):
    rng = np.random.default_rng(1)
    texture = vdp.alloc_texture(128, 128, kind)
    vdp.set_texture_data(texture, rng.bytes(texture.cost))
    vdp.bind_texture(texture)
    with closing(Vdp()) as other:
        other.load_state(vdp.save_state())
        for each in (vdp, other):
            if patched:
                each.set_texture_data_region(
                    each.core.memory.textures[0], (4, 4, 4, 4), bytes(texture.cost >> 10)
                )
            rectangle(each)
        assert vdp.screen.any() and (other.screen == vdp.screen).all()


def test_a_texture_object_outlives_a_load_that_has_it(vdp):
    kept = plain(vdp, 1, 2, 3, 4)
    saved = vdp.save_state()
    vdp.set_texture_data(kept, bytes(4))
    later = plain(vdp, 9, 9, 9, 9)
    vdp.load_state(saved)
    assert texels(vdp, kept).tolist() == [[[1, 2, 3, 4]]] and later.released


def test_for_rewinding_only_changing_targets_are_kept_at_1x():
    def height():
        return len(vdp.save_state(sharp=False)["textures"][0]["levels"][0])

    with closing(Vdp(scale=2)) as vdp:
        rectangle(vdp, width=9)
        assert (height(), height()) == (480, 960)
        rectangle(vdp, width=19)
        assert vdp.screen.any() and height() == 960


def test_a_load_undoes_a_halt(vdp):
    saved = vdp.save_state()
    vdp.cancel()
    vdp.load_state(saved)
    rectangle(vdp)
    assert vdp.screen.all()


def places_in(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from places_in(value)


def test_a_damaged_state_is_refused_or_can_be_drawn_from(vdp):
    go_on(vdp, range(2))
    good, chance, refused = vdp.save_state(), random.Random(1), 0
    odd = [None, -1, 0, 1, 2, 3, 5, 64, 4096, 2**31 - 1, 2**70, 0.5, "x", b"", bytes(20), bytes(999), [], {}]
    odd += [np.full(shape, 2**32 - 1, "u4") for shape in ((), (0, 0), (1, 1), (3, 5), (4, 4))]
    odd += [[None], np.zeros((1, 1))]
    for _ in range(300):
        damaged = copy.deepcopy(good)
        holder, key = chance.choice(list(places_in(damaged)))
        holder[key] = chance.choice(odd)
        try:
            vdp.load_state(damaged)
        except ValueError, TypeError, KeyError, IndexError, OverflowError:
            refused += 1
        else:
            play_frame(vdp, 1, calls=10)
        vdp.load_state(good)
    assert 150 < refused < 300 and comparable(vdp.save_state()) == comparable(good)
