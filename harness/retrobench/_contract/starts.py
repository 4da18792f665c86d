"""What a family of starts must offer, and what it may return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from retrobench._maps.domain import Domain
from retrobench._maps.dynamics import Dynamics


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
        """One start: a number, text such as "random(7)", or a list of them for each coordinate.

        Args:
            dynamics: The map. The start must lie in `dynamics.domain`.
            rng: The only source of random numbers that the family should use.
        """


StartFamily = ListedFamily | DrawnFamily
"""A plugin of the kind "start". If it has both methods, `members` is used."""


@dataclass(frozen=True)
class Progression(Sequence[Any]):
    """The rationals first, first + step, …: a family of starts too large to list."""

    first: Any
    step: Any
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return self.first + self.step * range(self.size)[index]


@dataclass(frozen=True)
class AnyCandidate:
    """A start drawn evenly from the candidates of the y that `source` leads to."""

    source: object
