"""What this process may use: cores, memory and child processes, within any container's limits."""

import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vcfast._kernels import lifeline

#: The root of the control groups' folders.
_CGROUPS = Path("/sys/fs/cgroup")
#: The list of the control groups that this process is in.
_MEMBERSHIP = Path("/proc/self/cgroup")
#: By a control group's controller: its limit, its use, and the part of that which is only a cache.
_MEMORY_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """Return the number of bytes that can still be allocated."""
    import psutil

    return min([psutil.virtual_memory().available, *_room_in_control_groups()])


def _room_in_control_groups() -> Iterator[int]:
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controller, path in (line.split(":", 2) for line in lines):
        if controller not in _MEMORY_FILES:
            continue
        limit, used, cache = _MEMORY_FILES[controller]
        innermost = Path(path.lstrip("/"))
        # Each ancestor sets a limit too, and in a container the root is the container's own group.
        for group in (innermost, *innermost.parents):
            folder = _CGROUPS / controller / group
            with suppress(OSError, ValueError, KeyError):  # no such group here, or no limit on it
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                statistics = (folder / "memory.stat").read_text().splitlines()
                yield max(0, room + int(dict(map(str.split, statistics))[cache]))


def may_start_processes() -> bool:
    """Return False in a pool's worker, which cannot start any, or joblib's, which has one core."""
    import multiprocessing

    from joblib.parallel import get_active_backend

    return not (multiprocessing.current_process().daemon or get_active_backend()[0].nesting_level)


def follow(parent: int) -> None:
    """In a child process, leave Ctrl-C to the parent, and end when the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=lifeline.end_with, args=(parent,), daemon=True).start()
