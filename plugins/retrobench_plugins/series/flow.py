"""The stored trajectories of chaotic flows, which are the same on every machine."""

import json
from pathlib import Path

import numpy as np

from retrobench import InputError, Series
from retrobench_plugins.series.common import Column, chosen_column

FOLDER = Path(__file__).with_name("flows")
INDEX = FOLDER / "index.json"


class Flow:
    """One of 24 stored flows of dysts: standardized, 30 samples a period, with its exponent.

    Args:
        system: The name of the flow. A wrong name is answered with the list.
        column: The one coordinate to keep, counted from 0. By default all are kept.
    """

    cacheable = True

    def __init__(self, system: str = "Chua", column: Column = None) -> None:
        stored = json.loads(INDEX.read_text(encoding="utf-8"))["flows"]
        if system not in stored:
            raise InputError(
                f"{system!r} is not a stored flow; these are {', '.join(sorted(stored))}."
                " The series `dysts` makes any other"
            )
        self.system, self.column, self.lyapunov = system, column, stored[system]["lyapunov"]

    def generate(self, rng: np.random.Generator) -> Series:
        """The stored values, whatever `rng` is."""
        values = np.load(FOLDER / f"{self.system}.npy")
        return Series(chosen_column(values, self.column), lyapunov=self.lyapunov)
