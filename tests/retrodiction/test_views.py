"""A view that is too long to keep does all that the array or list does."""

import copy
import pickle
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from retrobench._maps import blocks, candidates as views
from support import example

ARRAY_USES = """
(v == 1).sum(axis=1); 1 - v; v * v; v @ np.ones(v.shape[-1]); np.eye(len(v)) @ v; -v; abs(v)
v > v[0]; v[0] <= v; v // 2; v**2; divmod(v, 2)[0]; np.sqrt(v); np.add.reduce(v, axis=1)
np.add(v, 1, where=v > 0, out=np.zeros(v.shape)); np.diff(v, axis=1); np.where(v, 1, 2)
np.concatenate([v, v]); np.unique(v, axis=0); np.mean(v); np.einsum("ij...->i", v); np.array(v, float)
v.sum(axis=0); v.T; v.astype(int); v.tolist(); v.reshape(len(v), -1); v.copy(); v.tobytes()
v.shape; v.ndim; v.size; v.dtype; v.nbytes; len(v); list(v); list(reversed(v)); 1 in v; v.flags.writeable
v[3]; v[-1]; v[np.int64(4)]; v[3, 2]; v[3, 1:]; v[3, [0, 2]]; v[3, None]; v[5:200:7]; v[::-1]; v[9:3]
v[:, 0]; v[:, -2:]; v[:, [1, 0]]; v[:, None]; v[..., 0]; v[None]; v[()]; v[...]; v[True]
v[[5, -1, 5]]; v[[]]; v[[1, 2], [3, 4]]; v[[1, 2], 3]; v[[1, 2], :2]; v[np.arange(len(v)) % 3 == 0]
v[np.array([[1, 2], [3, 4]])]; v[np.ix_([1, 2], [3, 4])]; v[v > 0]; v[np.array([3, 4], np.uint8)]
[v[i] for i in range(len(v))]; v[len(v)]; v[[len(v)]]; v[np.array([True])]; v[1.5]; v[[1.5]]; bool(v)
v.__setitem__(0, 1); v[0].__setitem__(0, 1); v.sort(); v.__iadd__(1); v.nothing; hash(v)
copy.copy(v); copy.deepcopy(v); pickle.loads(pickle.dumps(v)); np.array(v).__setitem__(0, 1)
pd.DataFrame(v).shape; np.asarray(v).flags.writeable
"""
LIST_USES = """
v + v; v + [1]; [1] + v; v * 2; 2 * v; v == list(v); list(v) == v; v != v[1:]; v < v[1:]; len(v)
v[3]; v[-1]; v[np.int64(4)]; v[5:200:7]; v[::-1]; v[9:3]; v[len(v)]; v[1.5]; v.index(v[7]); v.count(v[7])
v[7] in v; list(reversed(v)); sorted(v, key=str); v.copy(); copy.copy(v); copy.deepcopy(v); repr(v)
(v.sort(key=str), list(v)); (v.reverse(), v[0]); (v.pop(), len(v)); (v.append(1), v[-1]); v.__iadd__([1])[:]
pickle.loads(pickle.dumps(v)); np.array(v); pd.Series(v).tolist(); random.Random(0).sample(v, 3)
[v[i] for i in range(len(v))]; hash(v)
"""


def outcome(use, view):
    try:
        value = eval(use, {"v": view, "np": np, "pd": pd, "copy": copy, "pickle": pickle, "random": random})  # fmt: skip
    except (IndexError, ValueError, TypeError, AttributeError) as error:
        return type(error)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist()
    return type(value), repr(value)


@pytest.mark.parametrize(
    ("read", "uses"),
    [
        (lambda candidates: candidates.branches, ARRAY_USES),
        (lambda candidates: candidates.orbits, ARRAY_USES),
        (lambda candidates: candidates.bits(), ARRAY_USES),
        (lambda candidates: candidates.decimal(), LIST_USES),
        (lambda candidates: candidates.exact(), LIST_USES),
    ],
    ids=["branches", "orbits", "bits", "decimal", "exact"],
)
def test_a_long_view_does_what_a_short_one_does(read, uses, monkeypatch):
    uses = [use for line in uses.strip().splitlines() for use in line.split("; ")]
    short = example("logistic", 7, 0.3).candidates
    expected = {use: outcome(use, read(short)) for use in uses}
    monkeypatch.setattr(views, "KEPT", 10)
    monkeypatch.setattr(blocks, "BLOCK", 50)
    long = example("logistic", 7, 0.3).candidates
    assert not isinstance(read(long), list | np.ndarray)
    assert [use for use in uses if outcome(use, read(long)) != expected[use]] == []


def test_past_the_size_that_is_kept_operators_work_and_a_column_costs_only_itself():
    candidates = example("bernoulli", 19, 0.3).candidates
    ones = (candidates.branches == 1).sum(axis=1)
    assert np.array_equal(ones, np.bitwise_count(np.arange(2**19)))
    tracemalloc.start()
    column = candidates.orbits[:, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(column, candidates.values)
    assert peak < candidates.orbits.nbytes / 3
