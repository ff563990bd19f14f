"""The devices, as a cart sees them."""

from dataclasses import dataclass, field

from dreambox.answers import Answers
from dreambox.audio import Audio
from dreambox.clock import Clock
from dreambox.devices.game import Game
from dreambox.devices.log import Log
from dreambox.devices.matrix import MatrixRegister
from dreambox.input import Keyboard, Mouse, Pads
from dreambox.settings import Preferences
from dreambox.storage import Files
from dreambox.vdp import Vdp


@dataclass(eq=False, repr=False, kw_only=True)
class Machine:
    """What a Python cart's `main` is given, and what a WebAssembly cart's imports reach."""

    vdp: Vdp
    audio: Audio
    files: Files
    clock: Clock
    game: Game
    log: Log
    preferences: Preferences
    pads: Pads = field(default_factory=Pads)
    mouse: Mouse = field(default_factory=Mouse)
    keyboard: Keyboard = field(default_factory=Keyboard)
    matrix: MatrixRegister = field(default_factory=MatrixRegister)
    answers: Answers = field(default_factory=Answers)
    next_program: bytes | None = None

    def load_program(self, wasm: bytes) -> None:
        """From the next frame, run this WebAssembly module instead. The devices keep their state."""
        self.next_program = bytes(wasm)
