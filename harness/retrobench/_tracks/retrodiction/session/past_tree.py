"""A question whose candidates are too many to list."""

import math
from collections.abc import Hashable

from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Point
from retrobench._numbers.arithmetic import Precise
from retrobench._suite.plan import Row
from retrobench._tracks.retrodiction.answers import Scored, ask
from retrobench._tracks.retrodiction.floor.past_tree import Shortlist, shortlist_for
from retrobench._tracks.retrodiction.past_tree import guess_key, own_preimage
from retrobench._tracks.retrodiction.question import Question, Target
from retrobench._tracks.retrodiction.ranks import (
    Placing,
)
from retrobench._tracks.retrodiction.session.base import Session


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
