"""Gives a machine what a script says for a frame."""

from dreambox.answers import Answer
from dreambox.input import MouseState, PadState
from dreambox.machine import Machine
from dreambox.scripts.lines import Given
from dreambox.scripts.reading import Script


def start_feeding(script: Script, machine: Machine) -> None:
    """At boot, and after a jump in time. An edited cart may ask a question sooner than the script's did."""
    machine.answers.assume(script.first_answers)
    for port, pad in enumerate(machine.pads):
        pad.hold(None if port else PadState())
    machine.mouse.hold(MouseState())
    machine.keyboard.hold(frozenset())


def feed(script: Script, frame: int, machine: Machine) -> None:
    """Its input, settings and answers. Jumps and changes of scale are the caller's."""
    if script.end and frame == script.end + 1:
        machine.answers.assume({})
    for action in script.actions(frame):
        if isinstance(action, Given):
            machine.answers.give(Answer(action.question, action.turn, script.value_of(action)))
        elif callable(action):
            action(machine)
