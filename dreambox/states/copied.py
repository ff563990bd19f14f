"""The snapshot of a WebAssembly cart, or of a bare machine: a copy of each device and of the program."""

import hashlib
from functools import cached_property

import numpy as np

from dreambox.audio import FRAME_SAMPLES
from dreambox.carts.cart import Cart, read_code
from dreambox.carts.python_runner import PythonRunner
from dreambox.carts.running import LOADED_PROGRAM, Run
from dreambox.devices.game import Outcome
from dreambox.plumbing.saved import Saved, checked
from dreambox.scripts.writing import valid_preferences

# In the order of loading. The files come late, since loading them saves what the game had open.
DEVICES = ("clock", "game", "pads", "mouse", "matrix", "audio", "vdp", "files")


class Programs:
    """Names a program by the file that it came from, so that a state need hold no code."""

    def __init__(self, cart: Cart | None) -> None:
        self._cart = cart
        self._named: dict[bytes, Saved] = {}

    @cached_property
    def _main(self) -> bytes | None:
        return self._cart.read_program() if self._cart and not self._cart.is_python else None

    def name(self, code: bytes) -> Saved:
        if code not in self._named:
            self._named = dict(list(self._named.items())[-3:]) | {code: self._search(code)}
        return self._named[code]

    def find(self, name: Saved) -> bytes:
        if "made" in name:
            return checked(name["made"], bytes)
        for known_code, known in self._named.items():
            if known == name:
                return known_code
        code = self._main
        if self._cart and name["file"] is not None:
            code = read_code(self._cart.volume.open(name["file"]))
        if code is None or hashlib.sha256(code).digest() != name["hash"]:
            raise ValueError("the program that was running is not in this cart")
        return code

    def _search(self, code: bytes) -> Saved:
        digest = hashlib.sha256(code).digest()
        if code == self._main:
            return {"file": None, "hash": digest}
        if self._cart:
            for path, entry in self._cart.contents():
                if (
                    entry.size == len(code)
                    and not entry.is_dir
                    and self._cart.volume.read_bytes(path) == code
                ):
                    return {"file": path, "hash": digest}
        return {"made": code}  # by the cart, in its memory: nothing else could bring it back


def save(run: Run, programs: Programs, sharp: bool) -> Saved:
    machine, runner = run.machine, run.runner
    assert not isinstance(runner, PythonRunner)
    outcome = None if run.is_interrupted else machine.game.outcome
    devices = {name: getattr(machine, name).save_state() for name in DEVICES if name != "vdp"}
    return devices | {
        "vdp": machine.vdp.save_state(sharp),
        "outcome": outcome and outcome.name,
        "sound": run.sound.tobytes(),
        "preferences": valid_preferences(machine.preferences),
        "program": runner and {"name": programs.name(runner.code), "state": runner.save_state()},
        "next program": None if machine.next_program is None else programs.name(machine.next_program),
    }


def load(run: Run, saved: Saved, programs: Programs) -> None:
    """Loads all but the preferences. After a failure the run is safe, but is neither the old nor the new."""
    machine, program = run.machine, saved["program"]
    code = program and programs.find(program["name"])
    run.sound = np.frombuffer(saved["sound"], np.int16).reshape(FRAME_SAMPLES, 2).copy()
    machine.next_program = None if saved["next program"] is None else programs.find(saved["next program"])
    outcome = None if saved["outcome"] is None else Outcome[saved["outcome"]]
    if not program and run.cart:
        raise ValueError("it has no program")
    machine.files.abandon_half_saves()
    for name in DEVICES:
        getattr(machine, name).load_state(saved[name])
    if not program and run.runner:
        run.runner.close()
        run.runner = None
    elif program and (run.is_python or not run.runner):
        run.load_wasm(code, LOADED_PROGRAM)
    if run.runner and not isinstance(run.runner, PythonRunner):
        run.runner.load_state(program["state"], code, LOADED_PROGRAM)
    machine.game.outcome = outcome
