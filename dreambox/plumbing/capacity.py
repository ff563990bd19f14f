"""How many cores, and how much memory, this process may use."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")
OUR_CONTROL_GROUPS = Path("/proc/self/cgroup")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
