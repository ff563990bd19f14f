"""Write a module's machine code and the hashes of its sources to standard output; or --assembly.

With --and-more it goes on to each module that a line of input names, for `jit/compilers.py`.
"""

import contextlib
import gc
import os
import sys
from importlib import import_module
from itertools import chain
from pathlib import Path

from dreambox.jit.backend import sources


def ignoring_numba_settings() -> contextlib.AbstractContextManager[None]:
    """They are meant for the user's own code. Some would stop ours compiling, and others would change it."""
    for name in list(os.environ):
        if name.startswith("NUMBA_"):
            del os.environ[name]
    os.environ["NUMBA_CPU_NAME"] = "generic"  # numba only lowers; `target` is what LLVM compiles for
    return contextlib.chdir(Path(__file__).parent)  # away from any .numba_config.yaml


def main(first: str, option: str = "") -> None:
    gc.disable()  # a fifth of this short life would go to collecting
    sources.record("dreambox")
    from dreambox.jit import cache, target

    target.cpu()  # it remembers the few of numba's variables that we do follow
    with ignoring_numba_settings():
        from dreambox.jit.backend import compiler
    for name in chain([first], map(str.strip, sys.stdin) if option == "--and-more" else []):
        sources.record(name.partition(".")[0])
        module = import_module(name)
        with ignoring_numba_settings():  # numba reads them again as it compiles
            code = compiler.compile_entries(module)
        if option == "--assembly":
            print(target.machine().emit_assembly(code))
            return
        texts = sources.reached_from(name, compiler.__name__)
        digests = {path: cache.digest(text) for path, text in texts.items()}
        answer = cache.Compiled(digests, target.machine().emit_object(code)).to_bytes()
        sys.stdout.buffer.write(b"machine code: %d\n%b" % (len(answer), answer) if option else answer)
        sys.stdout.buffer.flush()
        gc.collect(0)


main(*sys.argv[1:])
