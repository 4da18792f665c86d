"""A method is marked random if, and only if, other random numbers change its answers."""

import random

import numpy as np

from support import run

STARTS = [0.11, 0.23, 0.37, 0.41, 0.53, 0.67]


def random_cells(results):
    assert not results.failures
    marked = {method: set() for method in results.methods}
    for row in results.rows:
        if row["random"]:
            marked[row["method"]].add(row.get("n", "series"))
    return marked


class Sources:
    def __init__(self, kind: str):
        self.kind = kind

    def score(self, problem, candidates):
        values = candidates.values[:, 0]
        match self.kind:
            case "unseeded":
                return np.random.default_rng().random(len(values))
            case "unseeded when deep" if problem.n == 4:
                return np.random.default_rng().random(len(values))
            case "given":
                return problem.rng.random(len(values))
            case "global":
                return np.random.random(len(values))
            case "one problem" if "0.53" in candidates.decimal():
                return problem.rng.random(len(values))
            case "draws in vain":
                problem.rng.random(), random.random(), np.random.random()
        return values


def test_rankers_are_judged_by_their_answers_and_not_by_their_generators():
    expected = {
        "unseeded": {3, 4},
        "unseeded when deep": {4},
        "given": {3, 4},
        "global": {3, 4},
        "one problem": {3, 4},
        "draws in vain": set(),
        "fixed": set(),
    }
    methods = [{"use": Sources, "kind": kind, "label": kind} for kind in expected]
    assert random_cells(run(methods, map="logistic", n=[3, 4], starts=STARTS)) == expected


class Learner:
    def __init__(self, lucky: bool):
        self.lucky = lucky

    def fit(self, examples):
        self.unused = examples[0].problem.rng.random()
        self.centre = np.random.default_rng().random() if self.lucky else 0.5

    def score(self, problem, candidates):
        return abs(candidates.values[:, 0] - self.centre)


def test_a_ranker_whose_fit_is_random_is_random():
    methods = [{"use": Learner, "lucky": each, "label": str(each)} for each in (True, False)]
    train = {"map": "tent", "n": 2, "starts": [0.3]}
    results = run(methods, train=train, map="logistic", n=3, starts=STARTS)
    assert random_cells(results) == {"True": {3}, "False": set()}
    assert results.header.methods[0].fit == "random"


def test_a_regressor_that_takes_a_seed_and_ignores_it_is_fixed():
    forest = {"estimator": "ExtraTreesRegressor", "params": {"n_estimators": 2}}
    methods = [
        {"use": "sklearn", "estimator": "SVR", "lags": 2, "label": "svr"},
        {"use": "sklearn", "lags": 2, "label": "trees"} | forest,
    ]
    results = run(methods, series="henon(length=200)", origins=3, steps=3)
    assert random_cells(results) == {"svr": set(), "trees": {"series"}}
