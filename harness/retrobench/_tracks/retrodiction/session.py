"""A question in a worker: finding the true starts, calling a ranker and ranking its answer."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench._clock import uncharged
from retrobench._contract.rankers import Problem
from retrobench._errors import HarnessError
from retrobench._maps.candidates import Candidates
from retrobench._maps.domain import Point, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.locate import Locator
from retrobench._maps.tree import Tree
from retrobench._numbers.arithmetic import bits_for
from retrobench._numbers.text import decimals
from retrobench._suite.plan import Row
from retrobench._table import Table, number_text
from retrobench._tracks.retrodiction.answers import Scored, ask
from retrobench._tracks.retrodiction.floor import rivals_in_tree, rivals_without_tree
from retrobench._tracks.retrodiction.question import Question, Target, dynamics_of
from retrobench._tracks.retrodiction.ranks import mean_log2_rank, mean_rank, tie_span

Scores = list[tuple[int, int, float | None]]
"""For each problem: the first and last rank of the start's tie, and its code length in bits."""

LONGEST_CODE = 1074.0
"""The bits charged for probability 0: those of the smallest float."""
_SHOWN = 10
_dynamics: dict[str, tuple[object, Dynamics]] = {}


class Session:
    """What is the same with a tree and without one."""

    m: int

    def __init__(self, question: Question) -> None:
        self.question, self.setting = question, question.setting
        spec = self.setting.map
        if _dynamics.get(spec.identity, (None,))[0] is not spec.factory:
            _dynamics[spec.identity] = spec.factory, dynamics_of(spec)
        self.dynamics = _dynamics[spec.identity][1]
        self._last: Scores = []
        self._taken: dict[Hashable, Point] = {}

    @property
    def raw_answer(self) -> list[Any]:
        """The last method's guesses, or its scores."""
        return list(self._taken)

    def problem(self, rng: np.random.Generator) -> Problem:
        return self.setting.problem(self.dynamics, self.question.observation, rng)

    def answer(self, method: Any, rng: np.random.Generator) -> Scores:
        problem = self.problem(rng)
        self._last = self._ranked(method, problem)
        return self._last

    def facts(self) -> list[Row]:
        raise NotImplementedError

    def explanation(self, position: int) -> Table:
        low = self._last[position][0]
        ahead = list(self._taken.values())[: min(low, _SHOWN)]
        rows = [[str(place), self.text_of(point)] for place, point in enumerate(ahead, 1)]
        return Table(self._verdict(position), ["place", "guess"], rows, prose=True)

    def text_of(self, point: Point) -> str:
        """As it was typed, or in decimals if it is a random real."""
        text = point_text(point)
        return (
            ",".join(decimals(self._scaled(point), self.setting.digits))
            if "random" in text
            else text
        )

    def _ranked(self, method: Any, problem: Problem) -> Scores:
        raise NotImplementedError

    def _verdict(self, position: int) -> str:
        low, high, _ = self._last[position]
        span = f"rank {low}" if low == high else f"a tie over ranks {low} to {_count(high)}"
        return f"The true start has {span} of {_count(self.m)}"

    def _scaled(self, point: Point) -> tuple[Any, ...]:
        digits = self.setting.digits
        with gmpy2.context(precision=bits_for(digits) + 64):
            values = [part.value() for part in point]
            if self.dynamics.domain.is_complex:
                values = [gmpy2.mpc(values[0]).real, gmpy2.mpc(values[0]).imag]
            return tuple(round(value * 10**digits) for value in values)

    def _searched(
        self,
        guesses: Iterator[Point],
        wanted: Sequence[Hashable],
        stands_for: Callable[[Point], Hashable],
    ) -> Scores:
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
        return [
            (places[key], places[key], None) if key in places else (len(places) + 1, self.m, None)
            for key in wanted
        ]

    def _fact(self, point: Point, rivals: int | None, distance: float = 0.0) -> Row:
        coordinates = [complex(part) for part in point]
        parts = ("real", "imag") if self.dynamics.domain.is_complex else ("real",)
        return {
            "start": self.text_of(point),
            "start_values": [getattr(value, part) for value in coordinates for part in parts],
            "distance": distance,
            "m": self.m,
            "floor": rivals and mean_rank(1, min(rivals, self.m)),
            "floor_log2_rank": rivals and mean_log2_rank(1, min(rivals, self.m)),
        }


