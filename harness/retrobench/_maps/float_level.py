"""One level of preimages in float64, with a bound on the error of each."""

import itertools
from dataclasses import dataclass

import numpy as np

from retrobench._maps.domain import State
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import FLOATS
from retrobench._numbers.types import Flags, Floats

FLOAT_ERROR = 4e-13
"""A node whose float value may be further off than this is computed again, precisely."""
_ROUNDING = 2.0**-52
_BLOCK = 8192


@dataclass(frozen=True)
class Children:
    """Arrays of parents × branches. `values` has the components in front."""

    values: State
    errors: Floats
    present: Flags
    doubtful: Flags
    """Where floats cannot vouch for the value, or for whether the child exists."""


def float_children(dynamics: Dynamics, parents: State, errors: Floats, slack: float) -> Children:
    """The preimages of parents whose errors are at most `errors` plus `slack`."""
    shape = (len(errors), dynamics.branch_count)
    found = Children(
        np.empty((len(parents), *shape), dtype=parents.dtype),
        np.empty(shape),
        np.empty(shape, dtype=bool),
        np.empty(shape, dtype=bool),
    )
    for first in range(0, len(errors), _BLOCK):
        block = slice(first, first + _BLOCK)
        part = _block(dynamics, parents[:, block], errors[block], slack)
        found.values[:, block], found.errors[block] = part.values, part.errors
        found.present[block], found.doubtful[block] = part.present, part.doubtful
    return found


def rounding(values: State) -> Floats:
    """The error of points that were rounded to floats once."""
    return _ROUNDING * np.maximum(_length(values), 1)


def _block(dynamics: Dynamics, parents: State, errors: Floats, slack: float) -> Children:
    """A child's error is how far it moves when its parent is nudged by the parent's error.

    That needs no derivative, and also shows up breaks, branch cuts and vanishing branches.
    """
    domain, d, size = dynamics.domain, dynamics.dimension, len(errors)
    axes = domain.from_coordinates(np.eye(d))
    nudges = np.concatenate([0 * axes[:, :1], axes, -axes], axis=1)
    nudged = parents[:, None] + nudges[:, :, None] * (errors + rounding(parents) + slack)
    every = dynamics.backward(nudged.reshape(len(parents), -1), FLOATS)
    every = np.moveaxis(every.reshape(len(parents), 2 * d + 1, size, -1), -1, -2).copy()
    children = every[:, 0]
    moves = _length(every[:, 1:] - children[:, None])
    moves = np.maximum(moves[:d], moves[d:])
    # A holomorphic map stretches alike in every direction.
    drift = moves.max(axis=0) if domain.is_complex else _length(moves)
    bound = drift + rounding(children)
    margin = domain.margin(children)
    certain = (bound <= FLOAT_ERROR) & (margin > bound)
    for one, other in itertools.combinations(range(dynamics.branch_count), 2):
        close = _length(children[:, one] - children[:, other]) <= bound[one] + bound[other]
        certain[one] &= ~close
        certain[other] &= ~close
    if not certain.all():
        certain |= (margin < -bound - slack) | np.isnan(every).any(axis=0).all(axis=0)
    doubtful = ~(certain & (errors <= FLOAT_ERROR))
    if dynamics.inverse:
        doubtful |= dynamics.inverse.hidden_from_floats(parents[0])
    return Children(children.swapaxes(1, 2), bound.T, (margin > 0).T, doubtful.T)


def _length(vectors: State) -> Floats:
    """Euclidean length along the first axis."""
    return abs(vectors[0]) if len(vectors) == 1 else np.linalg.norm(vectors, axis=0)
