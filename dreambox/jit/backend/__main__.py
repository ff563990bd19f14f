"""Write a module's machine code and the hashes of its sources to standard output; or --assembly."""

import contextlib
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from dreambox.jit.backend import sources


def ignoring_numba_settings() -> contextlib.AbstractContextManager[None]:
    """They are meant for the user's own code. Some would stop ours compiling, and others would change it."""
    for name in list(os.environ):
        if name.startswith("NUMBA_"):
            del os.environ[name]
    os.environ["NUMBA_CPU_NAME"] = "generic"  # numba only lowers; `target` is what LLVM compiles for
    return contextlib.chdir(Path(__file__).parent)  # away from any .numba_config.yaml


def main(name: str, *options: str) -> None:
    gc.disable()  # a fifth of this short life would go to collecting
    sources.record("dreambox", name.partition(".")[0])
    from dreambox.jit import cache, target

    target.cpu()  # it remembers the few of numba's variables that we do follow
    with ignoring_numba_settings():
        from dreambox.jit.backend import compiler
    module = import_module(name)
    with ignoring_numba_settings():  # numba reads them again as it compiles
        code = compiler.compile_entries(module)
    if "--assembly" in options:
        print(target.machine().emit_assembly(code))
    else:
        texts = sources.reached_from(name, compiler.__name__)
        digests = {path: cache.digest(text) for path, text in texts.items()}
        sys.stdout.buffer.write(cache.Compiled(digests, target.machine().emit_object(code)).to_bytes())


main(*sys.argv[1:])
