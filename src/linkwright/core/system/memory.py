"""How much memory this process holds, and how much more it may take."""

from contextlib import suppress
from pathlib import Path

import psutil

# For each version of Linux control groups: the folder of a hierarchy, and its files.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def used_memory() -> int:
    """Return the bytes that this process holds."""
    return int(psutil.Process().memory_info().rss)


def free_memory(root: Path = Path("/")) -> int:
    """Return the bytes that are free on the machine, or in the container if those are fewer."""
    free = [int(psutil.virtual_memory().available)]
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, hierarchy, path = line.split(":", 2)
            if hierarchy in _CGROUP_FILES:
                group, top = Path(path.lstrip("/")), root / "sys/fs/cgroup" / hierarchy
                for folder in (group, *group.parents):
                    with suppress(OSError, ValueError):  # a group with no limit says "max"
                        free.append(_room(top / folder, *_CGROUP_FILES[hierarchy]))
    return max(min(free), 0)


def _room(group: Path, limit: str, usage: str, reclaimable: str) -> int:
    room = int((group / limit).read_text()) - int((group / usage).read_text())
    counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    return room + int(counts.get(reclaimable, 0))
