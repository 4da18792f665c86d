"""A question in a worker: finding the true starts, calling a ranker and ranking its answer."""

import hashlib
import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._clock import uncharged
from retrobench._contract.rankers import Problem
from retrobench._errors import HarnessError
from retrobench._maps.domain import Point, point_text
from retrobench._maps.locate import Located, grow_and_locate
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.text import decimals
from retrobench._suite.plan import Row
from retrobench._table import Table, number_text
from retrobench._tracks.retrodiction.answers import Scored, ask
from retrobench._tracks.retrodiction.floor.in_tree import oracle_for
from retrobench._tracks.retrodiction.floor.past_tree import Shortlist, shortlist_for
from retrobench._tracks.retrodiction.past_tree import guess_key, own_preimage, precisely
from retrobench._tracks.retrodiction.question import Question, Target
from retrobench._tracks.retrodiction.ranks import (
    LONGEST_CODE,
    Placing,
    mean_log2_rank,
    mean_rank,
    tie_span,
    tie_spans,
)

_SHOWN = 10
_NO_RANDOMNESS = np.random.default_rng(0)
"""For the oracle's problem. The oracle draws nothing from it."""


class Session:
    """What is the same with a tree and without one."""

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
        ahead = list(self._taken.values())[: min(self._last[position].low, _SHOWN)]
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


class TreeSession(Session):
    """The candidates are computed from y alone, and the true starts located afterwards."""

    def __init__(self, question: Question, located: Located | None = None) -> None:
        super().__init__(question)
        self._located = located = located or next(_located([question]))
        self.tree, self.candidates, self.m = located.tree, located.candidates, len(located.tree)
        self._scores: NDArray[Any] | None = None
        if question.targets and not self.m:
            raise HarnessError("y has no preimage; see `retrobench check` on the map")
        self.indices = [
            index if target.pick is None else target.pick * self.m >> 128
            for target, index in zip(question.targets, located.indices, strict=True)
        ]

    def facts(self) -> list[Row]:
        facts, floors = [], dict[object, list[tuple[int, int]] | None]()
        placed = zip(self.question.targets, self.indices, self._located.distances, strict=True)
        for position, (target, index, distance) in enumerate(placed):
            point = target.point
            if target.pick is not None:
                point, distance = self.dynamics.domain.point(self.texts([index])[0].split(",")), 0
            elif self.setting.is_exact:
                self._check_found(point, distance)
                distance = 0
            if (told := (target.prior, target.pick is None)) not in floors:
                scores = self.oracle_scores(target)
                floors[told] = None if scores is None else tie_spans(scores, self.indices)
            spans = floors[told]
            facts.append(self._fact(point, spans[position] if spans else None, float(distance)))
        return facts

    @property
    def raw_answer(self) -> object:
        if (scores := self._scores) is None:
            return super().raw_answer
        if scores.dtype == object:
            return scores.tolist()
        # Adding 0 turns −0.0 into 0.0, and makes the array contiguous.
        return hashlib.sha256((scores + 0).data).digest()

    def texts(self, indices: Sequence[int]) -> list[str]:
        return self.tree.texts(self.tree.precise(self.tree.leaves[list(indices)]))

    def explanation(self, position: int) -> Table:
        scores, target = self._scores, self.indices[position]
        if scores is None:
            return super().explanation(position)
        best = np.argsort(scores, kind="stable")[: min(self._last[position].high, _SHOWN)].tolist()
        shown = best if target in best else [*best, target]
        rows = []
        for index, text in zip(shown, self.texts(shown), strict=True):
            low, high = tie_span(scores, index)
            ranks = str(low) if low == high else f"{low}-{high}"
            rows.append(
                [ranks, text, f"{float(scores[index]):.8g}", "true start" * (index == target)]
            )
        return Table(self._verdict(position), ["rank", "candidate", "score", ""], rows, prose=True)

    def _check_found(self, start: Point, distance: object) -> None:
        if not self._located.locator.matches(distance):
            raise HarnessError(
                f"the start {self._written(start)[0]} is not among the preimages of its y; "
                "see `retrobench check` on the map"
            )

    def oracle_scores(self, target: Target) -> NDArray[Any] | None:
        """The oracle is asked, checked and ranked by the same code as any ranker."""
        if (oracle := oracle_for(target, self.question, self._located)) is None:
            return None
        answer = ask(oracle, self.problem(_NO_RANDOMNESS), self.candidates)
        assert isinstance(answer, Scored)
        return answer.scores

    def _placings(self, method: object, problem: Problem) -> list[Placing]:
        self._scores = None
        answer = ask(method, problem, self.candidates)
        if not isinstance(answer, Scored):
            return self._searched(answer.guesses, self.indices, self._located.locator.nearest)
        self._scores = answer.scores
        with uncharged():
            spans = tie_spans(answer.scores, self.indices)
        if (logs := answer.log_probabilities) is None:
            return [Placing(*span) for span in spans]
        bits = np.minimum(abs(logs[self.indices]) / math.log(2), LONGEST_CODE).tolist()
        return [Placing(*span, length) for span, length in zip(spans, bits, strict=True)]


