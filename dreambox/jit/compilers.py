"""The child processes that compile. Each takes one module after another, since importing numba is slow."""

import subprocess
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile

from dreambox.errors import DreamboxError
from dreambox.jit.target import Target
from dreambox.plumbing.capacity import core_count, memory_size
from dreambox.plumbing.children import module_command, module_environment

COMPILER_BYTES = 256 << 20  # one takes a little over 200 MB


def compilers_at_once() -> int:
    """One for each core, as far as half of the memory allows."""
    return max(1, min(core_count(), memory_size() // 2 // COMPILER_BYTES))


class _Child:
    """It starts on its first module. Each answer is a line with its size, and then its bytes."""

    def __init__(self, first_module: str, machine: Target) -> None:
        self.machine, self._opened = machine, ExitStack()
        self._errors = self._opened.enter_context(TemporaryFile())  # noqa: SIM115
        command = [*module_command("dreambox.jit.backend"), first_module, "--and-more"]
        self._process = subprocess.Popen(
            command,
            env=module_environment(machine.variables()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        self._opened.enter_context(self._process)

    def ask(self, module: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, and `answer` says how
            self._process.stdin.write(module.encode() + b"\n")
            self._process.stdin.flush()

    def answer(self, module: str) -> bytes:
        assert self._process.stdout
        size = self._process.stdout.readline().strip()
        if size.isdigit() and len(answer := self._process.stdout.read(int(size))) == int(size):
            return answer
        self._process.communicate()
        self._errors.seek(0)
        reason = self._errors.read().decode(errors="replace")
        reason = reason or f"the compiler ended with status {self._process.returncode}"
        raise DreamboxError(f"could not compile {module}:\n{reason}")

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._opened.close()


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
