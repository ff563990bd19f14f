"""Which sources some machine code came from, and what they said at that moment.

The files are read once, as they are imported. Reading them again afterwards would miss an edit made in
between, and bytecode would miss one made within the second. Only what a module's own import statements lead
to can change its code: the rest of its package is loaded too, but an edit there compiles nothing.
"""

import ast
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from types import CodeType, ModuleType

# Every kernel imports these, but they only keep and load the code.
LOADERS = {"dreambox.jit.cache", "dreambox.jit.libraries"}

_texts: dict[str, bytes] = {}  # by module name


class RecordingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        _texts[fullname] = self.get_data(self.path)
        return self.source_to_code(_texts[fullname], self.path)


class RecordingFinder:
    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == self._package else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = RecordingLoader(name, spec.loader.path)
        return spec


@cache
def record(package: str) -> None:
    """From now on, import this top-level package afresh, and keep the text of each of its modules."""
    sys.meta_path.insert(0, RecordingFinder(package))
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            del sys.modules[name]


def _imported_by(name: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(_texts[name])):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), sys.modules[name].__package__)
            members = getattr(sys.modules.get(origin), "__dict__", {})
            for alias in node.names:
                submodule = f"{origin}.{alias.name}"
                is_submodule = submodule in sys.modules and members.get(alias.name) is sys.modules[submodule]
                yield submodule if is_submodule else origin


def reached_from(*modules: str) -> dict[str, bytes]:
    """The text of these modules, and of the recorded ones that they lead to, by path."""
    reached, pending = set(modules), list(modules)
    while pending:
        found = (set(_imported_by(pending.pop())) & _texts.keys()) - reached - LOADERS
        reached |= found
        pending += found
    return {str(sys.modules[name].__file__): _texts[name] for name in sorted(reached)}
