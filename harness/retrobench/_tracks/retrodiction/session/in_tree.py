"""A question whose candidates can be listed."""

import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._clock import uncharged
from retrobench._contract.rankers import Problem
from retrobench._errors import HarnessError
from retrobench._maps.domain import Point
from retrobench._maps.locate import Located, grow_and_locate
from retrobench._suite.plan import Row
from retrobench._table import Table
from retrobench._tracks.retrodiction.answers import Scored, ask
from retrobench._tracks.retrodiction.floor.in_tree import oracle_for
from retrobench._tracks.retrodiction.question import Question, Target
from retrobench._tracks.retrodiction.ranks import (
    LONGEST_CODE,
    Placing,
    tie_span,
    tie_spans,
)
from retrobench._tracks.retrodiction.session.base import SHOWN, Session

_NO_RANDOMNESS = np.random.default_rng(0)
"""For the oracle's problem. The oracle draws nothing from it."""


class TreeSession(Session):
    """The candidates are computed from y alone, and the true starts located afterwards."""

    def __init__(self, question: Question, located: Located) -> None:
        super().__init__(question)
        self._located = located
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
                point, distance = self.dynamics.domain.point(self._texts([index])[0].split(",")), 0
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

    def _texts(self, indices: Sequence[int]) -> list[str]:
        return self.tree.texts(self.tree.precise(self.tree.leaves[list(indices)]))

    def explanation(self, position: int) -> Table:
        scores, target = self._scores, self.indices[position]
        if scores is None:
            return super().explanation(position)
        best = np.argsort(scores, kind="stable")[: min(self._last[position].high, SHOWN)].tolist()
        shown = best if target in best else [*best, target]
        rows = []
        for index, text in zip(shown, self._texts(shown), strict=True):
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


def tree_sessions(questions: Iterable[Question]) -> Iterator[TreeSession]:
    """Opens questions that have trees. Neighbours that share a setting are grown together."""
    for _, run in itertools.groupby(questions, lambda question: question.setting.key):
        alike = list(run)
        setting, observations = alike[0].setting, [each.observation for each in alike]
        starts = [[target.point for target in each.targets] for each in alike]
        trees = grow_and_locate(setting.dynamics, setting.n, setting.digits, observations, starts)
        yield from map(TreeSession, alike, trees)
