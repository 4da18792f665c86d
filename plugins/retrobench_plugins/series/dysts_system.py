"""Any system of the library dysts as a series."""

import difflib
import warnings
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from retrobench import InputError, Series
from retrobench_plugins.series import _trajectories
from retrobench_plugins.series._trajectories import Floats
from retrobench_plugins.series.common import Column, Exponent, chosen_column

with warnings.catch_warnings(action="ignore"):  # dysts warns that numba would make it faster
    from dysts import flows, maps
    from dysts.base import DynMap, DynSysDelay
    from dysts.systems import get_attractor_list

NUDGE = 1e-3  # of dysts' own start, relative to each coordinate
TRANSIENT = (40, 80)  # the least and the most periods, or steps of a map, that are left out
TOLERANCE = 1e-13
EXPONENT_TOLERANCE = 1e-9
RESCALINGS = 4  # of Benettin's neighbour, in each period
MIN_STRETCHING = 10  # nats over the whole series; shear alone stretches a regular orbit less


class Dysts:
    """A flow, delay equation or map of dysts, from a random start; needs the extra `dysts`.

    Args:
        system: The name of its class in dysts, such as `Lorenz`, `MackeyGlass` or `Ikeda`.
        length: The number of samples.
        per_period: Samples in each of the dominant periods that dysts lists. A map ignores it.
        column: The one coordinate to keep, counted from 0. By default all are kept.
        standardize: Whether to give each column mean 0 and standard deviation 1.
        lyapunov: The largest Lyapunov exponent, in nats a sample. By default it is measured.
    """

    cacheable = True

    def __init__(
        self,
        system: str = "Lorenz",
        length: Annotated[int, Field(ge=2, le=1_000_000)] = 4000,
        per_period: Annotated[float, Field(ge=1, le=10_000)] = 30,
        column: Column = None,
        standardize: bool = False,
        lyapunov: Exponent = None,
    ) -> None:
        self.system = _named(system)
        self.length, self.column = length, column
        self.standardize, self.lyapunov = standardize, lyapunov
        self._is_map = isinstance(self.system, DynMap)
        self.period: float = 1 if self._is_map else self.system.period
        self.interval: float = 1 if self._is_map else self.period / per_period

    def generate(self, rng: np.random.Generator) -> Series:
        """The series from a start that `rng` draws, after its transient."""
        with np.errstate(all="ignore"):
            values, exponent = self._followed(rng)
        if not np.isfinite(values).all():
            raise InputError(f"the orbit of {self.system.name} escapes")
        values = chosen_column(values, self.column)
        if self.standardize:
            spread = values.std(axis=0)
            values = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
        if self.lyapunov or exponent * self.length >= MIN_STRETCHING:
            return Series(values, lyapunov=self.lyapunov or float(f"{exponent:.3g}"))
        return Series(values, notes=("it is too short or too regular to show a Lyapunov exponent",))

    def stretchings(self, start: Floats, periods: float, size: float) -> Floats:
        """Estimates of the exponent, in nats a sample, from successive short parts of an orbit.

        Args:
            start: A state on the attractor.
            periods: How long to follow it, in dominant periods or in steps of a map.
            size: The attractor's size, in the system's own units.
        """
        part = 1 if self._is_map else self.period / RESCALINGS
        advance = self._stepper(part, EXPONENT_TOLERANCE)
        count = max(1, round(periods * self.period / part))
        return _trajectories.stretchings(advance, start, part, count, size) * self.interval / part

    def _followed(self, rng: np.random.Generator) -> tuple[Floats, float]:
        """The bounded coordinates, and the exponent in nats a sample unless it was stated."""
        start = self.system.ic * (1 + NUDGE * rng.standard_normal(len(self.system.ic)))
        skip = round(rng.uniform(*TRANSIENT) * self.period / self.interval)
        if isinstance(self.system, DynSysDelay):
            times = self.interval * np.arange(skip, skip + self.length, dtype=np.float64)
            values, rate = _trajectories.delayed_orbit(self.system, start[0], times)
            return values, rate * self.interval
        advance = self._stepper(self.interval, TOLERANCE)
        states = _trajectories.orbit(advance, start, self.interval, skip + self.length)[skip:]
        exponent = 0.0
        if not self.lyapunov and np.isfinite(states).all():
            unbounded = getattr(self.system, "unbounded_indices", [])
            size = np.linalg.norm(np.delete(states, unbounded, axis=1).std(axis=0)) or 1
            periods = self.length * self.interval / self.period
            exponent = self.stretchings(states[0], periods, float(size)).mean()
        if folded := getattr(self.system, "_postprocessing", None):  # angles, as sines or cosines
            states = np.column_stack(folded(*states.T))
        return states, exponent

    def _stepper(self, interval: float, tolerance: float) -> _trajectories.Advance:
        if self._is_map:
            return _trajectories.map_step(self.system)
        return _trajectories.flow_step(self.system, interval, tolerance)


def _named(name: str) -> Any:
    modules = dict.fromkeys(get_attractor_list("discrete"), maps)
    modules |= dict.fromkeys(get_attractor_list("continuous"), flows)
    if name not in modules:
        nearest = difflib.get_close_matches(name.title(), modules, n=1, cutoff=0)[0]
        raise InputError(f"dysts has no system {name!r}; did you mean {nearest!r}?")
    return getattr(modules[name], name)()
