"""The replicates behind an interval that holds at any size (docs/scoring.md).

A bootstrap knows only the values that were seen, so it is too sure of a method that fails once in
fifty draws and has not yet done so. Each end of an interval therefore allows for one *unseen
draw*, with the most extreme value that the metric can take. For a share this comes close to the
interval of Clopper and Pearson.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv

from retrobench._analysis.bootstrap import REPLICATES, Cell
from retrobench._analysis.parts import Part, restored
from retrobench._numbers.types import Floats, Indices

_UNSEEN_WEIGHT = 0.8
"""The weight of the unseen draw, where a draw that was seen has 1."""
_UNBOUNDED_DRAWS = 8
"""The fewest draws for an interval of a metric that lacks a bound."""
_UNBOUNDED_REACH = 3
"""Without a bound, the unseen draw lies so many times as far from the mean as any value seen."""
_FEWEST_FAMILIES = 4
"""With so many sets of draws, their scatter can stand in for that of a set with a single draw."""
_MANY_FAMILIES = 8
"""From so many on, their scatter is added in a geometric mean, which a bootstrap is too sure of."""


@dataclass(frozen=True)
class Sample:
    """A metric in one cell, with the way in which its rows share their luck."""

    part: Part
    cell: Cell
    random: Indices
    """The columns of the methods whose answers there depend on their random numbers."""


def reason_to_withhold(samples: Sequence[Sample]) -> str:
    """Why these cells can give no interval that would hold; empty if they can."""
    fewest = min(each.cell.draw_count for each in samples)
    if fewest < 2 and len({each.cell.family for each in samples}) < _FEWEST_FAMILIES:
        return "a cell has a single draw"
    if fewest < _UNBOUNDED_DRAWS and not np.isfinite([each.part.bounds for each in samples]).all():
        return f"the metric has no bound, and a cell has fewer than {_UNBOUNDED_DRAWS} draws"
    return ""


def replicates(samples: Sequence[Sample], centre: Floats) -> tuple[Floats, Floats]:
    """With the unseen draw at the bottom and at the top, each where it counts for most.

    `centre` is the mean of the cells' figures. A *family* is the cells that have the same draws.
    """
    families, parts = defaultdict(list), [each.part for each in samples]
    for sample in samples:
        families[sample.cell.family].append(sample)
    total = np.zeros((REPLICATES, len(centre)))
    pulls = np.zeros((2, *total.shape))
    many_logarithms = parts[0].metric.step and len(families) >= _MANY_FAMILIES
    for number, family in families.items():
        weight = len(family) / len(samples)
        own = np.mean([_resampled(sample, weight) for sample in family], axis=0)
        seen, pull = weight * own[0], weight * own[1:]
        total += seen
        if many_logarithms or any(sample.cell.draw_count == 1 for sample in family):
            # Its distance from the other families stands in for what its draws do not show.
            away = (seen.mean(axis=0) - weight * centre) / (1 - weight)
            total += away * np.random.default_rng([2, number]).standard_normal((REPLICATES, 1))
        stronger = abs(pull.mean(axis=1)) > abs(pulls.mean(axis=1))
        pulls = np.where(stronger[:, None], pull, pulls)
    # A ratio or a logarithm biases the replicates, and the figure itself by as much.
    bias = total.mean(axis=0) - centre
    moved = total - bias + pulls - np.array([bias.clip(0), bias.clip(None, 0)])[:, None]
    if parts[0].per is None:
        limits = np.mean([part.figure(np.array(part.bounds)) for part in parts], axis=0)
        moved = moved.clip(*np.where(np.isnan(limits), [-np.inf, np.inf], limits))
    return restored(moved[0], parts), restored(moved[1], parts)


def _resampled(sample: Sample, weight: float) -> Floats:
    """A cell's figure in each replicate, and how far the bottom and the top draw move it.

    `weight` is the share of the whole mean that the cell's family has.
    """
    part, cell = sample.part, sample.cell
    counts, block = (np.full(part.rows.shape[1], each) for each in (cell.draw_count, cell.block))
    if cell.has_crossed_streams:  # A random method may as well fail on a whole stream.
        counts[sample.random], block[sample.random] = min(len(cell.streams), cell.draw_count), 1
    distinct, which = np.unique(counts, return_inverse=True)
    in_cell, in_whole = (
        np.column_stack([_unseen_shares(count / share) for count in distinct])[:, which]
        for share in (1, weight)
    )
    # The effect is worked out within the cell, and then scaled to the draw's share of the whole.
    # Among many cells a failure takes at most half of one, since the logarithm is steep near 0.
    shares = np.array([np.minimum(in_cell, in_whole.clip(0.5)), in_cell])
    means = cell.replicates(part.rows)
    pulled = [means + shares[side] * (_unseen(part, side, block) - means) for side in (0, 1)]
    per = None if part.per is None else cell.replicates(part.per)
    figures = part.figure(np.array([means, *pulled]), per)
    figures[1:] = (figures[1:] - figures[0]) * in_whole / (weight * shares)
    if cell.block > 1:
        # A lead then allows for one method to fail on a block or the other to shine, not both.
        figures[2] = figures[2, ::-1].copy()
    return figures


def _unseen(part: Part, side: int, block: Floats) -> Floats:
    """The value of an unseen draw at the bottom (side 0) or the top (side 1)."""
    seen: Floats = part.rows.max(axis=0) if side else part.rows.min(axis=0)
    if not np.isfinite(bound := part.bounds[side]):
        return seen + (_UNBOUNDED_REACH - 1) * (seen - part.rows.mean(axis=0))
    # A method can fail on a whole block, but is presumed perfect on only a part of one.
    is_better = side == part.metric.higher_is_better
    return seen + (bound - seen) / (np.sqrt(block) if is_better else 1)


@lru_cache(maxsize=256)
def _unseen_shares(draws: float) -> Floats:
    """The unseen draw's share of the weight. Even quantiles do, as the other weights are random."""
    return betaincinv(_UNSEEN_WEIGHT, draws, (np.arange(REPLICATES) + 0.5) / REPLICATES)
