"""An instance's globals and tables, as plain values. A function is its place in the catalogue."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import NDArray

from dreambox.carts.wasm import unchecked
from dreambox.carts.wasm.exposing import CATALOGUE, Exposed
from dreambox.plumbing.saved import Saved, checked, within

NO_FUNCTION = -1


class Variables:
    """Between frames the stack is empty, so these and the memory are all the state of a program."""

    def __init__(self, store: wasmtime.Store, exports: Mapping[str, Any], exposed: Exposed) -> None:
        self._store = store
        self._catalogue: wasmtime.Table = exports[CATALOGUE]
        self._globals: list[wasmtime.Global] = [exports[name] for name in exposed.globals]
        self._tables: list[wasmtime.Table] = [exports[name] for name in exposed.tables]
        # For each table: its functions' addresses when it was last read, and their places.
        self._last_read: dict[int, tuple[NDArray[np.int64], NDArray[np.int32]]] = {}

    def function(self, place: object) -> wasmtime.Func | None:
        if within(place, range(NO_FUNCTION, self._catalogue.size(self._store))) == NO_FUNCTION:
            return None
        function: wasmtime.Func | None = self._catalogue.get(self._store, checked(place, int))
        return function

    def place_of(self, function: wasmtime.Func | None) -> int:
        return self._places[unchecked.function_address(function)]

    def has_outgrown(self, saved: Saved) -> bool:
        """A table cannot shrink."""
        pairs = zip(self._tables, saved["tables"], strict=True)
        return any(table.size(self._store) > len(places) for table, places in pairs)

    def save_state(self) -> Saved:
        values = (unchecked.read_global(self._store, each) for each in self._globals)
        return {
            "globals": [value if isinstance(value, bytes) else self._places[value] for value in values],
            "tables": [self._read_table(index) for index in range(len(self._tables))],
        }

    def load_state(self, saved: Saved) -> None:
        for variable, value in zip(self._globals, saved["globals"], strict=True):
            bits_or_function = value if isinstance(value, bytes) else self.function(value)
            unchecked.write_global(self._store, variable, bits_or_function)
        for index, (table, places) in enumerate(zip(self._tables, saved["tables"], strict=True)):
            if checked(places, np.ndarray).dtype != np.int32 or places.ndim != 1:
                raise TypeError("a table is a row of 32-bit numbers")
            unchecked.grow_table(self._store, table, len(places) - table.size(self._store))
            for entry in np.flatnonzero(self._read_table(index) != places).tolist():
                unchecked.write_table(self._store, table, entry, self.function(int(places[entry])))

    @cached_property
    def _places(self) -> dict[int, int]:
        addresses = unchecked.read_table(self._store, self._catalogue).tolist()
        return {0: NO_FUNCTION} | {address: place for place, address in enumerate(addresses)}

    def _read_table(self, index: int) -> NDArray[np.int32]:
        addresses = unchecked.read_table(self._store, self._tables[index])
        if index not in self._last_read or not np.array_equal(addresses, self._last_read[index][0]):
            places = np.array([self._places[address] for address in addresses.tolist()], np.int32)
            self._last_read[index] = addresses, places
        return self._last_read[index][1]
