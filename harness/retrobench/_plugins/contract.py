"""What each kind of plugin is handed, and what it must offer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from retrobench._maps.candidates import Candidates
from retrobench._maps.dynamics import Dynamics, Floats, Map


@dataclass(frozen=True)
class Problem:
    """All that a ranker is told: never the start, its family or the run's seed."""

    dynamics: Dynamics
    """The map, ready to apply to float arrays."""
    n: int
    y: Any
    """A gmpy2 number: an mpq, an mpc on the plane, a tuple of mpq in a box."""
    noise: float
    observation_noise: float
    digits: int
    rng: np.random.Generator

    @property
    def map(self) -> Map:
        return self.dynamics.map

    @property
    def y_coordinates(self) -> tuple[Any, ...]:
        """y as d real gmpy2 numbers, whatever the domain."""
        if self.dynamics.domain.is_complex:
            return (self.y.real, self.y.imag)
        return self.y if isinstance(self.y, tuple) else (self.y,)


@dataclass(frozen=True)
class Example:
    """A labelled problem, for a ranker that learns."""

    problem: Problem
    candidates: Candidates
    target: int
    """The index of the true start among the candidates."""


@dataclass(frozen=True)
class Context:
    """All that a forecaster is told besides the data: never the map or the series' name."""

    rng: np.random.Generator
    alphabet: tuple[float, ...] | None = None
    """The possible values, ascending, if the series is symbols."""


@dataclass(frozen=True)
class Series:
    """A series, with what is known of it. Forecasters get its values and alphabet alone."""

    values: Floats
    """Time × d."""
    alphabet: tuple[float, ...] | None = None
    dynamics: Dynamics | None = None
    """The map that takes each row to the next, if there is one."""
    notes: tuple[str, ...] = field(default=())
    """What a reader of its scores should know, such as that it is periodic."""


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


class Ranker(Protocol):
    """Optional: `applies(problem)`, `fit(examples)`, `log_probabilities`, `describe`."""

    def score(self, problem: Problem, candidates: Candidates, /) -> ArrayLike: ...


class SeriesSource(Protocol):
    def generate(self, rng: np.random.Generator, /) -> Series | ArrayLike: ...


class Forecaster(Protocol):
    """Optional: `applies(context)`."""

    def fit(self, train: Floats, context: Context, /) -> None: ...
    def predict(self, history: Floats, steps: int, /) -> ArrayLike: ...


REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "map": [("step", "branches", "derivative")],
    "start": [("members",), ("draw",)],
    "ranker": [("score",), ("search",)],
    "series": [("generate",)],
    "forecaster": [("predict",)],
}
"""For each kind, the sets of methods of which a plugin needs one."""

KIND_OF_ANNOTATION: dict[object, str] = {
    Map: "map",
    Ranker: "ranker",
    SeriesSource: "series",
    Forecaster: "forecaster",
}
"""A parameter with one of these annotations is another plugin."""
