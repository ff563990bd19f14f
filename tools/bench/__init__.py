"""Benchmarks. Each module here with a `main()` or `main(options)` is a topic of `python -m tools.bench`."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from dreambox.errors import DreamboxError


class Options(NamedTuple):
    scenes: tuple[str, ...]  # none means each topic's usual ones
    seed: int
    rounds: int
    against: Path | None = None  # another install's command


def run_topic(name: str, options: Options) -> None:
    main = import_module(f"{__name__}.{name}").main
    try:
        main(options) if "options" in inspect.signature(main).parameters else main()
    except DreamboxError as error:
        sys.exit(str(error))
