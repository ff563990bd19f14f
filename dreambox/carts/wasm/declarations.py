"""How imports are declared: as methods of an `Imports`, one class for each device.

    class PadImports(Imports):
        @imported
        def gamepad_readState(self, port: int, state: Pointer) -> None:
            state.write(bytes(self.machine.pads[port]))

The method's name is the import's, and its annotations give the signature: `int`, `bool`, `Pointer`, `str`
(the address of a C string) and an `IntEnum` are i32, beside `i64`, `f32` and `f64`. A method that raises
`Ignored` logs a line and returns 0. Any other `DreamboxError` stops the cart.

`@native(entry)` in place of `@imported` puts a fast path in front of the method; see `native/calls.py`.
"""

import ctypes
import enum
import inspect
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from dreambox.carts.wasm.memory import Memory, Pointer
from dreambox.errors import DreamboxError
from dreambox.jit import f32, f64, i64
from dreambox.jit.entries import Entry

# For each annotation: its WebAssembly type, and its layout in a 16-byte value.
I32 = ("i32", "i12x")
KINDS = {
    Pointer: ("i32", "I12x"),
    str: ("i32", "I12x"),
    i64: ("i64", "q8x"),
    f32: ("f32", "f12x"),
    f64: ("f64", "d8x"),
}
RESULTS: dict[str, Any] = {
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
}


class Ignored(DreamboxError):
    """A mistake that costs the cart only this call."""


class Declaration:
    """One import: its signature, and how raw values reach its method."""

    def __init__(self, method: Callable[..., Any], entry: Entry[int] | None, detail: int) -> None:
        self.name, self.method, self.entry, self.detail = method.__name__, method, entry, detail
        self.annotations = inspect.get_annotations(method)
        result = self.annotations.pop("return")
        kinds = [KINDS.get(annotation, I32) for annotation in self.annotations.values()]
        self.parameters = [name for name, _ in kinds]
        self.results = [] if result is None else [KINDS.get(result, I32)[0]]
        self._layout = struct.Struct("<" + "".join(layout for _, layout in kinds))

    def answer(self, owner: object, memory: Memory, values: int, warn: Callable[[str], None]) -> None:
        """Run the method on the arguments at the host address `values`, and leave its result there."""
        raw = self._layout.unpack(ctypes.string_at(values, self._layout.size))
        arguments = [
            _convert(memory, name, annotation, value)
            for (name, annotation), value in zip(self.annotations.items(), raw, strict=True)
        ]
        try:
            result = self.method(owner, *arguments)
        except Ignored as mistake:
            warn(f"{self.name} ignored: {mistake}")
            result = 0
        if self.results:
            RESULTS[self.results[0]].from_address(values).value = result


class Offer(NamedTuple):
    """An import as one console offers it. `state` is the address that its fast path finds in `call.state`."""

    declaration: Declaration
    owner: object
    state: int


def _convert(memory: Memory, name: str, annotation: Any, value: Any) -> Any:
    if annotation is Pointer:
        return Pointer(memory, value, name)
    if annotation is str:
        return Pointer(memory, value, name).text()
    if annotation is bool:
        return value != 0
    if isinstance(annotation, enum.EnumMeta):
        try:
            return annotation(value)
        except ValueError:
            raise DreamboxError(
                f"`{name}` is {value} ({value:#x}), an unknown {annotation.__name__}"
            ) from None
    return value


def native[Method: Callable[..., Any]](
    entry: Entry[int] | None, detail: int = 0
) -> Callable[[Method], Method]:
    """Declare an import that `entry` answers where it can, and the method where it cannot."""

    def declare(method: Method) -> Method:
        vars(method)["declaration"] = Declaration(method, entry, detail)
        return method

    return declare


def imported[Method: Callable[..., Any]](method: Method) -> Method:
    """Declare an import that Python answers."""
    return native(None)(method)
