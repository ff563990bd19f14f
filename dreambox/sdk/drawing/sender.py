"""Python's side of the scene kernel: its memory, and the draws that it holds back."""

import ctypes
import math

import numpy as np

from dreambox.jit import address_of, span_of
from dreambox.machine import Machine
from dreambox.sdk.drawing import draws
from dreambox.sdk.drawing.batches import BATCH_SIZE
from dreambox.sdk.drawing.records import Held, Workbench
from dreambox.vdp.capture import Credits
from dreambox.vdp.front import dispatch

MAX_TAPE = 64 << 20  # past this, what is held is drawn early
HELD = np.dtype(Held)


class Sender:
    """One for each console, so that all its scenes sort together."""

    def __init__(self, machine: Machine) -> None:
        self._vdp, self._credits = machine.vdp, Credits(machine.vdp)
        self._bench = Workbench(
            execute=dispatch.execute.address,
            registers=address_of(machine.vdp.core.registers),
            nearest_in_order=math.inf,
        )
        self._tape, self._held = np.zeros(0, np.uint8), np.zeros(0, HELD)
        self.bench, self.draw = ctypes.byref(self._bench), draws.draw.bare

    def must_repeat(self, answer: int) -> bool:
        """Act on an answer of `draw` other than 0, and say whether it must be called again to finish."""
        self._vdp.put_off = self._play_tape if answer & draws.HOLDING else None
        self._credits.note(self._bench.held_count)
        if answer & draws.FAULT:
            self._bench.next_copy = 0
            self._raise_fault()
        if answer & draws.OUT_OF_ROOM:
            self._grow()
        return bool(answer & draws.OUT_OF_ROOM)

    def _grow(self) -> None:
        bench = self._bench
        if bench.room_wanted > bench.room.length:
            bench.room = span_of(np.empty(2 * bench.room_wanted, np.uint8))
        if bench.tape_wanted > max(len(self._tape), MAX_TAPE) and bench.held_count:
            self._play_tape()
        elif bench.tape_wanted > len(self._tape):
            self._tape = np.pad(self._tape, (0, 2 * bench.tape_wanted - len(self._tape)))
            self._held = np.resize(self._held, len(self._tape) // BATCH_SIZE)
            bench.tape, bench.held = span_of(self._tape), span_of(self._held)

    def _play_tape(self) -> None:
        self._vdp.put_off, held = None, self._held[: self._bench.held_count]
        order = np.argsort(-held["distance"], kind="stable")
        if self._credits.stacks:  # the inspector is watching, and wants to know whose each draw is
            for index in order:
                with self._credits.sending(index):
                    draws.play_tape(self._bench, held["start"][[index]])
            self._credits.stacks.clear()
        else:
            draws.play_tape(self._bench, held["start"][order])
        self._raise_fault()

    def _raise_fault(self) -> None:
        fault, self._bench.fault = self._bench.fault, 0
        self._vdp.core.check(fault)
