"""Fitting a state-space model to noisy observations."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._polynomial_map import PolynomialMap, monomials, term_count
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import Array, spread_out, windows
from retrobench_plugins.forecasters._state_space import StateSpace

# The share of the residual variance that is put down to the process, not to observation.
PROCESS_SHARES = (1.0, 0.3, 0.03, 0.003, 0.0003)
CORRECTIONS = 2  # at each share
STRETCH = 48  # the series is cut into stretches, which are filtered side by side
SCREENING_ORIGINS = 256
MAX_WORK = 400  # terms × state variables
MIN_VARIANCE = 1e-28


class Structure(NamedTuple):
    lags: int
    degree: int


def best_state_space(holdout: Holdout, structures: list[Structure]) -> StateSpace:
    """The structure and the split of the noise that forecast best."""

    def work(structure: Structure) -> int:
        variables = structure.lags * holdout.fitting.shape[1]
        return variables * term_count(variables, structure.degree)

    simplest, *others = sorted(structures, key=work)
    affordable = [simplest, *(other for other in others if work(other) <= MAX_WORK)]
    screen = Holdout(holdout.series, SCREENING_ORIGINS)
    models = [
        min(_fits(holdout.fitting, structure), key=lambda model: screen.losses(model).mean())
        for structure in affordable
    ]
    return holdout.best(models, lambda model: model)


def _fits(series: Array, structure: Structure) -> list[StateSpace]:
    """A model for each process share, each begun from the last.

    Noise in its inputs biases least squares, and a filter that trusts a biased map loses the
    orbit. So the map is corrected as the trust in it grows.
    """
    vectors, targets = Embedding(structure.lags).examples(series)
    transition = PolynomialMap.fit(vectors, targets, structure.degree)
    residual = ((targets - transition(vectors)) ** 2).mean(axis=0)
    # Observation noise reaches a residual directly, and through the slopes of the map.
    slopes = transition.jacobians(vectors[spread_out(len(vectors), 256)])
    gains = (slopes**2).mean(axis=0).reshape(len(residual), structure.lags, -1).sum(axis=1)
    noise = nnls(np.eye(len(residual)) + gains, residual)[0]
    floor = MIN_VARIANCE + 1e-12 * residual.max()  # keeps the covariances invertible
    models: list[StateSpace] = []
    for share in PROCESS_SHARES:
        variances = share * residual + floor, (1 - share) * noise + floor
        model = StateSpace(structure.lags, transition, *variances)
        for _ in range(CORRECTIONS if share < 1 else 0):
            transition = _corrected(model, series)
            model = replace(model, transition=transition)
        models.append(model)
    return models


def _corrected(model: StateSpace, series: Array) -> PolynomialMap:
    """One Gauss-Newton step on the filter's whitened innovations (the prediction-error method)."""
    degree, coefficients = model.transition.degree, model.transition.coefficients
    columns = series.shape[1]
    stretches = windows(series, min(len(series), model.lags + STRETCH))[::STRETCH]
    # How each filter's state moves with the coefficients: stretch × state × coefficient.
    sensitivity = np.zeros((len(stretches), model.lags * columns, coefficients.size))
    equations = []
    with np.errstate(all="ignore"):
        for update in model.filter(stretches):
            direct = np.kron(monomials(update.before, degree)[:, None], np.eye(columns))
            predicted = model.transition.jacobians(update.before) @ sensitivity + direct
            sensitivity = np.hstack([sensitivity[:, columns:], predicted]) - update.gain @ predicted
            spread = np.sqrt(update.innovation_covariance.diagonal(axis1=1, axis2=2))
            equations.append(np.dstack([predicted, update.innovation]) / spread[..., None])
        rows = np.reshape(equations, (-1, coefficients.size + 1))
        moments = rows.T @ rows
    if not np.isfinite(moments).all():
        return model.transition
    step = np.linalg.lstsq(moments[:-1, :-1], moments[:-1, -1])[0]
    return PolynomialMap(degree, coefficients + step.reshape(coefficients.shape))
