"""Wild calls from a WebAssembly module to the imports for files, sound, pads, the clock and the BIOS."""

import math

from carts.cart_makers import PAGE, SIGNATURES, Puppet

from dreambox import DreamboxError

CALLS_A_ROUND = 100
EDGES = [-1, -(2**31), 2**31 - 1, 31, 32, 33, PAGE - 64, PAGE - 4, PAGE - 1, PAGE, 16384, 16385]
REALS = [0, 0.5, -1, 1e30, -1e30, math.nan, math.inf]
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


def one_round(chance, folder):
    """A call that stops the cart must be named in the error. The round goes on with a new console."""
    calls = chance.choices(sorted(SIGNATURES.keys() - ENDINGS), k=CALLS_A_ROUND)
    while calls:
        puppet = Puppet(folder, threads=1)
        texts = [puppet.put(name.encode(errors="surrogateescape") + b"\0") for name in NAMES]
        values = {
            "i": [0, 1, 2, 4] * 15 + texts * 4 + EDGES,
            "l": [-(2**63), 2**63 - 1, *EDGES],
            "f": REALS,
            "d": REALS,
        }
        with puppet.console:
            while calls and not puppet.console.crash:
                name = calls.pop()
                arguments = [chance.choice(values[kind]) for kind in SIGNATURES[name].split(":")[0]]
                try:
                    puppet.call(name, *arguments)
                    yield puppet.console.sound
                except DreamboxError as error:
                    assert f"{name}: `" in str(error)
                    yield error
