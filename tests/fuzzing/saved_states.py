"""States with sound checksums and wild values, as a stranger could make them. A refusal changes nothing."""

import math

import numpy as np
from fuzzing.mutator import EXTREMES, mutate
from states.games import look, python_painter, wild_cart

from dreambox import Console, DreamboxError
from dreambox.states import StateError, describe, file

STATES_A_ROUND = 4
VALUES = [
    *EXTREMES,
    -1,
    -(2**31),
    2**63,
    10**30,
    0.5,
    1e300,
    math.nan,
    math.inf,
    True,
    None,
    "",
    "/ma/x",
    b"",
    [],
    {},
]
LONGEST_REPLAY = 20


def _damage(value, chance):
    """One value somewhere in a tree. Each branch is as likely as its siblings, however large."""
    if isinstance(value, dict | list) and value and chance.random() < 0.95:
        changed = value.copy()
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.03:
            del changed[key]
        else:
            changed[key] = _damage(value[key], chance)
        return changed
    if chance.random() < 0.1:
        return chance.choice(VALUES)
    if isinstance(value, np.ndarray) and value.size:
        noise = np.frombuffer(chance.randbytes(value.nbytes), value.dtype).reshape(value.shape)
        return chance.choice(
            [noise, value[1:], value.T, value.reshape(-1), value.astype(np.uint8), value[None]]
        )
    if isinstance(value, bytes) and any(value):
        return mutate(value, chance)
    if isinstance(value, list):
        return value * 2
    if isinstance(value, int | float):
        return chance.choice([value + 1, value - 1, value * 2, -value, chance.choice(VALUES[:20])])
    return chance.choice(VALUES)


def _give_up_if_long(done, total):
    if done > LONGEST_REPLAY:
        raise StateError("called off")


def _spoil(state, chance):
    if chance.random() < 0.1:
        return mutate(state[:2000], chance) + state[2000:]
    saved = file.decode(state)
    part = chance.choice(
        [*saved, *(name for name in ("vdp", "audio", "program", "script") * 6 if name in saved)]
    )
    for _ in range(chance.choice([1, 1, 3])):
        saved[part] = _damage(saved[part], chance)
    return file.encode(saved, "", 0, np.zeros((480, 640, 3), np.uint8))


def one_round(chance, folder):
    if chance.random() < 0.2:
        extra = 'machine.keyboard.held("w") + len(machine.files.entries("/ma/"))'
        cart = python_painter(folder / "python", extra)
    else:
        cart = wild_cart(folder / "wasm", chance.randrange(20), frames=3)
    with Console(cart, threads=2) as console:
        try:
            console.press("a")
            console.step(3)
        except DreamboxError as error:
            yield error
            return
        state = console.save_state()
        for _ in range(STATES_A_ROUND):
            spoiled, before = _spoil(state, chance), look(console)
            try:
                describe(spoiled)
                console.load_state(spoiled, _give_up_if_long)
            except StateError as error:
                assert look(console) == before
                yield error
                continue
            try:
                console.step(2)
                yield console.screen.tobytes() + console.sound.tobytes()
            except DreamboxError as error:
                yield error
            console.load_state(state)
