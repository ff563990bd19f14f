"""The threads behind a queue of jobs.

Each is a Python thread that enters native code once, without the GIL, and stays there until it is stopped.
They sleep on the interpreter's own locks, which kernels can call on every system.
"""

import ctypes
import os
import threading
from typing import Any

from dreambox.jit import address_of, allocate, span_of
from dreambox.jit.entries import Entry
from dreambox.jit.jobs import FOREVER, Queue, Thread


def _python_api(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((f"PyThread_{name}", ctypes.pythonapi))


_allocate_lock = _python_api("allocate_lock", ctypes.c_void_p)
_free_lock = _python_api("free_lock", None, ctypes.c_void_p)
_acquire_lock = _python_api("acquire_lock", ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
_release_lock = _python_api("release_lock", None, ctypes.c_void_p)


class Workers:
    """`count` includes the thread that fills the queue. `serve(queue, thread)` is `jobs.work` as an entry."""

    def __init__(self, queue: Queue, count: int, workspace: type, serve: Entry[None]) -> None:
        self._queue, self._serve, self._process = queue, serve, os.getpid()
        self._records = allocate(Thread, count)
        self._workspaces = [allocate(workspace, 1)[0] for _ in range(count)]
        queue.threads = span_of(self._records)
        queue.acquire_lock = ctypes.cast(_acquire_lock, ctypes.c_void_p).value or 0
        queue.release_lock = ctypes.cast(_release_lock, ctypes.c_void_p).value or 0
        for number, (record, space) in enumerate(zip(self._records, self._workspaces, strict=True)):
            record.number = number
            record.goal.value, record.workspace, record.lock = FOREVER, address_of(space), _allocate_lock()
            _acquire_lock(record.lock, 1)
        self._threads = [
            threading.Thread(target=serve, args=(queue, record), name="dreambox worker", daemon=True)
            for record in self._records[1:]
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Each thread ends after the job that it is in."""
        if os.getpid() != self._process:  # a forked child has none of them
            return
        for record in self._records:
            record.goal.value = 0
        self._serve(self._queue, self._records[0])  # on its way out, it wakes the others
        for thread in self._threads:
            thread.join()
        for record in self._records:
            _release_lock(record.lock)
            _free_lock(record.lock)
