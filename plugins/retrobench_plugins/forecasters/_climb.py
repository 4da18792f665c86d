"""A search of the settings of a smooth model, one field at a time."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from retrobench_plugins.forecasters._embedding import Embedding

Ladders = Mapping[str, Sequence[Any]]
"""For each field of a setting that the search may change, its values in order."""


class Setting(NamedTuple):
    """One point of the search."""

    embedding: Embedding
    width: float
    """The distance over which the function varies, as a share of the spread of the vectors."""
    ridge: float
    fading: float = 0.1
    """The weight of the oldest sample in a distance. That of the newest is 1."""
    whitening: float = 0.0
    """0 changes nothing, and 1 gives every direction of the delay vectors the same spread.

    The faint directions of a smooth series hold its higher derivatives.
    """
    rough: bool = False
    """Whether the kernel is one that allows kinks."""


def climb(
    starts: list[Setting], ladders: Ladders, loss: Callable[[Setting], float], trials: int
) -> Setting:
    """From the best start, moves a rung at a time until no move helps or the trials are spent.

    A move that helped is tried again first.
    """
    losses = {start: loss(start) for start in dict.fromkeys(starts)}
    best = min(losses, key=losses.__getitem__)
    moves = deque((field, direction) for field in ladders for direction in (1, -1))
    failures = 0
    while len(losses) < trials and failures < len(moves):
        field, direction = moves[0]
        ladder = ladders[field]
        rung = min(max(ladder.index(getattr(best, field)) + direction, 0), len(ladder) - 1)
        moved = best._replace(**{field: ladder[rung]})
        if moved.embedding.lags == 1:  # a single sample has nothing to fade
            moved = moved._replace(fading=best.fading)
        if moved not in losses:
            losses[moved] = loss(moved)
        if losses[moved] < losses[best]:
            best, failures = moved, 0
        else:
            moves.rotate(-1)
            failures += 1
    return best
