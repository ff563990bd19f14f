"""Write a module's sealed machine code to standard output; with --assembly, its listing."""

import gc
import sys
from importlib import import_module
from pathlib import Path

gc.disable()  # a fifth of this short life would go to collecting

from dreambox.jit import cache, target  # noqa: E402
from dreambox.jit.backend.compiler import compile_entries  # noqa: E402

module = import_module(sys.argv[1])
code = compile_entries(module)
if "--assembly" in sys.argv:
    print(target.machine().emit_assembly(code))
else:
    ours = [each for name, each in sys.modules.items() if name.startswith("dreambox.") or each is module]
    sources = [str(Path(each.__file__)) for each in ours if each.__file__]
    sys.stdout.buffer.write(cache.seal(sources, target.machine().emit_object(code)))
