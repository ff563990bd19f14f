"""What a Python cart imports, read from its sources: an import may wait in a level that no trial reaches."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dreambox.carts.cart import Cart, Kind, read_code
from dreambox.export.errors import ExportError

_IMPORTERS = ("import_module", "__import__")
_TESTS = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|conftest)\.py$)")
_CATCHES_IT = re.compile(r"\b(ImportError|ModuleNotFoundError|Exception|BaseException)\b")
_NEVER_RUN = re.compile(r"(\w+\.)?TYPE_CHECKING|__name__ == '__main__'")
_DEPENDS_ON_SYSTEM = re.compile(r"\b(platform|os\.name|version_info)\b")


class Import(NamedTuple):
    name: str  # dotted; its end may be something in a module
    place: str
    is_optional: bool


class Sources:
    """The modules that a cart's program leads to, by path. Its tests and tools are not among them."""

    def __init__(self, cart: Cart) -> None:
        self.trees: dict[str, ast.Module] = {}
        self.outside: list[Import] = []
        self._cart = cart
        self._computes_names = False
        self._follow(cart.main, is_optional=False)
        if self._computes_names and cart.kind is not Kind.PROGRAM:
            self._follow_all()

    def strings(self) -> set[str]:
        nodes = (node for tree in self.trees.values() for node in ast.walk(tree))
        return {
            node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }

    def _follow_all(self) -> None:
        """Any of its modules may be meant, under any folder."""
        paths = [path for path, entry in self._cart.contents(".py") if not entry.is_dir]
        for path in paths:
            if not _TESTS.search(path):
                with suppress(ExportError):
                    self._follow(path, is_optional=True)
        own = {part for path in paths for part in path.removesuffix(".py").split("/")}
        self.outside = [
            each._replace(is_optional=True) if each.name.partition(".")[0] in own else each
            for each in self.outside
        ]

    def _follow(self, path: str, is_optional: bool) -> None:
        if path in self.trees:
            return
        cart = self._cart
        source = cart.read_program() if path == cart.main else read_code(cart.volume.open(path))
        try:
            self.trees[path] = ast.parse(source, path)
        except (SyntaxError, ValueError) as error:
            raise ExportError(f"{path} is not valid Python: {error}") from None
        found = self._imports(self.trees[path], path, is_optional)
        for each in sorted(found, key=lambda each: each.is_optional):
            parts = each.name.split(".")
            stems = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
            files = [file for stem in stems for file in (f"{stem}/__init__.py", f"{stem}.py")]
            own = [file for file in files if self._has(file)] if parts[0] != "dreambox" else []
            for file in own:
                self._follow(file, each.is_optional)
            if not own:  # or it is a bare folder, which gives way to an installed package
                self.outside.append(
                    each._replace(is_optional=each.is_optional or cart.volume.is_dir(parts[0]))
                )

    def _has(self, path: str) -> bool:
        """As Python does, this minds letter case."""
        folder, _, name = path.rpartition("/")
        volume = self._cart.volume
        return volume.is_file(path) and any(entry.name == name for entry in volume.entries(folder))

    def _imports(self, node: ast.AST, path: str, is_optional: bool) -> Iterator[Import]:
        for name in self._names(node, path):
            yield Import(name, f"{path}, line {getattr(node, 'lineno', 1)}", is_optional)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.If) and _NEVER_RUN.fullmatch(ast.unparse(node.test)):
            children = list(node.orelse)
        for child in children:
            yield from self._imports(child, path, is_optional or _allows_failure(node))

    def _names(self, node: ast.AST, path: str) -> list[str]:
        match node:
            case ast.Import(names):
                return [alias.name for alias in names]
            case ast.ImportFrom(module, names, level):
                package = PurePosixPath(path).parts[:-level] if level else ()
                return [".".join(filter(None, (*package, module, alias.name))) for alias in names]
            case ast.Call(ast.Name(called) | ast.Attribute(_, called), [first, *_]) if called in _IMPORTERS:
                if isinstance(first, ast.Constant) and re.fullmatch(r"\w[\w.]*", name := str(first.value)):
                    return [name]
                self._computes_names = True
            case ast.Attribute(ast.Name("sys"), "path"):
                self._computes_names = True
        return []


def _allows_failure(node: ast.AST) -> bool:
    match node:
        case ast.Try(handlers=handlers):
            return any(not each.type or _CATCHES_IT.search(ast.unparse(each.type)) for each in handlers)
        case ast.If(test):
            return bool(_DEPENDS_ON_SYSTEM.search(ast.unparse(test)))
        case ast.With(items):
            return any(_CATCHES_IT.search(ast.unparse(item)) for item in items)
    return False


def _is_installed(top: str) -> bool:
    """Not counting the current folder, which `python -m` searches and a player's program will not."""
    if top in sys.modules:
        return True
    spec = find_spec(top)
    places = (spec.submodule_search_locations or [str(spec.origin)]) if spec else []
    return any(Path(place).parent != Path.cwd() for place in places)


def installed_imports(cart: Cart) -> set[str]:
    """The names that it imports from outside itself. One that it needs and cannot have is an error."""
    names = set()
    for name, place, is_optional in Sources(cart).outside if cart.is_python else ():
        top = name.partition(".")[0]
        if _is_installed(top):
            names.add(name.removesuffix(".*"))
        elif not is_optional:
            raise ExportError(
                f"{place} imports {top}, which is neither in the cart nor installed here: "
                "install it beside dreambox, and export again"
            )
    return names
