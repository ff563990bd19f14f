"""A scene as a WebAssembly program that uses only the original console's imports."""

import wasmtime

from tools.scenes.calls import Calls, Scene

FLOAT_FIRST = {"clearDepth", "submitDepthQuery"}
RETURNING = {"allocTexture", "allocRenderTexture", "getUsage", "getDepthQueryResult"}
PAGE = 1 << 16
ERRNO_AT, HEAP_AT, DATA_AT = 16, 1024, PAGE
CALLS_PER_FUNCTION = 200  # long functions compile slowly


def build(scene: Scene) -> bytes:
    data = bytearray()
    addresses: dict[bytes, int] = {}
    imports: dict[str, str] = {}
    functions: list[str] = []

    def address(blob: bytes) -> int:
        if blob not in addresses:
            addresses[blob] = DATA_AT + len(data)
            data.extend(blob + bytes(-len(blob) % 16))
        return addresses[blob]

    def expression(name: str, arguments: tuple[float | bytes, ...]) -> str:
        kinds = ["f32" if i == 0 and name in FLOAT_FIRST else "i32" for i in range(len(arguments))]
        result = "(result i32)" if name in RETURNING else ""
        imports[name] = f'(import "env" "vdp_{name}" (func ${name} (param {" ".join(kinds)}) {result}))'
        values = (address(value) if isinstance(value, bytes) else value for value in arguments)
        operands = "".join(f"({kind}.const {value})" for kind, value in zip(kinds, values, strict=True))
        return f"(call ${name} {operands})" + "(drop)" * bool(result)

    def body(calls: Calls) -> str:
        first = len(functions)
        for start in range(0, len(calls), CALLS_PER_FUNCTION):
            code = "".join(expression(*call) for call in calls[start : start + CALLS_PER_FUNCTION])
            functions.append(f"(func $f{len(functions)} {code})")
        return "".join(f"(call $f{i})" for i in range(first, len(functions)))

    setup = body(scene.setup)
    frames = "".join(
        f"(if (i32.eq (global.get $frame) (i32.const {number})) (then {body(calls)}))"
        for number, calls in enumerate(scene.frames)
    )
    escaped = "\\" + data.hex("\\") if data else ""
    text = f"""(module {"".join(imports.values())}
        (import "env" "vdp_setVsyncHandler" (func $on_vsync (param i32)))
        (memory (export "memory") {2 + len(data) // PAGE} 256)
        (table (export "__indirect_function_table") 2 funcref) (elem (i32.const 1) $vsync)
        (global $frame (mut i32) (i32.const 0))
        (data (i32.const {DATA_AT}) "{escaped}")
        {"".join(functions)}
        (func $vsync {frames}
            (global.set $frame
                (i32.rem_u (i32.add (global.get $frame) (i32.const 1)) (i32.const {len(scene.frames)}))))
        (func (export "main") (param i32 i32) (result i32)
            {setup} (call $on_vsync (i32.const 1)) (i32.const 0))
        (func (export "malloc") (param i32) (result i32) (i32.const {HEAP_AT}))
        (func (export "free") (param i32))
        (func (export "__errno_location") (result i32) (i32.const {ERRNO_AT})))"""
    return bytes(wasmtime.wat2wasm(text))
