"""An echo-state network."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from retrobench import Context
from retrobench_plugins.forecasters._bookmark import Bookmark
from retrobench_plugins.forecasters._closed_loop import collect
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import (
    Array,
    Count,
    Scale,
    training_part,
    triangular_factor,
)

WASHOUT = 100
MEMORY = 400
# Spectral radius and leak: from the short memory that a map needs to the long one of a flow.
DYNAMICS = ((0.01, 1.0), (0.3, 1.0), (0.9, 1.0), (0.9, 0.3))
INPUT_SCALES = (0.5, 2.0)
RIDGES = (1e-2, 1e-5, 1e-8, 1e-12, 1e-18)


@dataclass(frozen=True)
class Reservoir:
    recurrent: Array
    inputs: Array
    bias: Array
    leak: float

    def step(self, states: Array, samples: Array) -> Array:
        excited = np.tanh(states @ self.recurrent + samples @ self.inputs + self.bias)
        return states + self.leak * (excited - states)

    def drive(self, samples: Array, states: Array | None = None) -> Iterator[Array]:
        """The states after each of time × batch × d samples, from rest unless given."""
        if states is None:
            states = np.zeros((samples.shape[1], len(self.bias)))
        for sample in samples:
            states = self.step(states, sample)
            yield states


@dataclass(frozen=True)
class Network:
    reservoir: Reservoir
    readout: Array
    offset: Array
    span: int

    def run(self, pasts: Array) -> Iterator[Array]:
        *_, states = self.reservoir.drive(pasts.swapaxes(0, 1))
        return self.run_from(states)

    def run_from(self, states: Array) -> Iterator[Array]:
        while True:
            samples = states @ self.readout + self.offset
            yield samples
            states = self.reservoir.step(states, samples)


class EchoState:
    """A fixed random recurrent network with a linear readout, fitted by ridge regression.

    Args:
        units: The size of the reservoir.
        spectral_radius: That of the recurrent weights. By default it is chosen, as are the rest.
        input_scale: The size of the input weights.
        leak: The share of each unit's state that a step replaces.
        ridge: The penalty on the readout's weights, for each sample.
    """

    cacheable = True

    def __init__(
        self,
        units: Count = 200,
        spectral_radius: Annotated[float, Field(ge=0)] | None = None,
        input_scale: PositiveFloat | None = None,
        leak: Annotated[float, Field(gt=0, le=1)] | None = None,
        ridge: PositiveFloat | None = None,
    ) -> None:
        self.units = units
        self._dynamics = dict.fromkeys(
            (radius if spectral_radius is None else spectral_radius, leak or rate)
            for radius, rate in DYNAMICS
        )
        self._input_scales = (input_scale,) if input_scale else INPUT_SCALES
        self._ridges = (ridge,) if ridge else RIDGES

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train)
        self._scale = Scale.of(train)
        series = self._scale.apply(train)
        holdout = Holdout(series, origins=64)
        trials = [
            (network, ridge)
            for reservoir in self._reservoirs(series.shape[1], context.rng)
            for network, ridge in zip(
                _networks(reservoir, holdout.fitting, self._ridges), self._ridges, strict=True
            )
        ]
        best, ridge = holdout.best(trials, lambda trial: trial[0])
        (self._network,) = _networks(best.reservoir, series, (ridge,))
        self._bookmark = Bookmark(MEMORY)

    def predict(self, history: Array, steps: int) -> Array:
        afresh, samples = self._bookmark.advance(history)
        if afresh:
            self._state = np.zeros((1, self.units))
        for sample in self._scale.apply(samples):
            self._state = self._network.reservoir.step(self._state, sample)
        return collect(self._network.run_from(self._state), steps, self._scale)

    def _reservoirs(self, columns: int, rng: np.random.Generator) -> Iterator[Reservoir]:
        """One random draw, scaled in each way that is to be tried."""
        recurrent = rng.normal(size=(self.units, self.units))
        recurrent /= abs(np.linalg.eigvals(recurrent)).max()
        inputs = rng.uniform(-1, 1, (columns, self.units)) / np.sqrt(columns)
        bias = rng.uniform(-1, 1, self.units)
        for (radius, leak), scale in product(self._dynamics, self._input_scales):
            yield Reservoir(radius * recurrent, scale * inputs, bias, leak)


def _networks(reservoir: Reservoir, series: Array, ridges: tuple[float, ...]) -> list[Network]:
    """The reservoir with a readout for each ridge, all from one decomposition."""
    washout = min(WASHOUT, len(series) // 4)
    states = np.concatenate(list(reservoir.drive(series[:-1, None])))[washout:]
    targets = series[washout + 1 :]
    centre, level = states.mean(axis=0), targets.mean(axis=0)
    triangle = triangular_factor(states - centre, targets - level)
    left, singular, right = np.linalg.svd(triangle[:, : len(centre)], full_matrices=False)
    projected = left.T @ triangle[:, len(centre) :]
    readouts = [
        right.T * (singular / (singular**2 + ridge * len(states))) @ projected for ridge in ridges
    ]
    return [Network(reservoir, readout, level - centre @ readout, washout) for readout in readouts]
