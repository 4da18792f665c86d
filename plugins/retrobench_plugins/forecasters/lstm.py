"""A bidirectional LSTM, as a regressor or as a classifier."""

from collections.abc import Callable
from typing import Annotated, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from pydantic import Field, PositiveFloat

from retrobench import Context, InputError
from retrobench_plugins.forecasters._closed_loop import Autoregression, Model
from retrobench_plugins.forecasters._delay_forecaster import DelayForecaster
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._lstm_network import Architecture
from retrobench_plugins.forecasters._optimizers import adam, levenberg_marquardt
from retrobench_plugins.forecasters._series import Array, Count, spread_out
from retrobench_plugins.forecasters.local_linear import choose_embedding

ADAM_ITERATIONS = 10_000
LM_ITERATIONS = 300
LM_RESIDUALS = 1500
LM_WEIGHTS = 1000  # above this, its steps are too dear to be the default


class Lstm(DelayForecaster):
    """Bidirectional LSTM layers under dense ones, predicting the next value or symbol.

    Args:
        units: Each bidirectional layer's units in one direction.
        dense: The sizes of the hidden dense layers.
        output: Whether it predicts values, or symbols. A classifier skips other series.
        activation: The activation of every layer but the last.
        dropout: One rate for each dense layer.
        optimizer: By default Levenberg-Marquardt, or Adam for a classifier, with dropout, or above
            1,000 weights.
        iterations: By default 300 Levenberg-Marquardt steps, or 10,000 Adam batches.
        learning_rate: Adam's first rate, which falls to 0.
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
    """

    cacheable = True

    def __init__(
        self,
        units: Annotated[tuple[Count, ...], Field(min_length=1)] = (4, 2),
        dense: tuple[Count, ...] = (8, 4),
        output: Literal["regressor", "classifier"] = "regressor",
        activation: Literal["tanh", "relu"] = "tanh",
        dropout: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = (),
        optimizer: Literal["levenberg-marquardt", "adam"] | None = None,
        iterations: Count | None = None,
        learning_rate: PositiveFloat = 0.01,
        lags: Count | None = None,
        delay: Count | None = None,
    ) -> None:
        super().__init__(lags, delay)
        if dropout and len(dropout) != len(dense):
            raise InputError(
                f"dropout needs one rate for each of the {len(dense)} dense layers,"
                f" but has {len(dropout)}"
            )
        self.classifier = output == "classifier"
        needs_adam = self.classifier or any(dropout)
        if needs_adam and optimizer == "levenberg-marquardt":
            raise InputError("levenberg-marquardt trains only a regressor without dropout")
        self.optimizer = "adam" if needs_adam else optimizer
        self.units = tuple(units)
        self.dense = tuple(dense)
        self.activation = activation
        self.dropout = tuple(dropout)
        self.iterations = iterations
        self.learning_rate = learning_rate

    def applies(self, context: Context) -> bool:
        return not self.classifier or context.alphabet is not None

    def fit(self, train: Array, context: Context) -> None:
        if not self.applies(context):
            raise ValueError("a classifier needs a series of symbols")
        with jax.enable_x64():
            super().fit(train, context)

    def predict(self, history: Array, steps: int) -> Array:
        with jax.enable_x64():
            return super().predict(history, steps)

    def _learn(self, series: Array, candidates: list[Embedding], context: Context) -> Model:
        embedding = choose_embedding(series, candidates)
        vectors, targets = embedding.examples(series)
        if not self.classifier:
            network = self._trained(vectors, targets, 1, _squared_error, context.rng)
            return Autoregression(embedding, lambda batch: network(batch)[..., 0])
        symbols = self.scale.apply(np.array(context.alphabet)[:, None])  # symbol × column
        labels = np.column_stack(
            [np.searchsorted(known, seen) for known, seen in zip(symbols.T, targets.T, strict=True)]
        )
        logits = self._trained(vectors, labels, len(symbols), _cross_entropy, context.rng)
        return Autoregression(
            embedding, lambda batch: np.take_along_axis(symbols, logits(batch).argmax(-1), 0)
        )

    def _trained(
        self,
        vectors: Array,
        targets: Array,
        width: int,
        loss: Callable[[jax.Array, jax.Array], jax.Array],
        rng: np.random.Generator,
    ) -> Callable[[Array], Array]:
        """A function from a batch of delay vectors to batch × column × `width` outputs."""
        columns = targets.shape[1]
        lags = vectors.shape[1] // columns
        architecture = Architecture(
            columns, lags, self.units, self.dense, columns * width, self.activation, self.dropout
        )
        flat, unflatten = ravel_pytree(architecture.initial_weights(rng))

        def network(point: jax.Array, vector: jax.Array, key: jax.Array | None = None) -> jax.Array:
            return architecture.apply(unflatten(point), vector, key).reshape(columns, width)

        if self.optimizer == "adam" or (not self.optimizer and len(flat) > LM_WEIGHTS):
            weights = adam(
                lambda point, vector, target, key: loss(network(point, vector, key), target),
                np.asarray(flat),
                vectors,
                targets,
                self.iterations or ADAM_ITERATIONS,
                self.learning_rate,
                rng,
            )
        else:
            iterations = self.iterations or LM_ITERATIONS
            weights = _least_squares(network, np.asarray(flat), vectors, targets, iterations)
        compiled = jax.jit(jax.vmap(lambda vector: network(jnp.asarray(weights), vector)))
        return lambda batch: np.asarray(compiled(batch))


def _least_squares(
    network: Callable[[jax.Array, jax.Array], jax.Array],
    start: Array,
    vectors: Array,
    targets: Array,
    iterations: int,
) -> Array:
    """Trains on a sample, and keeps the weights that are best on the last quarter.

    Levenberg-Marquardt is strong enough to fit the noise, if left to run.
    """
    cut = len(vectors) - len(vectors) // 4
    rows = spread_out(cut, max(1, LM_RESIDUALS // targets.shape[1]))
    path = levenberg_marquardt(network, start, vectors[rows], targets[rows, :, None], iterations)
    held_back = jnp.asarray(vectors[cut:])
    outputs = jax.jit(lambda point: jax.vmap(network, (None, 0))(point, held_back)[..., 0])
    return min([start, *path], key=lambda p: np.sum((np.asarray(outputs(p)) - targets[cut:]) ** 2))


def _squared_error(outputs: jax.Array, target: jax.Array) -> jax.Array:
    return ((outputs[:, 0] - target) ** 2).mean()


def _cross_entropy(logits: jax.Array, labels: jax.Array) -> jax.Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], axis=1).mean()
