"""Retrodiction for its own sake: the likeliest starts of a y whose start nobody knows."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
from gmpy2 import mpq

from retrobench._contract.rankers import Problem
from retrobench._errors import InputError
from retrobench._maps.domain import Point, point_text
from retrobench._maps.dynamics import Dynamics, Floats
from retrobench._maps.tree import Observation, default_places
from retrobench._maps.true_orbit import true_orbit
from retrobench._numbers.arithmetic import Precise, bits_for
from retrobench._plugins.call_syntax import split_list
from retrobench._seeds import generator
from retrobench._tracks.retrodiction.answers import (
    checked_log_probabilities,
    checked_scores,
    guesses,
)
from retrobench._tracks.retrodiction.question import Question, Setting, dynamics_of
from retrobench._tracks.retrodiction.session import TreeSession

_LITERAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_PLAIN = re.compile(rf"\(?[+-]?{_LITERAL}[ij]?(\s*[+-]\s*{_LITERAL}[ij])?\)?")
_VERIFIED = 64


@dataclass(frozen=True)
class Likely:
    """A start that could have led to y."""

    rank: int
    """Starts that tie share one."""
    start: str
    """Its short description if it has one, or else its digits."""
    described: bool
    probability: float | None
    orbit: Floats
    """(n + 1) × d."""


class Inference:
    """y stands for every value that rounds to it, unless it is exact."""

    def __init__(self, setting: Setting, y: object, exact: bool) -> None:
        self._setting, self.dynamics = setting, dynamics_of(setting.map)
        parts = (
            split_list(y) if isinstance(y, str) else list(y) if isinstance(y, list | tuple) else [y]
        )
        self._y = _rational(self.dynamics.domain.point(parts), self.dynamics, setting)
        halves = [0] if exact else [half for part in parts for half in _half_places(part)]
        self._halves = list(itertools.islice(itertools.cycle(halves), len(self._y)))
        self.uncertainty = float(max(self._halves))
        self.text = ",".join(map(str, parts)) + f" ± {self.uncertainty:g}" * bool(self.uncertainty)
        self.session = self._best_tree() if setting.enumerable else None

    def likeliest(self, ranker: Any, top: int) -> list[Likely]:
        question = self.session.question if self.session else self._question(0)
        rng = generator("retrodict", question.identity)
        problem = question.setting.problem(self.dynamics, question.observation, rng)
        if hasattr(ranker, "applies") and not ranker.applies(problem):
            raise InputError("the ranker does not apply to this problem")
        if self.session and hasattr(ranker, "score"):
            return self._scored(ranker, problem, self.session, top)
        if not hasattr(ranker, "search"):
            raise InputError(
                "there are more than 2^24 candidates, so it takes a searcher, such as levin"
            )
        points = filter(self._lands, guesses(ranker, problem))
        return [
            self._described(rank, point, None)
            for rank, point in enumerate(itertools.islice(points, top), 1)
        ]

    def _question(self, shift: Any) -> Question:
        """With y moved by a share of its uncertainty, and the noise widened to make up for it."""
        y = tuple(value + shift * half for value, half in zip(self._y, self._halves, strict=True))
        deviation = float(1 + abs(shift)) * self.uncertainty / math.sqrt(3)
        setting = replace(self._setting, observation_noise=deviation)
        return Question(setting, Observation(y, default_places(setting.digits)), [])

    def _best_tree(self) -> TreeSession:
        """Some branches exist for only part of what rounds to y, so its ends are tried too."""
        best = TreeSession(self._question(0))
        for shift in (-1, 1) if self.uncertainty else ():
            if best.m < self._setting.nominal:
                best = max(best, TreeSession(self._question(shift)), key=lambda session: session.m)
        if not best.m:
            raise InputError(
                f"y = {self.text} has no preimage: no start in {self.dynamics.domain} "
                f"gets there in {self._setting.n} step(s) of {self._setting.map.label}"
            )
        return best

    def _scored(
        self, ranker: Any, problem: Problem, session: TreeSession, top: int
    ) -> list[Likely]:
        candidates = session.candidates
        scores = checked_scores(ranker.score(problem, candidates), session.m)
        order = np.argsort(scores, kind="stable")[: _VERIFIED + 2 * top].tolist()
        described = dict(self._descriptions(ranker, problem, session, order))
        # A description that does not round to y after all is no reason to favour its candidate.
        refuted = [index for index, point in described.items() if not self._lands(point)]
        order = ([index for index in order if index not in refuted] + refuted)[:top]
        chances: list[float | None] = [None] * len(order)
        if hasattr(ranker, "log_probabilities"):
            logs = checked_log_probabilities(
                ranker.log_probabilities(problem, candidates), session.m
            )
            logs[refuted] = logs.min()
            chances = np.exp(checked_log_probabilities(logs, session.m)[order]).tolist()
        orbits = session.tree.paths(session.tree.leaves[order])[1]
        starts: list[Likely] = []
        ranks: dict[object, int] = {}
        for index, text, chance, orbit in zip(
            order, session.texts(order), chances, orbits, strict=True
        ):
            rank = ranks.setdefault((index in refuted, scores[index]), len(starts) + 1)
            if index in described and index not in refuted:
                starts.append(self._described(rank, described[index], chance))
            else:
                starts.append(Likely(rank, self._digits(text), False, chance, orbit))
        return starts

    def _descriptions(
        self, ranker: Any, problem: Problem, session: TreeSession, order: list[int]
    ) -> Iterator[tuple[int, Point]]:
        found = (
            ranker.describe(problem, session.candidates, order)
            if hasattr(ranker, "describe")
            else []
        )
        for index, point in zip(order, found, strict=False):
            if point is not None:
                yield index, self.dynamics.domain.point(point)

    def _described(self, rank: int, point: Point, probability: float | None) -> Likely:
        orbit = true_orbit(self.dynamics, point, self._setting.n + 1, may_escape=True)
        return Likely(rank, point_text(point), True, probability, orbit)

    def _digits(self, text: str) -> str:
        """An inexact y leaves the later digits of a candidate without meaning."""
        if not (blur := self.uncertainty + self._setting.noise):
            return text
        places = max(10, 2 - math.floor(math.log10(blur)))
        return ",".join(f"{Decimal(part):.{places}g}" for part in text.split(","))

    def _lands(self, point: Point) -> bool:
        xp = Precise(bits_for(places := default_places(self._setting.digits)))
        if not self.dynamics.domain.contains(self.dynamics.domain.state([point], xp))[0]:
            return False
        end = self.dynamics.land([point], self._setting.n, places)[0]
        with xp.active():
            return bool(self._setting.noise) or all(
                abs(reached - y) <= half + max(1, abs(y)) / 10**self._setting.digits
                for reached, y, half in zip(end, self._y, self._halves, strict=True)
            )


def _rational(point: Point, dynamics: Dynamics, setting: Setting) -> tuple[Any, ...]:
    if all(part.rational is not None for part in point) and not dynamics.domain.is_complex:
        return tuple(part.rational for part in point)
    xp = Precise(bits_for(default_places(setting.digits)) + 64)
    return tuple(map(mpq, dynamics.domain.coordinates(dynamics.domain.state([point], xp))[:, 0]))


def _half_places(written: object) -> list[Any]:
    """Half the last place of each decimal in a plain number; 0 for a fraction or a formula."""
    text = str(written).strip()
    if not _PLAIN.fullmatch(text):
        return [0]
    exponents = (
        int(Decimal(literal).as_tuple().exponent) for literal in re.findall(_LITERAL, text)
    )
    return [mpq(10) ** exponent / 2 for exponent in exponents]
