"""Our own modules, run in a child process."""

import os
import subprocess
import sys
from pathlib import Path


def run_module(module: str, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Like `python -m module`, with `given` as its standard input, and its output captured."""
    # The child finds modules where we do, and not in the current folder, which may be a stranger's cart.
    search = [str(Path(folder).resolve()) for folder in sys.path if folder and Path(folder) != Path.cwd()]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *search])}
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.run(command, env=environment, input=given, capture_output=True)
