"""Every kind of hostile input. Each must give a result or a clear error.

A topic makes a round from a seed, and yields what came of it: bytes, or a `DreamboxError`.
"""

import gc
import hashlib
import io
import random
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from fuzzing import audio_calls, files, models, saved_states, system_calls, vdp_calls

from dreambox import DreamboxError, jit
from dreambox.carts.wasm import compiling, engine, watchdog
from dreambox.console import kernel_entries
from dreambox.quilt import packets
from dreambox.sdk import scene

LONG_CALLS, LONG_FILES = 1_000_000, 10_000


class Topic(NamedTuple):
    one_round: Callable
    long_rounds: int


class Tally(NamedTuple):
    results: int
    errors: int
    digest: str  # which no CPU or thread count may change


CALLS = {"vdp": vdp_calls, "audio": audio_calls, "system": system_calls}
TOPICS = {name: Topic(calls.one_round, LONG_CALLS // calls.CALLS_A_ROUND) for name, calls in CALLS.items()}
TOPICS["state"] = Topic(saved_states.one_round, LONG_FILES // saved_states.STATES_A_ROUND)
TOPICS |= {name: Topic(files.Mutants(name), LONG_FILES) for name in files.TARGETS}
TOPICS |= {name: Topic(one_round, LONG_FILES) for name, one_round in models.ROUNDS.items()}


def prepare():
    """Compile now, so that no round is taken to hang."""
    jit.prepare(*kernel_entries(is_python=False), *packets.ENTRIES, *scene.ENTRIES)


def run(name, seeds):
    results, errors, digest = 0, 0, hashlib.sha256()
    with (
        tempfile.TemporaryDirectory() as folder,
        ExitStack() as stack,
        redirect_stderr(io.StringIO()),
        # Thousands of small modules need no process each, nor a place in the user's cache.
        patch.object(compiling, "_compile_in_child", lambda code, _: engine.machine_code(code)),
        patch.object(compiling, "cache_folder", lambda: Path(folder, ".cache")),
        patch.object(watchdog, "FRAME_LIMIT", 0.1 if name == "main.wasm" else watchdog.FRAME_LIMIT),
    ):
        gc.collect()
        gc.freeze()  # so that collecting again is quick
        stack.callback(gc.unfreeze)
        for seed in seeds:
            try:
                for outcome in TOPICS[name].one_round(random.Random(seed), Path(folder)):
                    failed = isinstance(outcome, DreamboxError)
                    results, errors = results + (not failed), errors + failed
                    digest.update(ascii(str(outcome).replace(folder, "")).encode() if failed else outcome)
                    if failed:
                        gc.collect()  # a crash's traceback keeps its console, in a cycle
                gc.collect()
            except Exception as error:
                error.add_note(f"again: python -m tools.fuzz {name} --seed {seed} --rounds 1")
                raise
    return Tally(results, errors, digest.hexdigest()[:16])
