"""WebAssembly programs whose `main` is a list of calls."""

from typing import NamedTuple

import wasmtime

from dreambox.carts.wasm.runner import DECLARATIONS

PAGES, DATA_AT = 32, 64
END = PAGES << 16


class Gives(NamedTuple):
    """As a call's last argument: the program traps unless the call returns this."""

    result: int


def program(*calls):
    """A call is an import's name, then its arguments. Bytes stand for a pointer to them."""
    data, imports, body = bytearray(), {}, []

    def operand(kind, value):
        if isinstance(value, bytes):
            data.extend(value)
            value = DATA_AT + len(data) - len(value)
        return f"({kind}.const {value})"

    for name, *arguments in calls:
        kinds, results = DECLARATIONS[name].parameters, DECLARATIONS[name].results
        imports[name] = (
            f'(import "env" "{name}" (func ${name} (param {" ".join(kinds)}) (result {" ".join(results)})))'
        )
        body.append(f"(call ${name} {''.join(map(operand, kinds, arguments, strict=False))})")
        if len(arguments) > len(kinds):
            body.append(f"(if (i32.ne (i32.const {arguments[-1].result})) (then unreachable))")
        elif results:
            body.append("(drop)")
    escaped = "\\" + data.hex("\\") if data else ""
    return wasmtime.wat2wasm(f"""(module {"".join(imports.values())}
        (memory (export "memory") {PAGES}) (data (i32.const {DATA_AT}) "{escaped}")
        (func (export "main") (param i32 i32) (result i32) {"".join(body)} (i32.const 0)))""")
