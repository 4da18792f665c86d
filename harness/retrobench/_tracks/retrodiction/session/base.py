"""What a session does alike with a tree and without one."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from retrobench._clock import uncharged
from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Point, point_text
from retrobench._numbers.text import decimals
from retrobench._suite.plan import Row
from retrobench._table import Table, number_text
from retrobench._tracks.retrodiction.past_tree import precisely
from retrobench._tracks.retrodiction.question import Question
from retrobench._tracks.retrodiction.ranks import (
    Placing,
    mean_log2_rank,
    mean_rank,
)

SHOWN = 10
"""The candidates or guesses that an explanation lists."""


class Session:
    """One open question. It remembers the last answer, so that it can be explained."""

    m: int

    def __init__(self, question: Question) -> None:
        self.question, self.setting = question, question.setting
        self.dynamics = self.setting.dynamics
        self._last: list[Placing] = []
        self._taken: dict[Hashable, Point] = {}

    @property
    def raw_answer(self) -> object:
        """The last method's guesses, or a digest of its scores."""
        return list(self._taken)

    def problem(self, rng: np.random.Generator) -> Problem:
        return self.setting.problem(self.dynamics, self.question.observation, rng)

    def answer(self, method: object, rng: np.random.Generator) -> list[Placing]:
        self._last = self._placings(method, self.problem(rng))
        return self._last

    def facts(self) -> list[Row]:
        raise NotImplementedError

    def explanation(self, position: int) -> Table:
        ahead = list(self._taken.values())[: min(self._last[position].low, SHOWN)]
        rows = [[str(place), self._written(point)[0]] for place, point in enumerate(ahead, 1)]
        return Table(self._verdict(position), ["place", "guess"], rows, prose=True)

    def _written(self, point: Point) -> tuple[str, list[float]]:
        """A point as it was typed, or in decimals if it is a random real, and as floats."""
        floats, places = precisely(point, self.setting)
        if "random" in (text := point_text(point)):
            text = ",".join(decimals(places, self.setting.digits))
        return text, floats

    def _placings(self, method: object, problem: Problem) -> list[Placing]:
        raise NotImplementedError

    def _verdict(self, position: int) -> str:
        low, high, *_ = self._last[position]
        span = f"rank {low}" if low == high else f"a tie over ranks {low} to {_count(high)}"
        return f"The true start has {span} of {_count(self.m)}"

    def _searched(
        self,
        guesses: Iterator[Point],
        wanted: Sequence[Hashable],
        stands_for: Callable[[Point], Hashable],
    ) -> list[Placing]:
        """Each new guess takes a place. A start that is never hit ties over the places left."""
        places: dict[Hashable, int] = {}
        self._taken, missing = {}, set(wanted)
        for point in guesses:
            with uncharged():
                if (key := stands_for(point)) not in self._taken:
                    self._taken[key], places[key] = point, len(places) + 1
                    missing.discard(key)
            if not missing:
                break
        missed = Placing(len(places) + 1, self.m, hit=False)
        return [
            Placing(places[key], places[key], hit=True) if key in places else missed
            for key in wanted
        ]

    def _fact(self, point: Point, floor: tuple[int, int] | None, distance: float) -> Row:
        (text, values), (low, high) = self._written(point), floor or (None, None)
        return {
            "start": text,
            "start_values": values,
            "distance": distance,
            "m": self.m,
            "floor_lo": low,
            "floor_hi": high,
            "floor": floor and mean_rank(*floor),
            "floor_log2_rank": floor and mean_log2_rank(*floor),
        }


def _count(value: int) -> str:
    return f"{value:,}" if value < 10**9 else number_text(value)
