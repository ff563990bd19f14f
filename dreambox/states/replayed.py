"""The snapshot of a Python cart. A generator cannot be copied, so it is the script of the run since boot."""

import hashlib
import io
import sys
from collections.abc import Callable

from dreambox.carts.errors import CartCrash
from dreambox.carts.python_runner import PythonRunner
from dreambox.carts.running import Run
from dreambox.clock import FRAME_RATE
from dreambox.plumbing.saved import Saved, checked, within
from dreambox.scripts.feeding import feed, start_feeding
from dreambox.scripts.lines import Scale
from dreambox.scripts.reading import Script
from dreambox.scripts.writing import ScriptWriter, valid_preferences
from dreambox.states.file import StateError, refusing_nonsense

MAX_FRAMES = 24 * 3600 * FRAME_RATE
INPUTS = ("pads", "mouse", "keyboard")

Progress = Callable[[int, int], None]


class Journal(ScriptWriter):
    """A run's script, kept in memory."""

    def __init__(self, run: Run) -> None:
        self.text = bytearray()
        super().__init__(run.machine, None, self.text.extend)


def reasons_to_stray() -> str:
    salted = (
        "This process hashes strings at random, which changes the order of a set of them: "
        "start it with PYTHONHASHSEED=0, as the dreambox command does. "
    )
    return salted * bool(sys.flags.hash_randomization) + (
        "A cart goes another way if it reads the host's time, files or entropy, iterates over a set of its "
        "own objects, or was first run where strings hash otherwise."
    )


def save(run: Run, journal: Journal) -> Saved:
    machine = run.machine
    journal.note_scale(machine)
    journal.flush()
    if journal.is_full or machine.clock.frame > MAX_FRAMES:
        raise StateError(
            "this game has run too long to be saved: a Python cart's state is a replay from boot"
        )
    return {
        "script": bytes(journal.text),
        "frames": run.whole_frames,
        "arrival": _arrival(run) if run.is_between_frames else None,
        "inputs": {name: getattr(machine, name).save_state() for name in INPUTS},
        "clock": machine.clock.save_state(),
        "preferences": valid_preferences(machine.preferences),
    }


def read_script(saved: Saved) -> Script:
    return Script("its replay", io.TextIOWrapper(io.BytesIO(checked(saved["script"], bytes)), "utf-8"))


def replay(run: Run, journal: Journal, saved: Saved, script: Script, progress: Progress) -> str | None:
    """Play a new run up to the snapshot's frame. If it does not arrive at the same place, says how."""
    machine = run.machine
    with refusing_nonsense():
        total = within(saved["frames"], range(MAX_FRAMES + 1))
        arrival, inputs = saved["arrival"], [saved["inputs"][name] for name in INPUTS]

    def follow_scale(frame: int) -> None:
        for action in script.actions(frame) if script.changes_scale else ():
            if isinstance(action, Scale):
                machine.vdp.set_scale(*action)
                journal.note_scale(machine)

    machine.vdp.defer_drawing(True)
    machine.log.is_muted = True
    start_feeding(script, machine)
    while machine.clock.frame < total and not machine.game.outcome:
        progress(machine.clock.frame, total)
        follow_scale(journal.frames + 1)
        feed(script, journal.frames + 1, machine)
        journal.before_frame(machine)
        try:
            run.run_frame()
        except CartCrash as crash:
            raise StateError(
                f"at frame {machine.clock.frame + 1:,} of the state's {total:,}, {crash}"
            ) from crash
        journal.after_frame(machine)
    if run.is_interrupted:
        raise StateError("loading the state was interrupted")
    progress(total, total)
    follow_scale(total + 1)
    machine.answers.assume({})
    machine.log.is_muted = False
    with refusing_nonsense():
        for name, kept in zip(INPUTS, inputs, strict=True):
            getattr(machine, name).load_state(kept)
    if machine.clock.frame < total:
        return f"the game ended at frame {machine.clock.frame:,} of the state's {total:,}"
    if isinstance(arrival, bytes) and arrival != _arrival(run):
        return f"the game did not arrive at the same place by frame {total:,}"
    return None


def _arrival(run: Run) -> bytes:
    """The samples are left out, as a decoder of compressed sound may differ between CPUs in the last bit."""
    machine, runner = run.machine, run.runner
    facts = (
        runner.random_state() if isinstance(runner, PythonRunner) else None,
        [voice.playing for voice in machine.audio.voices],
        machine.audio.get_usage(),
        machine.vdp.get_usage(),
    )
    return hashlib.sha256(repr(facts).encode() + run.picture.tobytes()).digest()
