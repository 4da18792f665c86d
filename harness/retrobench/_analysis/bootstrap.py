"""Means with intervals. Cells weigh equally, and what is resampled is the draw, not the row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from retrobench._results.results import Results

Floats = NDArray[np.float64]

REPLICATES = 1000
_UNITS = 512
"""More draws than this are resampled in so many groups, so the cost is linear in the rows."""


@dataclass(frozen=True)
class Means:
    """A mean for each column, NaN where it has no meaning, and its bootstrap replicates."""

    value: Floats
    sd: Floats
    replicates: Floats | None
    """None if there is a single draw."""

    def interval(self) -> Floats:
        """The 95% interval, as lows and highs."""
        if self.replicates is None:
            return np.full((2, len(self.value)), np.nan)
        ordered = np.sort(self.replicates, axis=0)
        tail = REPLICATES // 40
        return ordered[[tail, -tail - 1]]


@dataclass(frozen=True)
class _Cell:
    problems: NDArray[np.intp]
    """In order of unit."""
    units: NDArray[np.intp]
    starts: NDArray[np.intp]


class Bootstrap:
    """One set of resamples for all cells, methods and metrics, so that differences are paired."""

    def __init__(self, results: Results) -> None:
        cells_of = defaultdict(set)
        for row in results.problems:
            cells_of[row.draw].add(row.cell)
        # Draws that appear in the same cells stand in for each other, so no cell is left empty.
        strata = defaultdict(list)
        for draw in sorted(cells_of):
            strata[frozenset(cells_of[draw])].append(draw)
        unit_of: dict[str, int] = {}
        rng, weights, used = np.random.default_rng(0), [], 0
        for draws in strata.values():
            size = min(len(draws), _UNITS)
            unit_of |= {draw: used + index % size for index, draw in enumerate(draws)}
            picks = rng.integers(size, size=(size, REPLICATES)) * REPLICATES + np.arange(REPLICATES)
            weights.append(np.bincount(picks.ravel(), minlength=picks.size).astype(np.uint8))
            used += size
        self._weights = np.concatenate(weights).reshape(used, REPLICATES)
        units = np.array([unit_of[row.draw] for row in results.problems])
        self._cells = {}
        for name, members in results.cells.items():
            problems = np.array(members)[np.argsort(units[members], kind="stable")]
            self._cells[name] = _Cell(problems, *np.unique(units[problems], return_index=True))

    def means(self, values: Floats, cells: Sequence[str], *, resample: bool = True) -> Means:
        """Of problems × columns, over these cells."""
        chosen = [self._cells[name] for name in cells]
        parts = [values[cell.problems] for cell in chosen]
        with np.errstate(invalid="ignore"):
            value = np.mean([part.mean(axis=0) for part in parts], axis=0)
            variance = np.mean([((part - value) ** 2).mean(axis=0) for part in parts], axis=0)
            if not resample or max(len(cell.units) for cell in chosen) < 2:
                return Means(value, np.sqrt(variance), None)
            total = sum(map(self._resampled, chosen, parts)) / len(chosen)
            spread = value + (total - value) * _widening(chosen)
            pooled = np.concatenate(parts)
            return Means(value, np.sqrt(variance), spread.clip(pooled.min(0), pooled.max(0)))

    def _resampled(self, cell: _Cell, part: Floats) -> Any:
        """A cell's mean in each replicate, with Bessel's correction to their spread."""
        weights, draws = self._weights[cell.units].T.astype(float), len(cell.units)
        counts = np.diff(cell.starts, append=len(part)).astype(float)
        means = weights @ np.add.reduceat(part, cell.starts) / (weights @ counts)[:, None]
        mean = part.mean(axis=0)
        return mean + (means - mean) * np.sqrt(draws / max(draws - 1, 1))


def _widening(cells: Sequence[_Cell]) -> float:
    """Student's t over the normal, with Satterthwaite's degrees of freedom for equal scatter."""
    sharing = Counter(tuple(cell.units.tolist()) for cell in cells if len(cell.units) > 1)
    draws = np.array([len(units) for units in sharing])
    variances = np.array(list(sharing.values())) ** 2 / draws
    freedom = variances.sum() ** 2 / (variances**2 / (draws - 1)).sum()
    return stdtrit(freedom, 0.975) / ndtri(0.975)
