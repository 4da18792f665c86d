"""Any map as a series."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import retrobench
from retrobench import Dynamics, InputError, Map, Number, Series
from retrobench_plugins.maps.henon import Henon
from retrobench_plugins.series.common import Column, Length, StatedExponent
from retrobench_plugins.starts.uniform import Uniform

Start = Literal["random"] | list[Number] | Number
Skip = Annotated[int, Field(ge=0)]
_TRIES = 50


class Orbit:
    """The true orbit of a map, rounded to float64, after `skip` steps; all columns, or one.

    Args:
        map: The map. By default it is the logistic map.
        start: The first point, or `"random"` for one that the suite's seed draws.
        length: The number of samples.
        skip: The number of steps before the first sample.
        column: The one coordinate to keep, counted from 0. By default all are kept.
        lyapunov: The largest Lyapunov exponent, in nats a sample. With all coordinates, the
            harness finds it from the map.
    """

    cacheable = True

    def __init__(
        self,
        map: Map | None = None,
        start: Start = "random",
        length: Length = 10_000,
        skip: Skip = 0,
        column: Column = None,
        lyapunov: StatedExponent = None,
    ) -> None:
        self.dynamics = Dynamics(map or retrobench.plugin("map", "logistic"))
        self.start, self.length, self.skip, self.column = start, length, skip, column
        self.lyapunov = lyapunov
        if column is not None and column >= self.dynamics.dimension:
            raise InputError(f"column must be under {self.dynamics.dimension}, not {column}")

    def generate(self, rng: np.random.Generator) -> Series:
        start = self._staying(rng) if self.start == "random" else self.start
        values = retrobench.true_orbit(self.dynamics, start, self.skip + self.length)[self.skip :]
        cycle = retrobench.eventual_period(values)
        notes = (
            (f"the orbit is periodic, with period {cycle[0]} from sample {cycle[1]} on",)
            if cycle
            else ()
        )
        if self.column is None or self.dynamics.dimension == 1:
            return Series(values, dynamics=self.dynamics, notes=notes, lyapunov=self.lyapunov)
        return Series(values[:, [self.column]], notes=notes, lyapunov=self.lyapunov)

    def _staying(self, rng: np.random.Generator) -> list[Number]:
        """A random start that does not escape at once, if one can be found."""
        for _ in range(_TRIES):
            start = Uniform().draw(self.dynamics, rng)
            point = np.array([list(map(float, start))])
            for _ in range(100):
                point = np.where(self.dynamics.contains(point), self.dynamics.step(point), np.nan)
            if np.isfinite(point).all():
                break
        return start


class HenonOrbit(Orbit):
    """The Hénon attractor, as two columns or one.

    Args:
        a: The factor of x² in the map (x, y) → (1 − a x² + y, b x).
        b: The factor by which the map shrinks areas.
        start: The first point, or `"random"` for one that the suite's seed draws.
        length: The number of samples.
        skip: The number of steps before the first sample.
        column: The one coordinate to keep, counted from 0. By default all are kept.
        lyapunov: The largest Lyapunov exponent, in nats a sample. With all coordinates, the
            harness finds it from the map.
    """

    def __init__(
        self,
        a: Number = Number("1.4"),
        b: Number = Number("0.3"),
        start: Start = [Number(0), Number(0)],  # noqa: B006 - never changed
        length: Length = 10_000,
        skip: Skip = 100,
        column: Column = None,
        lyapunov: StatedExponent = None,
    ) -> None:
        super().__init__(Henon(a, b), start, length, skip, column, lyapunov)
