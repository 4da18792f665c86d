"""Starts that are random reals: their bits never run out, so none is simple."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrobench import Candidates, Domain, Dynamics, InputError, Number

Floats = NDArray[np.float64]


def random_between(low: object, high: object, rng: np.random.Generator) -> Number:
    return Number(f"{low}+({high}-({low}))*random({rng.integers(2**63)})")


def flat_between(lows: Floats, highs: Floats, candidates: Candidates) -> Floats:
    """The log density of an even distribution on a box, up to a constant."""
    values = candidates.values
    return np.where(((values >= lows) & (values <= highs)).all(axis=1), 0, -np.inf)


class Uniform:
    """Random reals, drawn evenly from the domain (on the plane, from its window)."""

    cacheable = True

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Number]:
        return [random_between(side.low, side.high, rng) for side in dynamics.domain.sides]

    def log_density(self, domain: Domain, candidates: Candidates, blur: float) -> ArrayLike:
        if not domain.is_complex:
            return np.zeros(len(candidates))
        lows, highs = domain.bounds
        return flat_between(lows, highs, candidates)


class UniformBox:
    """Random reals, with each coordinate between `low` and `high` (one value, or one each)."""

    cacheable = True

    def __init__(
        self, low: list[Number] | Number = Number(-1), high: list[Number] | Number = Number(1)
    ) -> None:
        self.low, self.high = low, high

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Number]:
        lows, highs = (_corner(corner, dynamics.dimension) for corner in (self.low, self.high))
        if any(float(low) >= float(high) for low, high in zip(lows, highs, strict=True)):
            raise InputError("low must be under high in each coordinate")
        return [random_between(low, high, rng) for low, high in zip(lows, highs, strict=True)]

    def log_density(self, domain: Domain, candidates: Candidates, blur: float) -> ArrayLike | None:
        lows, highs = (
            np.array(list(map(float, _corner(corner, domain.dimension))))
            for corner in (self.low, self.high)
        )
        return flat_between(lows, highs, candidates) if 20 * blur < min(highs - lows) else None


class UniformDisc:
    """Random points within `radius` of the origin."""

    cacheable = True

    def __init__(self, radius: Number = Number(1)) -> None:
        self.radius = radius
        self.box = UniformBox(Number(f"-({radius})"), radius)

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Number]:
        while True:
            point = self.box.draw(dynamics, rng)
            if np.linalg.norm(list(map(float, point))) <= float(self.radius):
                return point

    def log_density(self, domain: Domain, candidates: Candidates, blur: float) -> ArrayLike | None:
        inside = np.linalg.norm(candidates.values, axis=1) <= float(self.radius)
        return np.where(inside, 0, -np.inf) if 10 * blur < float(self.radius) else None


def _corner(corner: list[Number] | Number, dimension: int) -> list[Number]:
    if isinstance(corner, Number):
        value = complex(corner)
        corner = (
            [Number(value.real), Number(value.imag)] if corner.is_complex else [corner] * dimension
        )
    if len(corner) != dimension:
        raise InputError(f"a corner needs {dimension} coordinate(s), not {len(corner)}")
    return corner
