"""Trees grown together against trees grown alone, and finding points among their leaves."""

import numpy as np
import pytest
from gmpy2 import mpq

import retrobench
from retrobench import Candidates, Dynamics
from retrobench._maps import tree as trees
from retrobench._maps.forest import Observation
from retrobench._maps.locate import grow_and_locate
from retrobench._maps.observation import Experiment
from support import example

LINE = ["0.37", "0", "0.5", "0.25", "1/3", "random(7)", "0.499999", "0.75", "sqrt(2)-1"]


def every_view(candidates):
    arrays = ("values", "log_stretch", "branches", "orbits")
    return [
        *(getattr(candidates, name).tolist() for name in arrays),
        candidates.bits().tolist(),
        candidates.decimal(),
        candidates.exact(),
    ]


@pytest.mark.parametrize("n", [0, 1, 5, 9])
@pytest.mark.parametrize(
    ("name", "parameters", "starts"),
    [
        ("logistic", {}, LINE),
        ("logistic", {"mu": 3.7}, LINE),
        ("logistic", {"mu": 2}, LINE),
        ("tent", {}, LINE),
        ("beta", {}, LINE),
        ("julia", {"c": -1.3}, ["0.3", "0.1+0.2j", "1+1j", "0"]),
        ("coupled-logistic", {}, [[0.3, 0.4], [0.5, 0.5], [0.2, 0.2]]),
    ],
)
def test_a_tree_is_the_same_in_a_forest_as_alone(name, parameters, starts, n, monkeypatch):
    monkeypatch.setattr(trees, "_FOREST", 2**11)
    dynamics = Dynamics(retrobench.plugin("map", name, **parameters))
    n = min(n, 5) if dynamics.branch_count > 2 else n
    points = [dynamics.domain.point(start) for start in starts]
    ys = Experiment(dynamics, n, 30).observe(points, starts)
    located = list(grow_and_locate(dynamics, n, 30, ys, [[point] for point in points]))
    assert len({each.tree.forest for each in located}) < len(points)
    for each, y, point in zip(located, ys, points, strict=True):
        assert every_view(each.candidates) == every_view(Candidates(trees.Tree(dynamics, y, n, 30)))
        rounded = dynamics.domain.rounded([point])[0]
        assert each.candidates.values[each.indices[0]] == pytest.approx(rounded, abs=1e-12)
        assert each.locator.matches(each.distances[0])


def test_a_y_without_preimages_leaves_its_neighbours_in_the_forest_alone():
    dynamics = Dynamics(retrobench.plugin("map", "logistic", mu=3))
    ys = [Observation((mpq(y),), 128) for y in ("2", "0.9", "0.48", "-1", "0.63", "0.8")]
    starts = [[dynamics.domain.point("0.75")]] * len(ys)
    located = list(grow_and_locate(dynamics, 1, 30, ys, starts))
    texts = [each.candidates.decimal() for each in located]
    assert texts == [[], [], ["0.2", "0.8"], [], ["0.3", "0.7"], []]
    assert [each.indices for each in located] == [[], [], [1], [], [1], []]
    assert float(located[4].distances[0]) == pytest.approx(0.05)


@pytest.mark.parametrize(("map", "start"), [("logistic", 0.3), ("julia", "0.1+0.2j")])
def test_the_nearest_candidate_is_the_one_that_a_scan_finds(map, start):
    candidates = example(map, 6, start).candidates
    points = np.random.default_rng(0).uniform(-2, 2, (300, candidates.values.shape[1]))
    gaps = np.linalg.norm(points[:, None] - candidates.values, axis=2)
    distances, indices = candidates.nearest(points)
    assert indices.tolist() == gaps.argmin(axis=1).tolist()
    assert distances == pytest.approx(gaps.min(axis=1))


def test_a_start_lands_on_y_to_the_stated_places_and_only_from_inside_the_domain():
    lands_on = Dynamics(retrobench.plugin("map", "logistic")).lands_on
    starts = ["0.3", "0.7", "0.3+1e-20", "0.31"]
    assert lands_on(starts, 2, [mpq("0.5376")]).tolist() == [True, True, False, False]
    assert lands_on(starts, 2, [mpq("0.5376")], places=15).tolist() == [True, True, True, False]
    assert lands_on(starts, 2, [mpq("0.5376")], within=0.05).all()
    assert lands_on(["2"], 1, [mpq(-8)]).tolist() == [False]
    assert lands_on([], 1, [mpq(0)]).tolist() == []
