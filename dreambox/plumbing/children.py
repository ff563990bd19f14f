"""Our own modules, run in a child process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dreambox.plumbing.exported import IS_EXPORTED

MODULE_FLAG = "--run-module"  # an exported program's word for `-m`


def module_command(module: str) -> list[str]:
    return [sys.executable, MODULE_FLAG, module] if IS_EXPORTED else [sys.executable, "-P", "-m", module]


def module_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """The child finds modules where we do, and not in the current folder, which may be a stranger's cart."""
    search = [str(Path(folder).resolve()) for folder in sys.path if folder and Path(folder) != Path.cwd()]
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *search]),
        **variables,
    }


def run_module(
    module: str, *arguments: str, given: bytes = b"", variables: Mapping[str, str] = {}, **options: Any
) -> subprocess.CompletedProcess[bytes]:
    """Like `python -m module`, with `given` as its standard input, and its output captured."""
    command, environment = [*module_command(module), *arguments], module_environment(variables)
    return subprocess.run(command, env=environment, input=given, capture_output=True, **options)
