"""Stable digests, and the random streams that are named by them."""

import hashlib

import numpy as np


def digest(*parts: object, length: int = 32) -> str:
    """A hex digest of values whose `repr` is the same in every process."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:length]


def generator(*parts: object) -> np.random.Generator:
    """A random stream that depends on `parts` and on nothing else."""
    return np.random.Generator(np.random.PCG64(int(digest(*parts), 16)))


def was_used(rng: np.random.Generator, state_before: object) -> bool:
    """Whether anything was drawn, or a child stream spawned, since the state was read."""
    spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)
    return bool(spawned) or rng.bit_generator.state != state_before
