"""`gamepad_*`. A port that does not exist is an empty one."""

from dreambox.carts.wasm.declarations import imported
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.input import PORTS, Pad


class PadImports(Imports):
    def _pad(self, port: int) -> Pad:
        if 0 <= port < PORTS:
            return self.machine.pads[port]
        self.machine.log.warn(f"there is no gamepad port {port}; they are 0 to {PORTS - 1}")
        return Pad()

    @imported
    def gamepad_isConnected(self, port: int) -> bool:
        return self._pad(port).connected

    @imported
    def gamepad_setRumble(self, port: int, on: bool) -> None:
        self._pad(port).rumble = on

    @imported
    def gamepad_readState(self, port: int, state: Pointer) -> None:
        state.write(bytes(self._pad(port)))
