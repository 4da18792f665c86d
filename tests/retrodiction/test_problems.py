"""Starts, noise, the floor, and that no method is told the answer."""

import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import plain
import retrobench
from support import mean, rows_of, run, timeless

SCORERS = ["random", "zlib-decimal", "zlib-binary", "bdm", "density", "high-density", "stretch"]
SCORERS += ["stretch(epsilon=0.05)", "gp-beam", "particle-filter", "mdl", "outlier", "gp-prior"]
SCORERS += ["ensemble", "learned"]
MAPS = ["logistic", "tent", "bernoulli", "julia"]


def starts_of(family, map="logistic", **keys):
    return [row["start"] for row in run(["random"], map=map, n=1, starts=family, **keys).rows]


def test_on_control_starts_every_ranker_is_at_chance():
    train = [{"map": MAPS, "n": 4, "starts": {"use": "decimal", "count": 10}}]
    methods = [*SCORERS, "levin(tries=500)", "simplest-first(tries=500)"]
    results = run(
        methods,
        map=MAPS,
        n=4,
        starts={"use": "control", "count": 100},
        train=train,
        options={"jobs": 2},
    )
    for method in results.methods:
        for map in MAPS:
            rows = [row for row in rows_of(results, method) if row["map"] == map]
            assert {row["status"] for row in rows} == {"ok"}
            shares = [(row["rank"] - 0.5) / row["m"] for row in rows]
            assert abs(np.mean(shares) - 0.5) < 4 / np.sqrt(12 * len(shares)), (method, map)


def test_random_reals_give_the_complexity_rankers_nothing():
    methods = ["zlib-decimal", "zlib-binary", "bdm", "mdl"]
    for family, noise in [("uniform", 0), ("burn-in", 0), ("decimal", 1e-2)]:
        starts = {"use": family, "count": 100}
        results = run(
            methods[: 3 if noise else 4],
            map="logistic",
            n=7,
            starts=starts,
            observation_noise=noise,
        )
        for method in methods[:3]:
            assert abs(mean(results, method, "rank") - 64.5) < 4 * 37 / 10, (family, method)


def test_starts_that_share_y_are_one_question_with_one_random_stream():
    def draws(problem, candidates):
        raise RuntimeError(f"{problem.y} {problem.rng.random()} {sorted(vars(problem))}")

    def message(start, seed=0, map="logistic"):
        return run([draws], map=map, n=9, starts=[start], seed=seed).rows[0]["message"]

    assert message(0.37) == message(0.63) != message(0.37, seed=1)
    assert message("0.3+0.1j", map="julia") == message("-0.3-0.1j", map="julia")
    assert message(0.37).endswith(
        "['arithmetic', 'digits', 'dynamics', 'n', 'noise', 'observation_noise', 'rng', 'y']"
    )


def test_rows_depend_on_neither_workers_nor_the_other_methods_and_problems():
    def unseeded(problem, candidates):
        return np.random.random(len(candidates))

    case = {"map": ["tent", "julia"], "starts": {"use": "uniform", "count": 6}, "noise": 1e-6}
    alone = run(["random", unseeded], n=4, **case)
    crowded = run([unseeded, "bdm", "random"], n=[3, 4], options={"jobs": 3}, **case)
    assert all(row in timeless(crowded) for row in timeless(alone))
    assert all(row["random"] == (row["method"] != "bdm") for row in crowded.rows)


@pytest.mark.parametrize(
    "family", ["decimal", "fraction", "closed-form", "uniform", "burn-in", "control"]
)
def test_a_larger_count_extends_a_smaller_one(family):
    few, more = (starts_of({"use": family, "count": count}) for count in (3, 6))
    assert few == more[:3]
    assert few != starts_of({"use": family, "count": 3}, seed=1)


def test_whole_families():
    assert starts_of({"use": "decimal", "places": 1}) == [f"0.{k}" for k in range(1, 10)]
    assert starts_of({"use": "fraction", "denominator": 4}) == ["0.5", "1/3", "2/3", "0.25", "0.75"]
    assert len(starts_of({"use": "decimal", "places": 1}, "chebyshev")) == 19
    grid = run(["random"], map="julia", n=1, starts={"use": "grid", "size": 2}).rows
    assert [row["start_values"] for row in grid] == [
        [-0.5, -0.5],
        [-0.5, 0.5],
        [0.5, -0.5],
        [0.5, 0.5],
    ]


