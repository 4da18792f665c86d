"""The largest Lyapunov exponent from data alone.

Around each state of the series, a small kernel regression on its neighbours gives the derivative
of the next value. The exponent is the mean growth of a vector that is carried through these
derivatives, as in the method of Eckmann and of Sano and Sawada. States of several lengths are
tried, and each counts by how well it predicts values that it was not fitted to.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from retrobench._numbers.types import Floats
from retrobench._tracks.forecast.diagnosis.embedding import Paced

_STATE_SIZES = (1, 2, 3, 4, 6, 9, 13)
_STEPS = 1200
"""The most delays that the vector is carried over."""
_NEIGHBOURS = 20
_NARROWNESS = 0.1
"""Of the Gaussian kernel, in units of a neighbourhood's mean square radius."""
_RIDGES = 10.0 ** np.arange(-5, 2)
_NOISY = 0.2
_BLOCKS = 8
_RIVAL = 2.5
"""Longer states are not tried after one that misses by this many times the least miss."""


@dataclass(frozen=True)
class Estimate:
    exponent: float
    """In nats a sample."""
    uncertainty: float
    """Half the width of an interval for it."""
    span: int
    """The samples over which the growth was followed."""


@dataclass(frozen=True)
class _Fit:
    growth: Floats
    """In nats, over each delay."""
    miss: float
    """The typical error in predicting a next value, in standard deviations."""
    noise: float
    """The typical miss, as a share of the distance to the neighbours."""


def largest_exponent(paced: Paced) -> Estimate:
    fits: list[_Fit] = []
    for lags in sorted({-(-size // paced.values.shape[1]) for size in _STATE_SIZES} | {2, 3}):
        if lags * paced.delay > len(paced.values) / 5 and fits:
            break
        fits.append(_fit(paced, lags))
        if fits[-1].miss > _RIVAL * min(fit.miss for fit in fits):
            break
    misses = np.array([fit.miss for fit in fits])
    rates = np.array([fit.growth.mean() for fit in fits])
    best, shortfall = fits[misses.argmin()], misses / misses.min()
    rate = float(np.average(rates, weights=shortfall**-4.0))
    blocks = [block.mean() for block in np.array_split(best.growth, _BLOCKS)]
    sampling = np.std(blocks, ddof=1) / np.sqrt(_BLOCKS)
    disagreement = np.sqrt(np.average((rates - rate) ** 2, weights=shortfall**-3.0))
    # A model that predicts badly has bad derivatives too, and none is quite without bias.
    uncertainty = math.hypot(2.4 * sampling, 2 * disagreement, 1.5 * best.miss, 0.05 * rate)
    samples = paced.delay * paced.stride
    return Estimate(rate / samples, uncertainty / samples, len(best.growth) * samples)


def _fit(paced: Paced, lags: int) -> _Fit:
    """Where the nearest neighbours differ by little more than noise, farther ones are taken."""
    fit = _fit_with(paced, lags, 1)
    for spread in (5, 25):
        if fit.noise < _NOISY or 4 * spread * _NEIGHBOURS > len(paced.values):
            break
        wider = _fit_with(paced, lags, spread)
        if wider.miss > 1.2 * fit.miss:
            break
        fit = replace(wider, miss=min(wider.miss, fit.miss))
    return fit


def _fit_with(paced: Paced, lags: int, spread: int) -> _Fit:
    """Of the nearest states, one in every `spread` is a neighbour."""
    times, states = paced.states(lags)
    asked = np.arange(0, len(times), paced.delay)[-_STEPS:]
    count = min(_NEIGHBOURS, 6 + 4 * states.shape[1], len(times) // 4)
    near = np.c_[asked, paced.neighbours(states, asked, count * spread)[:, spread - 1 :: spread]]
    following = paced.values[times + paced.delay]
    offsets, changes = states[near] - states[asked, None], following[near] - following[asked, None]
    slopes, misses = _local_models(offsets, changes)
    # The mean notices a few states that are ambiguous, and the geometric mean all the others.
    miss = np.sqrt(misses.mean() * np.exp(np.log(misses + 1e-12).mean()))
    noise = np.median(misses / np.linalg.norm(offsets, axis=2).mean(axis=1))
    return _Fit(_growth(slopes)[lags:], float(miss), float(noise))


def _local_models(offsets: Floats, changes: Floats) -> tuple[Floats, Floats]:
    """Each state's derivative, and the error in its next value when it is left out of the fit.

    `offsets` are state × neighbour × coordinate, from the state, which is its own first neighbour.
    `changes` are the same for their next values. Each fit takes its likeliest ridge.
    """
    radius = np.sqrt((offsets**2).sum(axis=2).mean(axis=1))[:, None, None] + 1e-12
    across_a_break = _across_a_break(changes, radius)
    offsets, changes = offsets / radius, np.where(across_a_break[..., None], 0, changes / radius)
    falloff = np.exp(-_NARROWNESS * (offsets**2).sum(axis=2, keepdims=True))
    kernel = falloff * falloff.mT * np.exp(2 * _NARROWNESS * offsets @ offsets.mT)
    kernel = kernel / (2 * _NARROWNESS) + 100  # the constant frees the intercept
    kernel += 1e6 * across_a_break[..., None] * np.eye(kernel.shape[1])
    scales, axes = np.linalg.eigh(kernel)
    projected = axes.mT @ changes
    variances = scales[..., None] + _RIDGES
    surprise = ((projected**2).sum(axis=2, keepdims=True) / variances).sum(axis=1) + 1e-300
    cost = kernel.shape[1] * np.log(surprise) + np.log(variances).sum(axis=1)
    variance = scales + _RIDGES[cost.argmin(axis=1), None]
    weights = axes @ (projected / variance[..., None])
    left_out = np.linalg.norm(weights[:, 0], axis=1) / (axes[:, 0] ** 2 / variance).sum(axis=1)
    return weights.mT @ (offsets * falloff), left_out * radius[:, 0, 0]


def _across_a_break(changes: Floats, radius: Floats) -> NDArray[np.bool_]:
    """Neighbours whose next values jump, as they do across the cut of a map such as 2x mod 1."""
    sizes = np.linalg.norm(changes, axis=2)
    slopes = sizes / radius[:, 0]
    return (sizes > 1) & (slopes > 4 * np.median(slopes.max(axis=1)))


def _growth(slopes: Floats) -> Floats:
    """In nats at each step. A state's older values only move along."""
    _, columns, size = slopes.shape
    vector, lengths = np.ones(size), np.empty(len(slopes))
    for step, slope in enumerate(slopes):
        vector = np.concatenate([slope @ vector, vector[:-columns]]) + 1e-30
        lengths[step] = np.sqrt(vector @ vector)
        vector /= lengths[step]
    return np.log(lengths)
