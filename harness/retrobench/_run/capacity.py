"""How many workers this machine can hold."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import loky
import psutil

from retrobench._suite.plan import Question

_WORKER_BYTES = 400 * 2**20
"""An interpreter with the heavier libraries loaded."""
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def default_jobs(questions: Sequence[Question]) -> int:
    """One for each core, or fewer if the largest question would not fit that often."""
    each = _WORKER_BYTES + max(question.memory for question in questions)
    return max(1, min(loky.cpu_count(), available_memory() // each))


def available_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for file in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text()))
    return min(limits)
