"""How much memory this process may take, on a machine that may cap it."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

USUAL_BUDGET = 2 << 30
_SHARE = 4  # a step also holds its corpus, and make may run two at once
_LIMIT_FILES = {"": ("memory.max", "memory.high"), "memory": ("memory.limit_in_bytes",)}


def default_budget() -> int:
    """Bytes to work in, for a step that spills the rest to disk."""
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    kinds = (resource.RLIMIT_DATA, resource.RLIMIT_AS)
    process = {resource.getrlimit(kind)[0] for kind in kinds} - {resource.RLIM_INFINITY}
    return min(USUAL_BUDGET, min([machine, *process, *cgroup_limits()]) // _SHARE)


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """Those of this process's control group and of the groups above it, in versions 1 and 2.

    Containers and Slurm set these. A container may see its own group as the top one.
    """
    groups = root / "proc/self/cgroup"
    for line in groups.read_bytes().splitlines() if groups.exists() else ():
        _, controller, group = os.fsdecode(line).split(":", 2)
        path = PurePosixPath(group.lstrip("/"))
        for folder in (path, *path.parents):
            for name in _LIMIT_FILES.get(controller, ()):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((root / "sys/fs/cgroup" / controller / folder / name).read_text())
