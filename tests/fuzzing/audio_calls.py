"""Wild audio calls, SoundFonts and songs."""

import contextlib
import copy
import math

import numpy as np
from audio.sounds import build_file, build_font, build_track, zone

from dreambox import DreamboxError
from dreambox.audio import Audio, AudioError
from dreambox.audio.mixer import queue
from dreambox.audio.synth.generators import GENERATOR_COUNT, Generator
from dreambox.audio.voices import Param

WILD = [0, -1, 1, 2, 31, 32, 2**31 - 1, -(2**31), 1e-45, 5e-324, 3e38, -3e38, 1e308, math.inf, math.nan]
EDGES = [-math.inf, 13, 23, 24, 127, 127.999, 128, 1e100, -1e100, 2**53, 2**62, 2**63 - 1, -(2**63), 2**70]
OTHER_KINDS = [None, True, "a", b"", [], {}, [[]], np.zeros(0), np.zeros((2, 2), np.int16), np.array(1)]
CALLS_A_ROUND = 100


def number(rng):
    return rng.choice([rng.choice(WILD), rng.random(), rng.uniform(-3, 3), rng.randrange(300)])


def wild_font(rng):
    def wild_zone(**link):
        def amount():
            return rng.choice(
                [0, 1, -1, 32767, -32768, rng.randrange(-32768, 32768), rng.randrange(-999, 999)]
            )

        def source():
            return rng.randrange(17) << 8 | rng.choice([0, 2, 3, 10, 13, 14, 16, 127, 129, 135, 255])

        names = set(rng.sample(range(GENERATOR_COUNT + 3), 6)) - {Generator.SAMPLE, Generator.INSTRUMENT}
        settings = {Generator.LOOP_MODE: rng.randrange(4)} | {name: amount() for name in sorted(names)}
        routes = [(source(), rng.randrange(64), amount(), source(), rng.randrange(3)) for _ in range(3)]
        return zone(settings, routes, **link)

    instruments = [[wild_zone(), wild_zone(sample=0), wild_zone(sample=1)] for _ in range(2)]
    presets = {key: [wild_zone(instrument=rng.randrange(2))] for key in ((0, 0), (0, 1), (128, 0))}
    return build_font(*instruments, presets=presets)


def wild_song(rng):
    def message():
        status = rng.choice([0x80, 0x90, 0x90, 0x90, 0xA0, 0xB0, 0xB0, 0xC0, 0xD0, 0xE0])
        values = [rng.choice([0, 1, 6, 38, 64, 66, 100, 101, 111, 127, rng.randrange(128)]) for _ in range(2)]
        return status | rng.choice([0, 0, 9]), *values[: 1 if status in (0xC0, 0xD0) else 2]

    length = rng.choice([1, 3, 3000])
    events = [(tick, *message()) for tick in sorted(rng.choices(range(length), k=40))]
    return build_file(build_track((0, 0xFF, 0x51, 3, 7, 0xA1, 0x20)), build_track(*events))


def wild_call(rng, audio):
    choice = rng.random()
    if choice < 0.8:
        param = rng.choice([Param.START, Param.SAMPLE, rng.randrange(-1, 15), rng.randrange(12)])
        value = rng.randrange(4) if param == Param.SAMPLE and choice < 0.7 else number(rng)
        time = rng.choice([0, audio.get_time() + rng.random() / 20, number(rng)])
        queue(audio.state, rng.choice([0, 1, 31, rng.randrange(-2, 34)]), param, value, time)
    elif choice < 0.84:
        audio.alloc(rng.randbytes(rng.choice([0, 1, 2, 3, 999])), rng.randrange(3))
    elif choice < 0.88:
        audio.alloc_compressed(rng.randbytes(rng.randrange(300)), rng.choice([-1, 0, 4, 5, 36, 2**31 - 1]))
    elif choice < 0.94 and audio.samples:
        audio.free(rng.choice(list(audio.samples.values())))
    elif choice < 0.97:
        audio.set_reverb_params(*(number(rng) for _ in range(5)))
    else:
        audio.set_midi_volume(number(rng))
        audio.set_midi_reverb(rng.random() < 0.5)


def leaves(tree):
    """Each place in a state, as its container and its key."""
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from leaves(tree[key])


def damage(rng, state):
    """Change one value of a copy of the state. Arrays are few but hold the most, so they are chosen more."""
    state = copy.deepcopy(state)
    places = list(leaves(state))
    arrays = [(tree, key) for tree, key in places if isinstance(tree[key], np.ndarray) and tree[key].size]
    if rng.random() < 0.6:
        tree, key = rng.choice(arrays)
        value = rng.choice([*WILD, *EDGES])
        with contextlib.suppress(OverflowError, ValueError):  # the array cannot hold it
            tree[key].flat[rng.choice([slice(None), rng.randrange(tree[key].size)])] = value
    else:
        tree, key = rng.choice(places)
        shorter = tree[key][:-1] if isinstance(tree[key], list | bytes | np.ndarray) else None
        tree[key] = rng.choice([number(rng), rng.choice(EDGES), shorter, shorter, rng.choice(OTHER_KINDS)])
    return state


def load_damaged(rng, audio):
    """Taken or refused, it must leave a device that is safe to mix, and that takes the old state again."""
    state, refusal = audio.save_state(), None
    try:
        audio.load_state(damage(rng, state))
    except DreamboxError, ValueError, TypeError, KeyError, IndexError, OverflowError:
        refusal = AudioError("the state was refused")
    sound = b"".join(audio.mix_frame().tobytes() for _ in range(3))
    check_finite(audio)
    audio.save_state()
    audio.load_state(state)
    return refusal or sound


def check_finite(audio):
    states = [each for note in audio.state.notes for each in (note.low, note.band, note.level)]
    assert all(map(math.isfinite, states + [delay.damped for delay in audio.state.reverb.delays]))


def one_round(rng, _):
    """A new device that plays a wild song on a wild font, under wild calls and damaged states."""
    audio = Audio()
    audio.init_synth(wild_font(rng))
    audio.play_midi(wild_song(rng), True)
    for number in range(CALLS_A_ROUND):
        try:
            wild_call(rng, audio)
        except AudioError as error:
            yield error
        yield audio.mix_frame() if number % 12 == 0 else b""
        if number % 25 == 20:
            yield load_damaged(rng, audio)
    check_finite(audio)
