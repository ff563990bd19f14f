"""A Python cart's random numbers. Whatever would be seeded by the host is seeded by the console's clock."""

import random
from functools import cached_property
from types import ModuleType
from typing import Any

from dreambox.carts.python_modules import variant


class Chance:
    """Gives one cart its own `random` and `numpy.random`, so that the same clock makes the same run."""

    def __init__(self) -> None:
        self._start = self._seeds_made = 0
        self._generator: random.Random | None = None

    def stand_in(self, module: ModuleType) -> ModuleType:
        match getattr(module, "__name__", ""):
            case "random":
                return self._random
            case "numpy":
                return self._numpy
            case "numpy.random":
                return self._numpy_random
        return module

    def state(self) -> object:
        return self._seeds_made, self._generator and self._generator.getstate()

    def start_at(self, timestamp: int) -> None:
        self._start = timestamp

    def _or_new(self, seed: Any) -> Any:
        if seed is not None:
            return seed
        self._seeds_made += 1
        return self._seeds_made << 64 | self._start

    @cached_property
    def _random(self) -> ModuleType:
        or_new = self._or_new

        class Random(random.Random):
            def seed(self, a: Any = None, version: int = 2) -> None:
                super().seed(or_new(a), version)

            def __reduce__(self) -> tuple[Any, ...]:
                return random.Random, (0,), self.getstate()  # pickle cannot name this class

        generator = self._generator = Random(self._start)
        functions = {name: getattr(generator, name) for name in random.__all__ if hasattr(generator, name)}
        return variant(random, Random=Random, **functions)

    @cached_property
    def _numpy(self) -> ModuleType:
        import numpy

        def find(name: str) -> Any:
            return self._numpy_random if name == "random" else getattr(numpy, name)

        copy = variant(numpy, __getattr__=find)
        vars(copy).pop("random", None)  # it is slow to import, so that waits until it is wanted
        return copy

    @cached_property
    def _numpy_random(self) -> ModuleType:
        import numpy.random as real

        def as_words(seed: Any) -> Any:
            return seed if seed is not None else real.SeedSequence(self._or_new(None)).generate_state(4)

        generator = real.RandomState(as_words(None))
        functions = {name: getattr(generator, name) for name in real.__all__ if hasattr(generator, name)}
        functions["seed"] = lambda seed=None: generator.seed(as_words(seed))
        functions["default_rng"] = lambda seed=None: real.default_rng(self._or_new(seed))
        return variant(real, **functions)
