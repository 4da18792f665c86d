"""Saying what was searched, what y cannot tell, and how to search further."""

from collections import defaultdict
from collections.abc import Iterator

from retrobench._tracks.retrodiction.inference.answering import Inference
from retrobench._tracks.retrodiction.inference.posterior import (
    EXACT,
    FLOAT64,
    OTHER_LOOP,
    Ending,
)
from retrobench._tracks.retrodiction.inference.sweep import DEFAULT_TRIES, NOTICEABLE

MOST_TRIES = 10**10
_IN = {EXACT: "in exact arithmetic", FLOAT64: "in float64", OTHER_LOOP: "as another float loop"}


def notes(inference: Inference, ranker: str) -> list[str]:
    return [*_searched(inference, ranker), *(list(_erased(inference)) or _further(inference))]


def _searched(inference: Inference, ranker: str) -> Iterator[str]:
    if inference.candidates_read:
        yield f"Candidates scored by {ranker}: all {inference.candidates_read:,}."
    if inference.own_probabilities:
        yield f"The probabilities are those that {ranker} gives the candidates."
    if inference.guesses_read:
        yield f"Guesses of {ranker} checked: {inference.guesses_read:,}."
    ways = defaultdict(list)
    for way in inference.posterior.ways:
        if way.tried:
            ways[way.tried].append(_IN[way.name])
    if ways:
        counts = (f"{tried:,} {' and '.join(names)}" for tried, names in ways.items())
        yield f"Shortest descriptions tried: {'; '.join(counts)}."
    if traced := inference.posterior.traced:
        yield f"Starts found by working back from y: {traced:,}."


def _erased(inference: Inference) -> Iterator[str]:
    """Where y says nothing of the start, no search can help."""
    posterior, setting = inference.posterior, inference.setting
    if posterior.ways[0].ending is Ending.BLURRED:
        yield (
            f"In {setting.n} steps, noise of {setting.noise:g} spreads an orbit over the whole "
            "domain, so y says nothing about the start."
        )
    elif any(way.name == FLOAT64 and way.chance > 0.2 and way.hits for way in posterior.ways) and (
        posterior.coincidence.floats_collapse
    ):
        yield (
            f"In float64, {setting.n} steps of this map take most starts to the same few values, "
            "so this y says almost nothing about the start."
        )


def _further(inference: Inference) -> Iterator[str]:
    endings = {way.ending for way in inference.posterior.ways}
    if inference.posterior.settled and endings != {None}:
        yield "The search stopped there, since what it found leaves little for longer descriptions."
    elif Ending.LIMIT in endings and inference.tries < MOST_TRIES:
        more = min(10 * max(inference.tries, DEFAULT_TRIES // 10), MOST_TRIES)
        yield f"To search further, give --tries {more} (at most {MOST_TRIES})."
    elif Ending.TOO_LONG in endings:
        yield (
            f"No longer description could reach a probability of {NOTICEABLE:.1%}. "
            "To search further takes more digits of y"
            + ", or less noise."
            * bool(inference.setting.noise)
        ).removesuffix(".") + "."
    elif inference.guesses_read and endings <= {None, Ending.BLURRED}:
        yield "To search further, leave out --ranker."
