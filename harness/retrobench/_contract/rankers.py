"""What a ranker is handed, and what it may offer.

A plugin of the kind "ranker" is a `Ranker`, a `Searcher` or both. The other protocols are
optional parts. A plugin need not inherit from any of them: having the method is enough.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.candidates import Candidates
from retrobench._maps.contract import Map
from retrobench._maps.dynamics import Dynamics

ArithmeticName = Literal["exact", "float64"]


@dataclass(frozen=True)
class Problem:
    """All that a ranker is told. It is never told the start, its family or the run's seed.

    Args:
        dynamics: The map, ready to apply to float arrays.
        n: The number of steps from the start to y.
        y: Where the orbit ended, as a gmpy2 number: an mpq on an interval, an mpc on the plane,
            and a tuple of mpq in a box.
        noise: The deviation of the Gaussian noise that was added after each step.
        observation_noise: The deviation of the Gaussian noise that was added to y.
        digits: The decimal places to which two starts are told apart.
        rng: The only source of random numbers that the ranker should use.
        arithmetic: "exact" if y is the end of the true orbit. "float64" if the start was rounded
            to float64 and then put through `dynamics.step` n times, so that y is a float.
    """

    dynamics: Dynamics
    n: int
    y: Any
    noise: float
    observation_noise: float
    digits: int
    rng: np.random.Generator
    arithmetic: ArithmeticName = "exact"

    @property
    def map(self) -> Map:
        """The map plugin itself, with its parameters."""
        return self.dynamics.map

    @property
    def y_coordinates(self) -> tuple[Any, ...]:
        """y as d real gmpy2 numbers, whatever the domain."""
        if self.dynamics.domain.is_complex:
            return (self.y.real, self.y.imag)
        return self.y if isinstance(self.y, tuple) else (self.y,)


@dataclass(frozen=True)
class Example:
    """A labelled problem, for a ranker that learns.

    Args:
        problem: What the ranker would be told.
        candidates: The preimages of the problem's y.
        target: The index of the true start among the candidates.
    """

    problem: Problem
    candidates: Candidates
    target: int


@runtime_checkable
class Ranker(Protocol):
    """Orders the preimages of y, wherever there are few enough to list."""

    def score(self, problem: Problem, candidates: Candidates, /) -> ArrayLike:
        """One number for each candidate. Lower is more likely; ±inf is valid and NaN is not.

        Args:
            problem: The map, n, y and the noise.
            candidates: The distinct preimages of y, in ascending order.
        """


@runtime_checkable
class Searcher(Protocol):
    """Guesses the start without seeing the candidates, so it runs at any depth.

    A plugin that is also a `Ranker` scores where the candidates can be listed, and searches
    only where they cannot.
    """

    def search(self, problem: Problem, /) -> Iterable[object]:
        """Guesses, best first: numbers, text such as "1/3", or a list of them for each point.

        The guesses are read one at a time, and no further than they are needed.

        Args:
            problem: The map, n, y and the noise.
        """


@runtime_checkable
class Selective(Protocol):
    """The optional part of a ranker or searcher that declines some problems."""

    def applies(self, problem: Problem, /) -> bool:
        """False to skip the problem, which then scores as chance.

        Args:
            problem: The problem that is about to be asked.
        """


@runtime_checkable
class Learner(Protocol):
    """The optional part of a ranker or searcher that learns from labelled problems."""

    def fit(self, examples: Sequence[Example], /) -> None:
        """Called before any question. Each question of the run gets a copy of the result.

        Args:
            examples: The suite's `[[train]]` problems. None has the y of a test problem.
        """


@runtime_checkable
class GivesProbabilities(Protocol):
    """The optional part of a ranker that says how likely each candidate is."""

    def log_probabilities(self, problem: Problem, candidates: Candidates, /) -> ArrayLike:
        """One natural logarithm for each candidate. The harness normalises them.

        Args:
            problem: The same object that `score` has just been given.
            candidates: The same candidates.
        """


@runtime_checkable
class Describer(Protocol):
    """The optional part of a ranker that writes candidates in short form, for `retrodict`."""

    def describe(
        self, problem: Problem, candidates: Candidates, indices: Sequence[int], /
    ) -> Sequence[object | None]:
        """For each index, an exact point such as "1/3", or None if the candidate has no short form.

        Args:
            problem: The same object that `score` has just been given.
            candidates: The same candidates.
            indices: The candidates to describe.
        """
