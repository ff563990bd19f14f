"""Imports point one way."""

import ast
import graphlib
from pathlib import Path

import dreambox

ROOT = Path(dreambox.__file__).parent
# A part may import only from the layers above its own.
LAYERS = (
    "errors",
    "plumbing answers",
    "jit clock",
    "devices input storage formats",
    "vu audio settings quilt looks",
    "vdp",
    "machine",
    "carts sdk",
    "scripts",
    "states",
    "console",
    "replay gym",
    "debug",
    "frontends export",
    "cli testing",
    "__init__ __main__",
)
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer.split()}
ONLY_IN = {
    "numba": "jit/backend",
    "llvmlite": "jit",
    "wasmtime": "carts/wasm",
    "sdl2": "frontends",
    "click": "cli",
}


def imports():
    for path in sorted(ROOT.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                yield from ((path.relative_to(ROOT), prefix + alias.name.split(".")) for alias in node.names)


def test_each_part_imports_only_from_the_layers_above_it():
    edges = {
        (path.parts[0].removesuffix(".py"), name[1]) for path, name in imports() if name[0] == "dreambox"
    }
    assert ("vdp", "vu") in edges
    assert not {(user, used) for user, used in edges if user != used and DEPTH[used] >= DEPTH[user]}


def test_no_modules_import_each_other_in_a_circle():
    modules = {".".join(("dreambox", *path.with_suffix("").parts)) for path, _ in imports()}
    graph = {module: set() for module in modules}
    for path, name in imports():
        graph[".".join(("dreambox", *path.with_suffix("").parts))] |= modules & {
            ".".join(name),
            ".".join(name[:-1]),
        }
    assert "dreambox.carts.wasm.program" in graph["dreambox.carts.wasm.runner"]
    graphlib.TopologicalSorter(graph).prepare()


def test_libraries_stay_in_their_places():
    strays = [(path, name) for path, name in imports() if not path.is_relative_to(ONLY_IN.get(name[0], ""))]
    assert not strays
