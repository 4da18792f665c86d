"""A polynomial differential equation, for a flow of which every coordinate is observed."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.integrate import DOP853, odeint
from scipy.linalg import lstsq

from retrobench import Context
from retrobench_plugins.forecasters._polynomial_map import (
    RANK_TOLERANCE,
    PolynomialMap,
    exponents,
    monomials,
    term_count,
)
from retrobench_plugins.forecasters._series import (
    MIN_SAMPLES,
    Array,
    Count,
    Scale,
    bounded,
    scattered,
    training_part,
)

DEGREES = (1, 2, 3, 4)
MAX_COEFFICIENTS = 300
EXAMPLES = 300
CALM = 0.8  # the share of the examples, the best explained, that the first corrections use
CORRECTIONS = 8
MAX_SUBSTEPS = 64  # of the solver, in one sample
TOLERANCE = 1e-13
EXACT = 1e-9  # a smaller scaled error in one step is that of the solver that made the data
REACH = 8  # a scaled state beyond this has left the data for good


class VectorField:
    """Fits dx/dt = p(x), so that its solution takes each sample to the next.

    The map from sample to sample is never a polynomial, even where the equation is. So where the
    equation is one, this is exact to rounding and no model of the map can be.

    Args:
        degree: The degree of p. By default it is the lowest that is exact, or else the best.

    Attributes:
        exact: After `fit`, whether nothing but rounding is left unexplained.
    """

    cacheable = True

    def __init__(self, degree: Count | None = None) -> None:
        self.degree = degree

    def fit(self, train: Array, context: Context) -> None:
        columns = train.shape[1]
        lowest, *higher = [self.degree] if self.degree else DEGREES
        train = training_part(train, needed=max(MIN_SAMPLES, 2 * term_count(columns, lowest)))
        self._scale = Scale.of(train)
        series, fits = self._scale.apply(train), []
        most = min(MAX_COEFFICIENTS // columns, len(train) // 4)
        for degree in [lowest, *(each for each in higher if term_count(columns, each) <= most)]:
            fits.append(_fitted(series, degree))
            if fits[-1][0] <= EXACT:
                break
        error, self._field = min(fits, key=lambda fit: fit[0])
        self.exact = error <= EXACT

    def predict(self, history: Array, steps: int) -> Array:
        powers = exponents(history.shape[1], self._field.degree)
        coefficients, start = self._field.coefficients, self._scale.apply(history[-1])

        def velocity(state: Array, time: float) -> Array:
            return np.multiply.reduce(state**powers, axis=1).dot(coefficients)

        # Adams' method needs a quarter of the evaluations that DOP853 does.
        with warnings.catch_warnings(action="ignore"):
            times = np.arange(steps + 1.0)
            path, report = odeint(
                velocity, start, times, rtol=TOLERANCE, atol=TOLERANCE / 10, full_output=True
            )
        valid = (report["tcur"] >= times[1:]) & (abs(path[1:]) < REACH).all(axis=1)
        return self._scale.undo(
            np.where(np.logical_and.accumulate(valid)[:, None], path[1:], np.nan)
        )


def _fitted(series: Array, degree: int) -> tuple[float, PolynomialMap]:
    """The field of one degree, after its root-mean-square error in one step."""
    field, misfits = _first_guess(series, degree)
    count = max(EXAMPLES, 2 * len(field.coefficients))
    calm = np.flatnonzero(misfits <= np.quantile(misfits, CALM))
    for rows in (calm[scattered(len(calm), count)], scattered(len(misfits), count)):
        error, field = _corrected(field, series[rows + 1], series[rows + 2])
    return error, field


def _first_guess(series: Array, degree: int) -> tuple[PolynomialMap, Array]:
    """By a quadrature rule of fourth order; with its misfit in each step from the second on."""
    terms = monomials(series, degree)
    integrals = (13 * (terms[1:-2] + terms[2:-1]) - terms[:-3] - terms[3:]) / 24
    increments = np.diff(series, axis=0)[1:-1]
    weights = np.ones((len(increments), 1))
    for _ in range(3):  # the rule is poor where the flow is fast, so those steps count for less
        coefficients = lstsq(weights * integrals, weights * increments, cond=RANK_TOLERANCE)[0]
        misfits = np.linalg.norm(integrals @ coefficients - increments, axis=1)
        weights = 1 / (misfits + np.median(misfits) + TOLERANCE)[:, None]
    return PolynomialMap(degree, coefficients), misfits


def _corrected(field: PolynomialMap, starts: Array, ends: Array) -> tuple[float, PolynomialMap]:
    """Gauss-Newton steps on the error in one step, for as long as each halves it."""
    least, best = np.inf, field
    for _ in range(CORRECTIONS):
        misses = ends - _one_step(field, starts, TOLERANCE)
        error, before = float(np.sqrt(np.mean(misses**2))), least
        if error < least:
            least, best = error, field
        if not TOLERANCE / 10 < error < min(before / 2, 1):
            break
        step = lstsq(_sensitivities(field, starts), misses.ravel(), cond=RANK_TOLERANCE)[0]
        field = PolynomialMap(field.degree, field.coefficients + step.reshape(-1, starts.shape[1]))
    return least, best


def _sensitivities(field: PolynomialMap, starts: Array) -> Array:
    """How each coordinate of each end moves with each coefficient: the variational equation."""
    count, columns = starts.shape

    def velocity(both: Array) -> Array:
        states, slopes = both[..., 0], both[..., 1:]
        direct = np.kron(monomials(states, field.degree)[:, None], np.eye(columns))
        return np.dstack([field(states), field.jacobians(states) @ slopes + direct])

    first = np.dstack([starts, np.zeros((count, columns, field.coefficients.size))])
    return _one_step(velocity, first, 1e-4)[..., 1:].reshape(count * columns, -1)


def _one_step(velocity: Callable[[Array], Array], starts: Array, tolerance: float) -> Array:
    """A whole batch of states, one sample later."""

    def flat(time: float, states: Array) -> Array:
        return velocity(bounded(states, 1e3).reshape(starts.shape)).ravel()

    solver = DOP853(flat, 0, starts.ravel(), 1, rtol=tolerance, atol=tolerance, first_step=0.5)
    with np.errstate(all="ignore"):
        for _ in range(MAX_SUBSTEPS):  # a poor field can be stiff, or blow up
            if solver.status != "running":
                break
            solver.step()
    return bounded(solver.y, 1e3).reshape(starts.shape)
