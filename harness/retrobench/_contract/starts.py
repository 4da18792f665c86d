"""What a family of starts must offer, and what it may return.

A family that tells the harness its prior gets a floor: the score of an oracle that knows that
prior. A `ListedFamily` tells it by its members, and by `weights` if they are not equally likely.
A `DrawnFamily` tells it by `log_density`, or by returning `AnyOf` or `AnyCandidate`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.candidates import Candidates
from retrobench._maps.domain import Domain
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.types import Rational


@runtime_checkable
class ListedFamily(Protocol):
    """A finite family of starts."""

    def members(self, domain: Domain, /) -> Sequence[object]:
        """The distinct starts: numbers, text such as "1/3", or a list of them for each point.

        Args:
            domain: The map's domain, which every member must lie in.
        """


@runtime_checkable
class DrawnFamily(Protocol):
    """A family of starts that is sampled, because it is infinite or too large to list."""

    def draw(self, dynamics: Dynamics, rng: np.random.Generator, /) -> object:
        """One start, written as a member would be, or an `AnyOf` or an `AnyCandidate`.

        Args:
            dynamics: The map. The start must lie in `dynamics.domain`.
            rng: The only source of random numbers that the family should use.
        """


StartFamily = ListedFamily | DrawnFamily
"""A plugin of the kind "start". If it has both methods, `members` is used."""


@runtime_checkable
class GivesWeights(Protocol):
    """The optional part of a `ListedFamily` whose members are not equally likely."""

    def weights(self, domain: Domain, /) -> ArrayLike:
        """A positive number for each member, in proportion to which it is drawn.

        Args:
            domain: The map's domain, as `members` is given it.
        """


@runtime_checkable
class GivesDensity(Protocol):
    """The optional part of a `DrawnFamily` of random reals that knows their density."""

    def log_density(
        self, domain: Domain, candidates: Candidates, blur: float, /
    ) -> ArrayLike | None:
        """The natural logarithm of the density at each candidate, up to a constant.

        Return None if the density changes over distances as short as `blur`. The problem then
        has no floor.

        Args:
            domain: The map's domain.
            candidates: The points at which the density is wanted.
            blur: How far the start may be from its candidate: the larger of the noise and the
                last decimal place of `candidates.decimal()`.
        """


@dataclass(frozen=True)
class Progression(Sequence[Any]):
    """The rationals first, first + step, …, as `members` of a family too large to list.

    Args:
        first: The first member, as a gmpy2 mpq.
        step: The positive distance between members, as a gmpy2 mpq.
        size: The number of members.
    """

    first: Rational
    step: Rational
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return self.first + self.step * range(self.size)[index]


@dataclass(frozen=True)
class AnyOf:
    """A start that the harness draws evenly from a few points that may share one y.

    It is for a family of exact numbers that is too large to list. The oracle behind the floor is
    told the points, but not which was drawn. So give every member that commonly has the same y
    as another, such as x and 1 − x.

    Args:
        points: One or more distinct starts, each written as a member would be.
    """

    points: Sequence[object]


@dataclass(frozen=True)
class AnyCandidate:
    """A start that the harness draws evenly from all the candidates of one y.

    Args:
        source: A point whose orbit ends at that y.
    """

    source: object
