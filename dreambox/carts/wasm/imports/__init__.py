"""The console's imports, a class for each device. `declarations.py` says how one is written."""

from dreambox.carts.wasm.declarations import Declaration
from dreambox.carts.wasm.program import Program
from dreambox.machine import Machine
from dreambox.plumbing.saved import Saved


class Imports:
    """The imports of one device. They outlive a program that `bios_loadProgram` replaces."""

    program: Program

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def state(self) -> int:
        """The address that its native imports find in `call.state`."""
        return 0

    def serve(self, program: Program) -> None:
        """Drop any address in the last program's memory."""
        self.program = program

    def save_state(self) -> Saved:
        """What they keep beside the device."""
        return {}

    def load_state(self, saved: Saved) -> None:
        pass

    def close(self) -> None:
        """Let go of what belongs to the host."""
        del self.program  # it refers to us, and the collector cannot tell how large it is

    @classmethod
    def declarations(cls) -> list[Declaration]:
        return [method.declaration for method in vars(cls).values() if hasattr(method, "declaration")]
