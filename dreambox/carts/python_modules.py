"""A Python cart's modules, loaded from its volume and kept apart from every other cart's.

They live in a package of their own, and their `import` looks there first. So two consoles never share a
module or its globals, a restart loads the sources afresh, and a cart's `random.py` fools no library.
"""

import builtins
import importlib
import importlib.abc
import importlib.util
import itertools
import linecache
import sys
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from dreambox.carts.cart import Cart, Kind, read_code
from dreambox.carts.errors import CartCrash

PREFIX = "dreambox_cart"

_open_carts: dict[str, CartModules] = {}  # by package: the one whose modules are in sys.modules
_users = Counter[str]()
_lock = threading.RLock()  # the collector may close a dropped cart's modules at any moment


class _Finder(importlib.abc.MetaPathFinder):
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        return _open_carts[package].find_spec(name) if package in _open_carts else None


sys.meta_path.append(_Finder())


def variant(module: ModuleType, **changes: object) -> ModuleType:
    """A copy of a module, for one cart. A name that the module gains later is found too."""
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **{"__getattr__": partial(getattr, module), **changes})
    return copy


class CartModules(importlib.abc.Loader):
    """`own_builtins` replace built-in names, for this cart alone, and `stand_in` may replace any module.

    With `shares_with`, it has the same package as those modules, and the two take turns by `activate`.
    """

    def __init__(
        self,
        cart: Cart,
        own_builtins: Mapping[str, object],
        stand_in: Callable[[ModuleType], ModuleType],
        shares_with: CartModules | None = None,
    ) -> None:
        self._cart = cart
        self._root = (cart.path.parent if cart.kind is Kind.PROGRAM else cart.path).absolute()
        self._main = cart.main[: -len(".py")].replace(".", "_")
        importers = {"__import__": self._import, "__lazy_import__": self._lazy_import}
        self._builtins = {**vars(builtins), **own_builtins, **importers}
        self._stand_in = stand_in
        self._importlib = variant(importlib, import_module=self._import_module)
        self._owned = {"dreambox": False}
        self._listings: dict[str, set[tuple[str, bool]]] = {}
        self._set_aside: dict[str, ModuleType] = {}
        self.filenames: set[str] = set()
        with _lock:
            # The lowest free name, so that a save made with pickle finds its classes in the next run.
            names = (PREFIX + (f"_{number}" if number > 1 else "") for number in itertools.count(1))
            self.package: str = (
                shares_with.package if shares_with else next(n for n in names if not _users[n])
            )
            _users[self.package] += 1

    def activate(self) -> None:
        if _open_carts.get(self.package) is not self:
            with _lock:
                if other := _open_carts.get(self.package):
                    other._set_aside = other._take_modules()
                sys.modules.update(self._set_aside)
                _open_carts[self.package], self._set_aside = self, {}

    def import_main(self) -> ModuleType:
        return importlib.import_module(f"{self.package}.{self._main}")

    def find_spec(self, name: str) -> ModuleSpec | None:
        """`name` is dotted, and is empty for the cart's own package."""
        fullname, path = f"{self.package}.{name}".rstrip("."), name.replace(".", "/")
        if name == self._main:
            source, is_package = self._cart.main, False
        elif name and self._has(path, True) and self._has(f"{path}/__init__.py", False):
            source, is_package = f"{path}/__init__.py", True
        elif name and self._has(f"{path}.py", False):
            source, is_package = f"{path}.py", False
        elif not name or self._has(path, True):
            return ModuleSpec(fullname, self, is_package=True)
        else:
            return None
        spec = ModuleSpec(
            fullname, self, origin=str(self._root / source), loader_state=source, is_package=is_package
        )
        spec.has_location = True
        return spec

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        if not (spec and spec.origin):
            return
        is_main = spec.loader_state == self._cart.main
        source = (
            self._cart.read_program() if is_main else read_code(self._cart.volume.open(spec.loader_state))
        )
        try:
            text = importlib.util.decode_source(source)
        except SyntaxError, UnicodeDecodeError:
            raise CartCrash(f"{spec.loader_state} is not UTF-8 text") from None
        self.filenames.add(spec.origin)
        code = compile(source, spec.origin, "exec", dont_inherit=True)
        # Tracebacks show the lines that ran, though the file be in an archive or edited since.
        lines = [line + "\n" for line in text.split("\n")]
        linecache.cache[spec.origin] = (len(source), None, lines, spec.origin)
        vars(module)["__builtins__"] = self._builtins
        exec(code, vars(module))

    def close(self) -> None:
        """Call it once."""
        with _lock:
            if _open_carts.get(self.package) is self:
                self._take_modules()
                del _open_carts[self.package]
            _users[self.package] -= 1

    def _take_modules(self) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] == self.package]
        return {name: sys.modules.pop(name) for name in names}

    def _has(self, path: str, is_dir: bool) -> bool:
        """Unlike the volume's own lookup, this minds letter case, as Python does."""
        folder, _, name = path.rpartition("/")
        if folder not in self._listings:
            entries = self._cart.volume.entries(folder) if self._cart.volume.is_dir(folder) else []
            self._listings[folder] = {(entry.name, entry.is_dir) for entry in entries}
        return (name, is_dir) in self._listings[folder]

    def _owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        if top not in self._owned:
            spec = self.find_spec(top) if top else None
            # As for a script, a folder with no __init__.py gives way to an installed module.
            self._owned[top] = bool(spec and (spec.origin or not _is_installed(top)))
        return self._owned[top]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and self._owns(name):
            module = builtins.__import__(f"{self.package}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[f"{self.package}.{name.partition('.')[0]}"]
        module = builtins.__import__(name, globals, locals, fromlist, level)
        return self._importlib if module is importlib else self._stand_in(module)

    def _lazy_import(self, name: str, globals: Any, locals: Any, fromlist: Sequence[str], level: int) -> Any:
        """Python's own takes names straight from a module that the host has loaded, without `_import`."""
        arguments = name, globals, locals, fromlist, level
        top = name.partition(".")[0]
        if level == 0 and top in sys.modules and self._import(top) is not sys.modules[top]:
            return self._import(*arguments)
        # Python's own works only at module level, which `eval` gives it.
        return eval("__lazy_import__(*arguments)", {"arguments": arguments})

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        def inside(name: str) -> str:
            return f"{self.package}.{name}" if self._owns(name) else name

        return self._stand_in(importlib.import_module(inside(name), package and inside(package)))


def _is_installed(name: str) -> bool:
    """Not counting a bare folder on the search path, which may be the very one in the cart."""
    spec = (
        getattr(sys.modules.get(name), "__spec__", None)
        if name in sys.modules
        else importlib.util.find_spec(name)
    )
    return bool(spec and spec.origin)
