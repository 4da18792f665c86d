"""A stack of bidirectional LSTM layers under dense ones, as pure JAX functions."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from retrobench_plugins.forecasters._series import Array

Layer = tuple[Any, Any]  # a matrix and a bias
Weights = tuple[list[Layer], list[Layer]]  # the recurrent layers, and the dense ones


@dataclass(frozen=True)
class Architecture:
    columns: int
    lags: int
    units: tuple[int, ...]
    dense: tuple[int, ...]
    outputs: int
    activation: str
    dropout: tuple[float, ...]

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        """Glorot's uniform matrices; biases are 0, but 1 at the forget gates."""

        def matrix(*shape: int) -> Array:
            return rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape[-2:]))

        recurrent, width = [], self.columns
        for units in self.units:
            # The leading axis is the direction. With one lag no state is ever fed back.
            rows = width + units if self.lags > 1 else width
            bias = np.tile(np.repeat([0.0, 1.0, 0.0, 0.0], units), (2, 1))
            recurrent.append((matrix(2, rows, 4 * units), bias))
            width = 2 * units
        sizes = pairwise([width, *self.dense, self.outputs])
        return recurrent, [(matrix(rows, size), np.zeros(size)) for rows, size in sizes]

    def apply(self, weights: Weights, vector: jax.Array, key: jax.Array | None = None) -> jax.Array:
        """The outputs for one delay vector. A key turns dropout on."""
        recurrent, (*hidden, last) = weights
        sequence = vector.reshape(self.lags, self.columns)
        for matrices, biases in recurrent:
            forward = self._sweep(matrices[0], biases[0], sequence)
            backward = self._sweep(matrices[1], biases[1], sequence[::-1])
            sequence = jnp.hstack([forward, backward[::-1]])
        values = jnp.concatenate([forward[-1], backward[-1]])
        for index, (matrix, bias) in enumerate(hidden):
            values = self._activate(values @ matrix + bias)
            if key is not None and self.dropout:
                keep = 1 - self.dropout[index]
                kept = jax.random.bernoulli(jax.random.fold_in(key, index), keep, values.shape)
                values = values * kept / keep
        return values @ last[0] + last[1]

    def _activate(self, values: jax.Array) -> jax.Array:
        return jnp.tanh(values) if self.activation == "tanh" else jax.nn.relu(values)

    def _sweep(self, matrix: jax.Array, bias: jax.Array, sequence: jax.Array) -> jax.Array:
        """The output of one LSTM after each element of the sequence."""

        def step(state: Layer, element: jax.Array) -> tuple[Layer, jax.Array]:
            output, cell = state
            inputs = jnp.concatenate([element, output])[: len(matrix)]
            admit, forget, candidate, emit = jnp.split(inputs @ matrix + bias, 4)
            cell = jax.nn.sigmoid(forget) * cell + jax.nn.sigmoid(admit) * self._activate(candidate)
            output = jax.nn.sigmoid(emit) * self._activate(cell)
            return (output, cell), output

        rest = jnp.zeros(len(bias) // 4)
        return jax.lax.scan(step, (rest, rest), sequence)[1]
