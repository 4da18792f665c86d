"""A retrodiction question: a map, a depth and a y, with the starts that lead there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from retrobench import _limits
from retrobench._contract.rankers import ArithmeticName, Problem
from retrobench._maps.domain import Point, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation
from retrobench._maps.observation import Experiment
from retrobench._numbers.arithmetic import elementwise
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest
from retrobench._tracks.retrodiction.priors import Prior
from retrobench._tracks.retrodiction.remembering import remembered


def dynamics_of(spec: Spec) -> Dynamics:
    return Dynamics(spec.build())


@dataclass(frozen=True)
class Setting:
    """All of a question but its y."""

    map: Spec
    n: int
    noise: float
    observation_noise: float
    digits: int
    branches: int
    arithmetic: ArithmeticName = "exact"

    @cached_property
    def identity(self) -> str:
        parts = (self.map.identity, self.n, self.noise, self.observation_noise, self.digits)
        return digest(*parts) if self.arithmetic == "exact" else digest(*parts, self.arithmetic)

    @cached_property
    def key(self) -> str:
        """Like `identity`, but it also tells two maps of one name apart."""
        return digest(self.identity, self.map.key)

    @property
    def dynamics(self) -> Dynamics:
        return remembered(("dynamics", self.map.key), lambda: dynamics_of(self.map))

    @property
    def experiment(self) -> Experiment:
        return Experiment(
            self.dynamics, self.n, self.digits, self.noise, self.observation_noise, self.arithmetic
        )

    @property
    def noisy(self) -> bool:
        return bool(self.noise or self.observation_noise)

    @property
    def is_exact(self) -> bool:
        """Whether the start is itself a preimage of y, rather than only near one."""
        return not self.noisy and self.arithmetic == "exact"

    @property
    def nominal(self) -> int:
        """The number of candidates if every branch always has a preimage."""
        return int(self.branches**self.n)

    @property
    def enumerable(self) -> bool:
        return self.nominal <= _limits.CANDIDATES

    def problem(
        self, dynamics: Dynamics, observation: Observation, rng: np.random.Generator
    ) -> Problem:
        y: Any = observation.y
        if dynamics.domain.is_complex:
            xp = observation.arithmetic(dynamics)
            with xp.active():
                y = dynamics.domain.from_coordinates(elementwise(xp.convert, np.array([y]).T))[:, 0]
        y = y[0] if len(y) == 1 else y
        return Problem(
            dynamics,
            self.n,
            y,
            self.noise,
            self.observation_noise,
            self.digits,
            rng,
            self.arithmetic,
        )


@dataclass(frozen=True)
class Target:
    """The answer to one problem."""

    point: Point
    pick: int | None = None
    """If the start is any candidate of this point's y: which, as a fraction of 2¹²⁸."""
    prior: Prior | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return point_text(self.point), self.pick


@dataclass(frozen=True)
class Question:
    setting: Setting
    observation: Observation
    targets: list[Target]

    def __str__(self) -> str:
        starts = f" from {point_text(self.targets[0].point)[:40]}" if self.targets else ""
        return f"{self.setting.map.label} at n = {self.setting.n}{starts}"

    @cached_property
    def identity(self) -> str:
        return digest(self.setting.identity, [value.digits(16) for value in self.observation.y])

    @property
    def key(self) -> str:
        answers = [(target.key, target.prior and target.prior.key) for target in self.targets]
        return digest(self.identity, self.observation.places, answers)

    @property
    def plugins(self) -> Sequence[Spec]:
        priors = dict.fromkeys(target.prior for target in self.targets)
        return [self.setting.map, *(prior for prior in priors if isinstance(prior, Spec))]

    @property
    def time_limit(self) -> float:
        return round(30 + 1e-4 * self._work) if self.setting.enumerable else 300

    @property
    def memory(self) -> int:
        return self._size * len(self.observation.y) * (100 + self.setting.digits)

    def allowance(self, method: Spec) -> float:
        guesses = _limits.GUESSES if method.offers("search") else 0
        return 1 + 1e-4 * (self._work + guesses)

    @property
    def _size(self) -> int:
        return self.setting.nominal if self.setting.enumerable else 0

    @property
    def _work(self) -> float:
        """Candidates, counted more than once if their digits are many."""
        return self._size * max(1, self.observation.places / 256)
