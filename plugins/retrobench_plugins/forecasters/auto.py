"""One forecaster for any series."""

import numpy as np

from retrobench import Context
from retrobench_plugins.forecasters._series import Array, Scale, spread_out, training_part
from retrobench_plugins.forecasters.analogue import Analogue
from retrobench_plugins.forecasters.baselines import Mean, Persistence
from retrobench_plugins.forecasters.fft import Fourier
from retrobench_plugins.forecasters.kernel import KernelRidge
from retrobench_plugins.forecasters.polynomial import Polynomial


class Auto:
    """The shipped forecaster that does best on the end of the training part."""

    cacheable = True

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train)
        cut = len(train) - len(train) // 4
        steps, radius = min(64, len(train) // 8), Scale.of(train).radius
        origins = cut + spread_out(len(train) - cut - steps + 1, 16)
        losses = {}
        for member in (Mean, Persistence, Fourier, Analogue, Polynomial, KernelRidge):
            forecaster = member()
            try:
                forecaster.fit(train[:cut], context)
            except ValueError:  # too short for this member
                continue
            misses = [forecaster.predict(train[:o], steps) - train[o : o + steps] for o in origins]
            worst = np.maximum.accumulate(abs(misses / radius).max(axis=2), axis=1)
            losses[member] = np.log(np.fmin(worst, 2) + 1e-16).mean()
        self._chosen = min(losses, key=losses.__getitem__)()
        self._chosen.fit(train, context)

    def predict(self, history: Array, steps: int) -> Array:
        return self._chosen.predict(history, steps)
