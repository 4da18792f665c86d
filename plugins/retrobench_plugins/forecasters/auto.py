"""One forecaster for any series: the shipped ones, weighed on the end of the training part."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from retrobench import Context, FittedForecaster
from retrobench_plugins.forecasters._backtest import Backtest, nearest_symbols
from retrobench_plugins.forecasters._selection import shares
from retrobench_plugins.forecasters._series import MIN_SAMPLES, Array, Scale, training_part
from retrobench_plugins.forecasters._smooth_forecaster import REACH, SmoothForecaster
from retrobench_plugins.forecasters.analogue import Analogue
from retrobench_plugins.forecasters.baselines import Mean, Persistence
from retrobench_plugins.forecasters.ets import ExponentialSmoothing
from retrobench_plugins.forecasters.fft import Fourier
from retrobench_plugins.forecasters.kernel import KernelRidge
from retrobench_plugins.forecasters.linear import Linear
from retrobench_plugins.forecasters.parrot import Parrot
from retrobench_plugins.forecasters.polynomial import Polynomial
from retrobench_plugins.forecasters.random_features import RandomFeatures
from retrobench_plugins.forecasters.vector_field import VectorField


class Member(NamedTuple):
    build: Callable[[], FittedForecaster]
    odds: float
    """Its weight before the back-test. On a short series, a flexible model often wins by luck."""
    most_columns: float = np.inf
    """With more columns than this it is too slow to try."""


MEMBERS = {
    "persistence": Member(Persistence, 0.05),
    "mean": Member(Mean, 0.05),
    "fft": Member(Fourier, 0.02),
    "linear": Member(Linear, 0.4, most_columns=50),
    "ets": Member(ExponentialSmoothing, 1, most_columns=20),
    "parrot": Member(Parrot, 0.01),
    "analogue": Member(Analogue, 0.01, most_columns=6),
    "polynomial": Member(Polynomial, 0.02, most_columns=6),
    "vector-field": Member(VectorField, 0.02, most_columns=8),
    "kernel": Member(KernelRidge, 0.02),
    "random-features": Member(RandomFeatures, 0.02),
}
LINEAR = ("persistence", "mean", "fft", "linear", "ets")
RECENT = 100  # samples whose mean is said once every member has run away
LONG = 128  # samples held back; with fewer, trying every member takes next to no time
PERFECT = 1e-10  # a back-test with no larger error cannot be bettered
CLEAN = 1e-4  # a smaller error at the first step shows that the data have next to no noise
FAR_AHEAD = 0.5  # a lead in loss over `linear` that another linear model will not make up


class Auto:
    """Tries the shipped forecasters on the training part, and averages those that do best.

    Attributes:
        chosen: After `fit`, the name of each forecaster in use and its mean weight, largest first.
    """

    cacheable = True

    def fit(self, train: Array, context: Context) -> None:
        train = training_part(train)
        self._alphabet, self._scale = context.alphabet, Scale.of(train)
        backtest = Backtest(train, context.alphabet)
        self._members: dict[str, FittedForecaster] = {}
        for name in self._worth_trying(backtest, train.shape[1]):
            if train.shape[1] <= MEMBERS[name].most_columns:
                self._members[name] = _rehearsed(name, train, backtest.cut, context)
                backtest.add(name, self._members[name])
        self._weights = _weights(backtest, symbols=bool(context.alphabet))
        self._members = {name: self._members[name] for name in self._weights}
        for member in self._members.values():
            if isinstance(member, SmoothForecaster):
                member.refit()
            else:
                member.fit(train, context)
        means = {name: float(weights.mean()) for name, weights in self._weights.items()}
        self.chosen = dict(sorted(means.items(), key=lambda item: -item[1]))

    def predict(self, history: Array, steps: int) -> Array:
        """The weighted mean of the members. One that runs away is left out from that step on."""
        total, weight = np.zeros((2, steps, history.shape[1]))
        with np.errstate(all="ignore"):
            for name, member in self._members.items():
                forecast = np.asarray(member.predict(history, steps))
                reach = np.inf if name in LINEAR else REACH  # only a linear model can extrapolate
                sound = np.logical_and.accumulate(abs(self._scale.apply(forecast)) < reach)
                total += self._weights[name] * np.where(sound, forecast, 0)
                weight += self._weights[name] * sound
            mean = np.where(weight > 0, total / weight, history[-RECENT:].mean(axis=0))
        return nearest_symbols(mean, self._alphabet) if self._alphabet else mean

    def _worth_trying(self, backtest: Backtest, columns: int) -> Iterator[str]:
        """The members in turn, leaving out those that the results so far show cannot win."""
        yield from ("persistence", "mean", "fft", "linear")
        if backtest.cut >= MIN_SAMPLES:
            yield "parrot"
            if min(errors.max() for errors in backtest.errors.values()) <= PERFECT:
                return
            for name in ["vector-field"] * (columns > 1) + ["polynomial"]:
                yield name
                member = self._members.get(name)
                exact = isinstance(member, Polynomial | VectorField) and member.exact
                if (
                    exact
                    and backtest.held_back >= LONG
                    and backtest.errors[name][:, 0].max() < CLEAN
                ):
                    return
            yield "kernel"
            if min(np.median(errors[:, 0]) for errors in backtest.errors.values()) < CLEAN:
                yield "random-features"
            else:
                yield "analogue"
        losses = backtest.losses()
        best = np.min(list(losses.values()), axis=0)
        if (losses.get("linear", best) - best).min() < FAR_AHEAD:
            yield "ets"


def _rehearsed(name: str, train: Array, cut: int, context: Context) -> FittedForecaster:
    """A member that is fitted to the samples before `cut`."""
    member = MEMBERS[name].build()
    if isinstance(member, SmoothForecaster):  # its search is too dear to be made twice
        member.search(train, context)
        member.refit(cut)
    else:
        member.fit(train[:cut], context)
    return member


def _weights(backtest: Backtest, symbols: bool) -> dict[str, Array]:
    """For each member with any weight, its weight in each column.

    The longer the back-test, the more its losses count against the odds given beforehand.
    """
    losses = backtest.losses()
    trust = np.sqrt(backtest.held_back)
    evidence = np.array(
        [np.log(MEMBERS[name].odds) - trust * each for name, each in losses.items()]
    )
    # An average of symbols means nothing, and one of chaotic orbits fails with the first of them.
    rivals = np.array([symbols or name not in LINEAR for name in losses])[:, None]
    leader = np.where(rivals, evidence, -np.inf).argmax(axis=0)
    evidence[rivals & (np.arange(len(losses))[:, None] != leader)] = -np.inf
    weights = shares(evidence)
    return {name: each for name, each in zip(losses, weights, strict=True) if each.any()}
