"""A reservoirpy echo-state network, tuned on the training part: the rival on the flows."""

import warnings
from itertools import product

import numpy as np

UNITS = 500
SPECTRAL_RADII = (0.4, 0.9)
LEAKS = (0.3, 1.0)
INPUT_SCALES = (0.1, 0.3, 1.0)
RIDGES = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10)
WASHOUT = 100
MEMORY = 300  # samples that bring the reservoir to the state of an origin
ORIGINS = 24
STEPS = 300
TOLERANCE = 0.1


class TunedEsn:
    """The best of 60 settings, in closed loop on the last quarter of the training part."""

    def fit(self, train, context):
        from reservoirpy.mat_gen import uniform
        from reservoirpy.nodes import Reservoir

        warnings.simplefilter("ignore")
        self.mean, self.deviation = train.mean(axis=0), train.std(axis=0)
        series = (train - self.mean) / self.deviation
        cut, seed, least = len(series) * 3 // 4, int(context.rng.integers(2**32)), np.inf
        for radius, leak, scale in product(SPECTRAL_RADII, LEAKS, INPUT_SCALES):
            reservoir = Reservoir(
                UNITS, leak, radius, scale, 1.0, 0.02, Win=uniform, bias=uniform, seed=seed
            )
            states = reservoir.run(series[:-1])
            readouts = _readouts(states[:cut], series[1 : cut + 1], RIDGES)
            for ridge, readout in zip(RIDGES, readouts, strict=True):
                if (loss := _loss(reservoir, readout, states, series, cut)) < least:
                    least, winner = loss, (reservoir, readout, states, ridge)
        self.reservoir, self.readout, states, ridge = winner
        (refitted,) = _readouts(states, series[1:], [ridge])
        if _loss(self.reservoir, refitted, states, series, cut) <= least:  # it may be unstable
            self.readout = refitted

    def predict(self, history, steps):
        self.reservoir.reset()
        state = self.reservoir.run((history[-MEMORY:] - self.mean) / self.deviation)[-1:]
        run = _closed_loop(self.reservoir, self.readout, state)
        return np.concatenate([next(run) for _ in range(steps)]) * self.deviation + self.mean


def _readouts(states, targets, ridges):
    """A reservoirpy readout for each ridge. They share the sums over the samples."""
    from reservoirpy.nodes import Ridge

    sums = Ridge().worker(states[WASHOUT:], targets[WASHOUT:])
    for ridge in ridges:
        readout = Ridge(ridge)
        readout.initialize(states, targets)
        readout.master([sums])
        yield readout


def _closed_loop(reservoir, readout, states):
    """reservoirpy's own update, on a batch of states at once, which it does not offer."""
    while True:
        samples = states @ readout.Wout + readout.bias
        yield samples
        excited = np.tanh((reservoir.W @ states.T + reservoir.Win @ samples.T).T + reservoir.bias)
        states = (1 - reservoir.lr) * states + reservoir.lr * excited


def _loss(reservoir, readout, states, series, cut):
    """Like the horizon, negated, but it also orders settings that are right to the last step."""
    steps = min(STEPS, (len(series) - cut) // 2)
    origins = np.linspace(cut, len(series) - steps, ORIGINS).astype(int)
    limit, worst, total = TOLERANCE * np.ptp(series, axis=0), np.zeros(ORIGINS), 0
    run = _closed_loop(reservoir, readout, states[origins - 1])
    for lead in range(steps):
        error = (abs(next(run) - series[origins + lead]) / limit).max(axis=1)
        worst = np.fmin(np.maximum(worst, error), 1)
        total += (worst**0.15 - 1).mean()
        if worst.min() == 1:
            break
    return total
