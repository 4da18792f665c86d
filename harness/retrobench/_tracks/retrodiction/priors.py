"""What the oracle behind a problem's floor is told of where the start came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrobench._maps.domain import Point, point_text
from retrobench._numbers.types import Floats
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest


@dataclass(frozen=True, eq=False)
class Atoms:
    """The start is one of these points. A point that is listed twice is twice as likely."""

    points: Sequence[Point]
    weights: Floats | None = None

    @cached_property
    def key(self) -> str:
        weights = None if self.weights is None else self.weights.tolist()
        return digest(list(map(point_text, self.points)), weights)

    @cached_property
    def log_weights(self) -> Floats:
        return np.zeros(len(self.points)) if self.weights is None else np.log(self.weights)

    @cached_property
    def first_coordinates(self) -> Floats:
        return np.array([complex(point[0]).real for point in self.points])


@dataclass(frozen=True)
class WholeFamily:
    """The case holds every member once, without noise.

    So the members that lead to this y are the question's targets that have this same prior.
    """

    key: str


Prior = Atoms | WholeFamily | Spec
"""A Spec is a start family that a worker asks for its members or its density."""
