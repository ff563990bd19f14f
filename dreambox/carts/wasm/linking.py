"""Checks that a module and the console fit each other, before any of it runs."""

from collections.abc import Iterable, Iterator, Mapping

import wasmtime

from dreambox.carts.errors import CartError
from dreambox.carts.wasm.declarations import Declaration
from dreambox.carts.wasm.memory import MAX_PAGES
from dreambox.carts.wasm.unchecked import type_name
from dreambox.plumbing.terminal import one_line

LISTED_PROBLEMS = 200
# Only `main` is required.
EXPORTS = {
    "main": "(i32, i32) -> i32",
    "malloc": "(i32) -> i32",
    "free": "(i32)",
    "__errno_location": "() -> i32",
}
# Emscripten 3.1.6 expects the target back. A result takes the first argument's place, so there it is.
OLDER_FORMS = {"emscripten_memcpy_big": "(i32, i32, i32) -> i32"}


def spell(parameters: Iterable[str], results: Iterable[str]) -> str:
    return f"({', '.join(parameters)})" + "".join(f" -> {result}" for result in results)


def signature(kind: object) -> str:
    if isinstance(kind, wasmtime.FuncType):
        return spell(map(type_name, kind.params), map(type_name, kind.results))
    return "a " + type(kind).__name__.removesuffix("Type").lower()


def _import_problems(module: wasmtime.Module, offered: Mapping[str, Declaration]) -> Iterator[str]:
    for wanted in module.imports:
        name, found = one_line(f"{wanted.module}.{wanted.name}"), signature(wanted.type)
        declaration = offered.get(wanted.name or "") if wanted.module == "env" else None
        if not declaration:
            hint = " (there is no WASI)" if wanted.module.startswith("wasi") else ""
            yield f"unknown import {name}{hint}"
            continue
        expected = spell(declaration.parameters, declaration.results)
        if found not in (expected, OLDER_FORMS.get(declaration.name)):
            yield f"import {name} is {found}, but must be {expected}"


def _export_problems(module: wasmtime.Module) -> Iterator[str]:
    exports = {export.name: export.type for export in module.exports}
    if "main" not in exports:
        yield "it exports no `main`"
    elif (found := signature(exports["main"])) != EXPORTS["main"]:
        yield f"export main is {found}, but must be {EXPORTS['main']}"
    memory = exports.get("memory")
    if not isinstance(memory, wasmtime.MemoryType):
        yield "it exports no `memory`"
    elif memory.is_shared:
        yield "its memory is shared, and the console has no threads"
    elif memory.limits.min > MAX_PAGES:
        yield f"it starts with {memory.limits.min} pages of memory, and the console has {MAX_PAGES} (16 MiB)"


def check(module: wasmtime.Module, offered: Mapping[str, Declaration], name: str) -> None:
    """Raise one error that lists every misfit."""
    problems = list(dict.fromkeys([*_export_problems(module), *_import_problems(module, offered)]))
    if len(problems) > LISTED_PROBLEMS:
        problems[LISTED_PROBLEMS:] = [f"and {len(problems) - LISTED_PROBLEMS} more"]
    if problems:
        raise CartError("\n  ".join([f"{name} is not a program for this console:", *problems]))