@pytest.mark.parametrize(
    ("family", "law"), [("uniform", stats.uniform), ("burn-in", stats.arcsine)]
)
def test_random_starts_follow_their_law(family, law):
    values = list(map(float, starts_of({"use": family, "count": 400})))
    assert stats.kstest(values, law.cdf).pvalue > 0.001


def test_a_box_has_the_corners_that_it_is_given():
    starts = {"use": "box", "low": "0.1-0.2j", "high": "0.2+0.3j", "count": 60}
    values = np.array(
        [row["start_values"] for row in run(["random"], map="julia", n=1, starts=starts).rows]
    )
    assert values.min(axis=0) == pytest.approx([0.1, -0.2], abs=0.04)
    assert values.max(axis=0) == pytest.approx([0.2, 0.3], abs=0.04)


def test_both_kinds_of_noise_have_their_stated_size():
    def y_of(**noise):
        examples = retrobench.examples({"map": "bernoulli", "n": 3, "starts": [0.3] * 500, **noise})
        return np.array([float(each.problem.y) for each in examples])

    assert y_of(observation_noise=1e-3).std() == pytest.approx(1e-3, rel=0.1)
    assert y_of(noise=1e-3).std() == pytest.approx(1e-3 * np.sqrt(1 + 4 + 16), rel=0.1)
    assert y_of(noise=1e-3).mean() == pytest.approx(0.4, abs=1e-3)


@pytest.mark.parametrize(
    "map", ["logistic(mu=3.7)", "logistic(mu=1.5)", "bernoulli", "coupled-logistic", "julia"]
)
def test_with_noise_the_target_is_the_candidate_nearest_the_start(map):
    starts = {"use": "decimal", "places": 1, "count": 20}
    n = 2 if map == "coupled-logistic" else 3
    case = {"map": map, "n": n, "starts": starts, "noise": 0.02, "observation_noise": 0.01}

    def reveals(problem, candidates):
        raise RuntimeError(json.dumps(candidates.values.round(9).tolist()))

    def in_order(problem, candidates):
        return np.arange(len(candidates))

    results = run([reveals, in_order], **case)
    for shown, row in zip(rows_of(results, "reveals"), rows_of(results, "in_order"), strict=True):
        values = np.array(json.loads(shown["message"].removeprefix("RuntimeError: ")))
        distances = np.linalg.norm(values - row["start_values"], axis=1)
        assert row["distance"] == pytest.approx(distances.min(), abs=1e-8)
        assert distances[int(row["rank"]) - 1] == pytest.approx(distances.min(), abs=1e-8)


def test_the_surrogate_rank_by_hand():
    def ascending(problem, candidates):
        return candidates.values[:, 0]

    (row,) = run([ascending], map="bernoulli", n=4, starts=[0.3], observation_noise=1e-4).rows
    assert row["rank"] == 5  # 0.3 lies in the fifth sixteenth
    assert 0 < row["distance"] < 5e-4 / 16


@pytest.mark.parametrize("n", [3, 9, 40])
@pytest.mark.parametrize(
    "family", [{"use": "decimal", "places": 3}, {"use": "fraction", "denominator": 40}]
)
def test_the_floor_counts_the_members_that_share_y(family, n):
    def land(x):
        for _ in range(n):
            x = plain.Tent().step(x)
        return x

    if family["use"] == "decimal":
        members = {Fraction(k, 1000) for k in range(1, 1000)}
    else:
        members = {Fraction(p, q) for q in range(2, 41) for p in range(1, q)}
    sharing = Counter(map(land, members))
    for row in run(
        ["simplest-first(tries=1)"], map="tent", n=n, starts=family | {"count": 20}
    ).rows:
        assert row["floor"] == (1 + sharing[land(Fraction(row["start"]))]) / 2


def test_the_floor_of_a_family_too_large_to_list():
    starts = {"use": "decimal", "places": 20, "count": 3}
    assert {row["floor"] for row in run(["random"], map="bernoulli", n=6, starts=starts).rows} == {
        32.5
    }
    assert {row["floor"] for row in run(["random"], map="logistic", n=6, starts=starts).rows} == {
        1.5
    }
