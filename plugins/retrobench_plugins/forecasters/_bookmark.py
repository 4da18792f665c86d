"""How a stateful forecaster keeps its place in a growing history."""

import numpy as np

from retrobench_plugins.forecasters._series import Array


class Bookmark:
    """Tells a forecaster which samples its state has yet to take in.

    `memory` is the number of samples after which the state has forgotten how it began.
    """

    def __init__(self, memory: int) -> None:
        self._memory = memory
        self._seen: Array | None = None

    def advance(self, history: Array) -> tuple[bool, Array]:
        """Whether the state must start afresh, and the samples to feed it.

        It starts afresh on another series, on a step back in time, and where that is less work
        than catching up.
        """
        seen, self._seen = self._seen, history.copy()
        if (
            seen is not None
            and len(history) - len(seen) <= self._memory
            and np.array_equal(history[: len(seen)], seen)
        ):
            return False, history[len(seen) :]
        return True, history[-self._memory :]
