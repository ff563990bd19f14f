"""How many cores, and how much memory, this process may use."""

import ctypes
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")
OUR_CONTROL_GROUPS = Path("/proc/self/cgroup")


def core_count() -> int:
    return os.process_cpu_count() or 1


def memory_size() -> int:
    """In bytes: the machine's, or less in a container."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, then the physical memory
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[1])
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limits()])


def _container_limits() -> list[int]:
    """Those of Linux's control groups, in both their versions: our group's, and each one's above it."""
    limits = []
    with suppress(OSError):
        for line in OUR_CONTROL_GROUPS.read_text("utf-8").splitlines():
            _, controller, path = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # no limit
                    limits.append(int((CONTROL_GROUPS / controller / folder / name).read_bytes()))
    return limits


def limit_memory(size: int) -> None:
    """End this process, with a word on standard error, if it comes to need more than so many bytes."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))
    else:  # macOS accepts that limit, but does not keep to it
        threading.Thread(target=_end_at, args=[_peak_memory() + size], daemon=True).start()


def _end_at(size: int) -> None:
    while _peak_memory() < size:
        time.sleep(0.01)
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(1)


def _peak_memory() -> int:
    if sys.platform == "win32":
        counters = (ctypes.c_uint64 * 9)()  # PROCESS_MEMORY_COUNTERS, whose second word is the peak
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, ctypes.sizeof(counters))
        return int(counters[1])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
