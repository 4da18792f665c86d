"""Two ways to train a small network whose weights are one flat vector."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
import numpy as np
from scipy.linalg import cho_factor, cho_solve

from retrobench_plugins.forecasters._series import Array

BATCH = 64
MAX_DAMPING = 1e10
PROBE = 0.1  # the fraction of a step over which its curvature is measured


def levenberg_marquardt(
    network: Callable[[jax.Array, jax.Array], jax.Array],
    weights: Array,
    inputs: Array,
    targets: Array,
    iterations: int,
) -> Iterator[Array]:
    """The weights after each damped Gauss-Newton step on the error of `network(weights, input)`.

    Each step is bent to follow the valley that it is in (geodesic acceleration).
    """
    outputs = jax.jit(jax.vmap(network, (None, 0)))
    derivatives = jax.jit(jax.vmap(jax.jacrev(network), (None, 0)))

    def residuals_at(point: Array) -> Array:
        return (targets - np.asarray(outputs(point, inputs))).ravel()

    damping, residuals = 1.0, residuals_at(weights)
    for _ in range(iterations):
        jacobian = np.asarray(derivatives(weights, inputs)).reshape(len(residuals), -1)
        gram = jacobian @ jacobian.T if len(weights) > len(residuals) else jacobian.T @ jacobian
        while damping < MAX_DAMPING:
            try:
                solve = _damped_solver(jacobian, gram, damping)
            except np.linalg.LinAlgError:
                damping *= 4
                continue
            velocity = solve(residuals)
            ahead = residuals_at(weights + PROBE * velocity)
            curvature = (ahead - residuals + PROBE * (jacobian @ velocity)) / PROBE**2
            trial = weights + velocity + solve(curvature)
            trial_residuals = residuals_at(trial)
            if trial_residuals @ trial_residuals < residuals @ residuals:
                weights, residuals, damping = trial, trial_residuals, damping / 3
                yield weights
                break
            damping *= 2
        else:
            return  # no step helps any more


def _damped_solver(jacobian: Array, gram: Array, damping: float) -> Callable[[Array], Array]:
    """Takes residuals to a step, given whichever of JᵀJ and JJᵀ is smaller."""
    factor = cho_factor(gram + damping * np.eye(len(gram)), check_finite=False)
    if len(gram) < jacobian.shape[1]:
        return lambda residuals: cho_solve(factor, residuals, check_finite=False) @ jacobian
    return lambda residuals: cho_solve(factor, residuals @ jacobian, check_finite=False)


def adam(
    loss: Callable[[jax.Array, jax.Array, jax.Array, jax.Array], jax.Array],
    weights: Array,
    inputs: Array,
    targets: Array,
    iterations: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> Array:
    """Minimises the mean `loss(weights, input, target, key)` on random minibatches.

    The learning rate falls to zero along a cosine.
    """
    State = tuple[jax.Array, jax.Array, jax.Array]
    root_key = jax.random.key(rng.integers(2**31))
    all_inputs, all_targets = jnp.asarray(inputs), jnp.asarray(targets)

    def batch_loss(point: jax.Array, key: jax.Array) -> jax.Array:
        keys = jax.random.split(key, BATCH + 1)
        rows = jax.random.randint(keys[0], (BATCH,), 0, len(inputs))
        return jax.vmap(loss, (None, 0, 0, 0))(
            point, all_inputs[rows], all_targets[rows], keys[1:]
        ).mean()

    def update(step: jax.Array, state: State) -> State:
        point, mean, square = state
        gradient = jax.grad(batch_loss)(point, jax.random.fold_in(root_key, step))
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient**2
        rate = learning_rate * (1 + jnp.cos(jnp.pi * (step - 1) / iterations)) / 2
        size = jnp.sqrt(square / (1 - 0.999**step)) + 1e-8
        return point - rate * mean / (1 - 0.9**step) / size, mean, square

    start = jnp.asarray(weights), jnp.zeros(len(weights)), jnp.zeros(len(weights))
    return np.asarray(jax.lax.fori_loop(1, iterations + 1, update, start)[0])
