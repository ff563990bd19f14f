"""The child processes that compile. Each takes one module after another, since importing numba is slow."""

import re
import subprocess
from contextlib import suppress
from queue import Empty, SimpleQueue

from dreambox.errors import DreamboxError
from dreambox.jit.target import Target
from dreambox.plumbing.capacity import core_count, memory_size
from dreambox.plumbing.children import module_command, module_environment

COMPILER_BYTES = 256 << 20  # one takes a little over 200 MB
_HEADING = re.compile(rb"machine code: (\d+)\n")


def compilers_at_once() -> int:
    """One for each core, as far as half of the memory allows."""
    return max(1, min(core_count(), memory_size() // 2 // COMPILER_BYTES))


class _Child:
    """It starts on its first module. An answer is a line with its size, and then its bytes."""

    def __init__(self, first_module: str, machine: Target) -> None:
        self.machine = machine
        self._process = subprocess.Popen(
            [*module_command("dreambox.jit.backend"), first_module, "--and-more"],
            env=module_environment(machine.variables()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def ask(self, module: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and `answer` says how
            self._process.stdin.write(module.encode() + b"\n")
            self._process.stdin.flush()

    def answer(self, module: str) -> bytes:
        assert self._process.stdout
        said = b""
        for line in self._process.stdout:
            if not (heading := _HEADING.search(line)):
                said += line
            elif len(answer := self._process.stdout.read(int(heading[1]))) == int(heading[1]):
                return answer
        reason = said.decode(errors="replace") or f"the compiler ended with status {self._process.wait()}"
        raise DreamboxError(f"could not compile {module}:\n{reason}")

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


class Compilers:
    """Any number of threads may use it. There are never more children than were busy at once."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[_Child] = SimpleQueue()

    def compile(self, module: str, machine: Target) -> bytes:
        child = None
        with suppress(Empty):
            child = self._idle.get_nowait()
        if child and child.machine == machine:
            child.ask(module)
        else:
            if child:
                child.close()
            child = _Child(module, machine)
        try:
            answer = child.answer(module)
        except BaseException:
            child.close()
            raise
        self._idle.put(child)
        return answer

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()