class DeepSession(Session):
    """There are too many candidates to list, so a guess hits only if it is the start.

    Under noise, the preimage of y that lies beside the start is as good as the start.
    """

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.m, starts = self.setting.nominal, [target.point for target in question.targets]
        self._wanted = [guess_key(start, self.setting) for start in starts]
        self._preimages = [
            own_preimage(start, question.observation, self.setting) if self.setting.noisy else None
            for start in starts
        ]
        self._shortlists: dict[object, Shortlist] = {}
        self._start_beside = {
            guess_key(preimage, self.setting): key
            for preimage, key in zip(self._preimages, self._wanted, strict=True)
            if preimage
        }

    def facts(self) -> list[Row]:
        return [
            self._fact(target.point, self._floor(target), _distance(target.point, preimage))
            for target, preimage in zip(self.question.targets, self._preimages, strict=True)
        ]

    def _floor(self, target: Target) -> tuple[int, int] | None:
        if target.point not in (shortlist := self._shortlists.setdefault(target.prior, {})):
            shortlist |= shortlist_for(target, self.question) or {}
        return shortlist.get(target.point)

    def _stands_for(self, guess: Point) -> Hashable:
        key = guess_key(guess, self.setting)
        return self._start_beside.get(key, key)

    def _placings(self, method: object, problem: Problem) -> list[Placing]:
        answer = ask(method, problem, None)
        assert not isinstance(answer, Scored)
        return self._searched(answer.guesses, self._wanted, self._stands_for)


def _distance(start: Point, preimage: Point | None) -> float:
    if preimage is None:
        return 0.0
    with Precise(4096).active():
        gaps = [a.value() - b.value() for a, b in zip(start, preimage, strict=True)]
        return math.hypot(*map(abs, gaps))


def _count(value: int) -> str:
    return f"{value:,}" if value < 10**9 else number_text(value)


def _located(questions: Sequence[Question]) -> Iterator[Located]:
    """The trees of questions that share a setting."""
    setting, observations = questions[0].setting, [each.observation for each in questions]
    starts = [[target.point for target in each.targets] for each in questions]
    return grow_and_locate(setting.dynamics, setting.n, setting.digits, observations, starts)


def tree_sessions(questions: Sequence[Question]) -> Iterator[TreeSession]:
    """Opens questions that have trees. Neighbours that share a setting are grown together."""
    for _, run in itertools.groupby(questions, lambda question: question.setting.key):
        alike = list(run)
        yield from map(TreeSession, alike, _located(alike))


def open_sessions(questions: Sequence[Question]) -> Iterator[Session]:
    for enumerable, run in itertools.groupby(questions, lambda each: each.setting.enumerable):
        alike = list(run)
        yield from tree_sessions(alike) if enumerable else map(DeepSession, alike)
