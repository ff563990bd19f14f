"""Seeded nonsense from a module gives a result or a clear error. WILD_ROUNDS=n runs n times as much."""

import math
import os
import random

from carts.cart_makers import PAGE, PUPPET, SIGNATURES, Puppet

from dreambox import Console, DreamboxError
from dreambox.carts.wasm import compiling, watchdog

ROUNDS = int(os.environ.get("WILD_ROUNDS", "1"))
EDGES = [-1, -(2**31), 2**31 - 1, 31, 32, 33, PAGE - 64, PAGE - 4, PAGE - 1, PAGE, 16384, 16385]
NAMES = [
    "/cd/main.wasm",
    "/cd/",
    "/ma/",
    "/ma/save",
    "/mb/é",
    "/ma/\udcff",
    "/ma/" + "x" * 40,
    "/cd/../..",
    "ma",
    "",
]
ENDINGS = {"game_win", "game_lose", "__assert_fail", "bios_loadProgram", "vdp_setVsyncHandler"}


def test_wild_calls(tmp_path):
    chance, names = random.Random(1), sorted(SIGNATURES.keys() - ENDINGS)
    made = crashes = 0
    while made < 2000 * ROUNDS:
        puppet = Puppet(tmp_path, threads=1)
        texts = [puppet.put(name.encode(errors="surrogateescape") + b"\0") for name in NAMES]
        reals = [0, 0.5, -1, 1e30, -1e30, math.nan, math.inf]
        values = {
            "i": [0, 1, 2, 4] * 15 + texts * 4 + EDGES,
            "l": [-(2**63), 2**63 - 1, *EDGES],
            "f": reals,
            "d": reals,
        }
        with puppet.console:
            try:
                for _ in range(500):
                    name, made = chance.choice(names), made + 1
                    puppet.call(
                        name, *(chance.choice(values[kind]) for kind in SIGNATURES[name].split(":")[0])
                    )
            except DreamboxError as error:
                assert f"{name}: `" in str(error)
                crashes += 1
    assert 0 < crashes < made / 10


def test_mutated_modules(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(watchdog, "FRAME_LIMIT", 0.1)
    chance, refusals = random.Random(1), 0
    for _ in range(60 * ROUNDS):
        code = bytearray(PUPPET)
        code[chance.randrange(chance.choice([200, len(code)]))] = chance.choice(
            [0, 1, 0x7B, 0x70, chance.randrange(256)]
        )
        (tmp_path / "main.wasm").write_bytes(code)
        try:
            with Console(tmp_path, threads=1) as console:
                console.step(2)
        except DreamboxError:
            refusals += 1
    assert 0 < refusals < 60 * ROUNDS
