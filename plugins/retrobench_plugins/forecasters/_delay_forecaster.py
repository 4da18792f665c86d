"""The base of the forecasters that work on a delay embedding."""

from abc import ABC, abstractmethod

from retrobench import Context
from retrobench_plugins.forecasters._closed_loop import Model, forecast
from retrobench_plugins.forecasters._embedding import Embedding, embeddings
from retrobench_plugins.forecasters._series import MIN_SAMPLES, Array, Count, Scale, training_part


class DelayForecaster(ABC):
    """Scales the series and proposes embeddings; a subclass supplies the model."""

    def __init__(self, lags: Count | None = None, delay: Count | None = None) -> None:
        self.lags = lags
        self.delay = delay

    def fit(self, train: Array, context: Context) -> None:
        span = Embedding(self.lags or 1, self.delay or 1).span
        train = training_part(train, needed=max(MIN_SAMPLES, 4 * span))
        self.scale = Scale.of(train)
        series = self.scale.apply(train)
        self.model = self._learn(series, embeddings(series, self.lags, self.delay), context)

    def predict(self, history: Array, steps: int) -> Array:
        return forecast(self.model, self.scale, history, steps)

    @abstractmethod
    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        """Fits the scaled series, on one of the candidate embeddings."""
