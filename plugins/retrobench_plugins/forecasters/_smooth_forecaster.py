"""The base of the forecasters that fit one smooth function, with its settings found by search."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import product
from typing import ClassVar

from retrobench import Context
from retrobench_plugins.forecasters._climb import Ladders, Setting, climb
from retrobench_plugins.forecasters._closed_loop import Autoregression, forecast
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._metric import Metric
from retrobench_plugins.forecasters._selection import Holdout
from retrobench_plugins.forecasters._series import (
    MIN_SAMPLES,
    Array,
    Count,
    Scale,
    scattered,
    training_part,
)

Function = Callable[[Array], Array]

SPANS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
MAX_LAGS = 48  # a longer span skips samples
MAX_COORDINATES = 512  # lags × columns
SCREENING_EXAMPLES = 500
SEARCH_EXAMPLES = 2500
ORIGINS, STEPS, POWER = 48, 192, 0.15
REACH = 4  # a scaled forecast beyond this is far from all that the function was fitted to


class SmoothForecaster(ABC):
    """Learns the increment from each sample to the next, as a function of the delay vector.

    It screens a coarse grid of settings on a few examples, and climbs from the best of them on
    all examples. Every setting is judged in closed loop, on the last quarter of the training part.
    """

    LADDERS: ClassVar[Ladders]
    SCREENED: ClassVar[tuple[tuple[float, float], ...]]
    """The pairs of width and ridge on the coarse grid."""
    TRIALS: ClassVar[int]
    """The most settings that the climb tries."""

    def __init__(self, lags: Count | None = None, delay: Count | None = None) -> None:
        self.lags = lags
        self.delay = delay

    def fit(self, train: Array, context: Context) -> None:
        self.search(train, context)
        self.refit()

    def search(self, train: Array, context: Context) -> None:
        """Chooses the setting, which is the slow part of a fit."""
        span = Embedding(self.lags or 1, self.delay or 1).span
        train = training_part(train, needed=max(MIN_SAMPLES, 4 * span))
        self.scale = Scale.of(train)
        self._series = self.scale.apply(train)
        holdout = Holdout(self._series, ORIGINS, STEPS, POWER)

        def loss(setting: Setting, most: int = SEARCH_EXAMPLES) -> float:
            return holdout.losses(self._model(holdout.fitting, setting, most)).mean()

        embeddings = self._embeddings(*train.shape)
        grid = [Setting(each, *pair) for each, pair in product(embeddings[::2], self.SCREENED)]
        best, *others = sorted(grid, key=lambda setting: loss(setting, SCREENING_EXAMPLES))
        # More examples often favour another span than the screening did.
        starts = [best, *[other for other in others if other.embedding != best.embedding][:1]]
        self.setting = climb(starts, {**self.LADDERS, "embedding": embeddings}, loss, self.TRIALS)

    def refit(self, count: int | None = None) -> None:
        """Fits the setting that `search` chose to the first `count` samples, or to all."""
        self.model = self._model(self._series[:count], self.setting, len(self._series))

    def predict(self, history: Array, steps: int) -> Array:
        return forecast(self.model, self.scale, history, steps, REACH)

    @abstractmethod
    def _regression(self, points: Array, targets: Array, setting: Setting) -> Function:
        """The function fitted to these examples. The points are in units of the width."""

    def _embeddings(self, length: int, columns: int) -> list[Embedding]:
        """Those that agree with what the user fixed, from the shortest span to the longest."""
        found = set()
        for span in SPANS:
            lags = self.lags or min(span, MAX_LAGS, max(1, MAX_COORDINATES // columns))
            delay = self.delay or -(-span // lags)
            lags = self.lags or -(-min(span, lags * delay) // delay)
            found.add(Embedding(lags, delay if lags > 1 else 1))
        shortest, *others = sorted(found, key=lambda each: (each.span, each.lags))
        return [shortest, *(other for other in others if other.span <= length // 8)]

    def _model(self, series: Array, setting: Setting, most: int) -> Autoregression:
        """The model fitted to at most `most` examples, spread over the series."""
        vectors, successors = setting.embedding.examples(series)
        rows, newest = scattered(len(vectors), most), slice(-series.shape[1], None)
        vectors, increments = vectors[rows], successors[rows] - vectors[rows, newest]
        metric = Metric.of(vectors, setting)
        increment = self._regression(metric(vectors), increments, setting)
        return Autoregression(
            setting.embedding, lambda batch: batch[:, newest] + increment(metric(batch))
        )