class TreeSession(Session):
    """The candidates are computed from y alone, and the true starts located afterwards."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.tree = Tree(self.dynamics, question.observation, self.setting.n, self.setting.digits)
        self.candidates, self.m = Candidates(self.tree), len(self.tree)
        self._locator = Locator(self.tree, self.candidates.values)
        self._scores: NDArray[Any] | None = None
        if question.targets and not self.m:
            raise HarnessError("y has no preimage; see `retrobench check` on the map")
        self.indices = [self._index(target) for target in question.targets]

    def facts(self) -> list[Row]:
        targets = self.question.targets
        gaps = self._locator.distances([target.point for target in targets], self.indices)
        families = {target.family.identity: target.family for target in targets if target.family}
        rivals = {
            name: rivals_in_tree(family, self.setting, self.tree, self._locator)
            for name, family in families.items()
        }
        facts = []
        for target, index, gap in zip(targets, self.indices, gaps, strict=True):
            if target.pick is not None:
                point = self.dynamics.domain.point(self.texts([index])[0].split(","))
                facts.append(self._fact(point, self.m))
            elif self.setting.noisy:
                facts.append(self._fact(target.point, None, float(gap)))
            elif self._locator.matches(gap):
                count = rivals[target.family.identity] if target.family else target.rivals
                facts.append(self._fact(target.point, count))
            else:
                raise HarnessError(
                    f"the start {self.text_of(target.point)} is not among the preimages of its y; "
                    "see `retrobench check` on the map"
                )
        return facts

    @property
    def raw_answer(self) -> list[Any]:
        return super().raw_answer if self._scores is None else self._scores.tolist()

    def texts(self, indices: Sequence[int]) -> list[str]:
        return self.tree.texts(self.tree.precise(self.tree.leaves[list(indices)]))

    def explanation(self, position: int) -> Table:
        scores, target = self._scores, self.indices[position]
        if scores is None:
            return super().explanation(position)
        best = np.argsort(scores, kind="stable")[: min(self._last[position][1], _SHOWN)].tolist()
        shown = best if target in best else [*best, target]
        rows = []
        for index, text in zip(shown, self.texts(shown), strict=True):
            low, high = tie_span(scores, index)
            ranks = str(low) if low == high else f"{low}-{high}"
            rows.append(
                [ranks, text, f"{float(scores[index]):.8g}", "true start" * (index == target)]
            )
        return Table(self._verdict(position), ["rank", "candidate", "score", ""], rows, prose=True)

    def _index(self, target: Target) -> int:
        if target.pick is not None:
            return target.pick * self.m >> 128
        return self._locator.nearest(target.point)

    def _ranked(self, method: Any, problem: Problem) -> Scores:
        self._scores = None
        answer = ask(method, problem, self.candidates)
        if not isinstance(answer, Scored):
            return self._searched(answer.guesses, self.indices, self._locator.nearest)
        self._scores = answer.scores
        with uncharged():
            spans = [tie_span(answer.scores, index) for index in self.indices]
        if (logs := answer.log_probabilities) is None:
            return [(*span, None) for span in spans]
        bits = np.minimum(abs(logs[self.indices]) / math.log(2), LONGEST_CODE).tolist()
        return [(*span, length) for span, length in zip(spans, bits, strict=True)]


class DeepSession(Session):
    """Too many candidates to list: a guess hits if it equals the start to `digits` places."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.m = self.setting.nominal

    def facts(self) -> list[Row]:
        def rivals(target: Target) -> int | None:
            if target.family is None:
                return target.rivals
            return rivals_without_tree(
                target.family, self.setting, self.dynamics, self.question.observation
            )

        return [self._fact(target.point, rivals(target)) for target in self.question.targets]

    def _ranked(self, method: Any, problem: Problem) -> Scores:
        answer = ask(method, problem, None)
        assert not isinstance(answer, Scored)
        wanted = [self._scaled(target.point) for target in self.question.targets]
        return self._searched(answer.guesses, wanted, self._scaled)


def _count(value: int) -> str:
    return f"{value:,}" if value < 10**9 else number_text(value)


def open_sessions(questions: Sequence[Question]) -> Iterator[Session]:
    for question in questions:
        yield TreeSession(question) if question.setting.enumerable else DeepSession(question)
