"""How many workers this machine can hold."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import loky
import psutil

from retrobench._suite.plan import Question

_WORKER_BYTES = 400 * 2**20
"""An interpreter with the heavier libraries loaded."""
_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def default_jobs(questions: Sequence[Question]) -> int:
    """One for each core, or fewer if the largest question would not fit that often."""
    each = _WORKER_BYTES + max(question.memory for question in questions)
    return max(1, min(loky.cpu_count(), available_memory() // each))


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for file in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # A group with no limit says "max".
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """The memory limit of this process's control group, and of every group that holds it."""
    try:
        memberships = [line.split(":", 2) for line in _MEMBERSHIPS.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, name in memberships:
        group = Path(name.lstrip("/"))
        for each in (group, *group.parents):
            if not controllers:  # Version 2 has one hierarchy for all controllers.
                yield _CGROUPS / each / "memory.max"
            elif "memory" in controllers.split(","):
                yield _CGROUPS / "memory" / each / "memory.limit_in_bytes"
