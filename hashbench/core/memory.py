"""How much memory this process may use."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESS = Path("/proc/self")


def memory_limit() -> int:
    """In bytes: the least of the machine's memory, a container's or job's cap, and `ulimit -v` or `-d`."""
    return min(_physical_limit(), *_process_limits())


def memory_left() -> int:
    """The limit, less what this process already holds against it."""
    mapped = resident = data = 0
    with suppress(OSError):  # only Linux says
        pages = (_PROCESS / "statm").read_text().split()
        mapped, resident, data = (int(pages[field]) * os.sysconf("SC_PAGE_SIZE") for field in (0, 1, 5))
    mapped_limit, data_limit = _process_limits()
    return max(0, min(_physical_limit() - resident, mapped_limit - mapped, data_limit - data))


def _process_limits() -> tuple[int, int]:
    """On the address space, and on its writable part."""
    if sys.platform == "win32":
        return sys.maxsize, sys.maxsize
    import resource

    mapped, data = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return (mapped if mapped > 0 else sys.maxsize), (data if data > 0 else sys.maxsize)


def _physical_limit() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _cgroup_files():
        with suppress(OSError, ValueError):  # a group with no cap says "max"
            limits.append(int(file.read_text()))
    return min(limits)


def _cgroup_files() -> list[Path]:
    """The caps of this process's control group and of those above it, in either version's layout."""
    files = []
    with suppress(OSError):
        for line in (_PROCESS / "cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            groups = [Path(group.lstrip("/")), *Path(group.lstrip("/")).parents]
            if not controllers:
                files += [_CGROUPS / each / "memory.max" for each in groups]
            elif "memory" in controllers.split(","):
                files += [_CGROUPS / "memory" / each / "memory.limit_in_bytes" for each in groups]
    return files
