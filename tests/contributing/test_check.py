import re

import numpy as np
import pytest

import retrobench
from retrobench.testing import assert_conforms

SHIPPED = [
    (record["table"], record["name"])
    for record in retrobench.catalogue().records()
    # These two need libraries that the usual tests lack, and are checked in tests of their own.
    if record["table"] != "suites" and record["name"] not in ("chronos", "dysts")
]
Logistic = type(retrobench.plugin("map", "logistic"))


@pytest.mark.parametrize(("kind", "name"), SHIPPED)
def test_every_shipped_plugin_conforms(kind, name, write):
    needed = {"file": {"path": write("x.csv", "1\n3\n2\n")}, "lstm": {"iterations": 5}}
    assert_conforms({"use": name} | needed.get(name, {}), kind=kind)


def short(problem, candidates):
    return candidates.values[1:, 0]


def nan_at_zero(problem, candidates):
    with np.errstate(invalid="ignore"):
        return candidates.values[:, 0] / candidates.values[:, 0]


def unseeded(problem, candidates):
    return np.random.random(len(candidates))


def sorts(problem, candidates):
    candidates.values.sort()


def peeks(problem, candidates):
    import inspect

    callers = (frame.frame.f_locals.get("self") for frame in inspect.stack(0))
    session = next(caller for caller in callers if hasattr(caller, "indices"))
    return [index not in session.indices for index in range(len(candidates))]


class Mean:
    def predict(self, history, steps):
        return np.tile(history.mean(axis=0), (steps, 1))


class OneColumn:
    def predict(self, history, steps):
        return np.zeros((steps, 1))


class Unsure:
    def predict(self, history, steps):
        return history[-steps:] * np.nan


class Centres(Mean):
    def fit(self, train, context):
        train -= train.mean()


class Jittery(Mean):
    def predict(self, history, steps):
        return super().predict(history, steps) + np.random.default_rng().normal()


class UsesNumpy(Logistic):
    def branches(self, y, xp):
        return [0.5 - np.sqrt(0.25 - y / 4), 0.5 + np.sqrt(0.25 - y / 4)]


class InPlace(Logistic):
    def step(self, x, xp):
        x *= 4 * (1 - x)
        return x


class OneBranch(Logistic):
    def branches(self, y, xp):
        return super().branches(y, xp)[:1]


class FalseBranch(Logistic):
    def branches(self, y, xp):
        return [*super().branches(y, xp), y / 2]


class WrongSlope(Logistic):
    def derivative(self, x, xp):
        return 4 * (1 - x)


class WrongLeap(Logistic):
    def leap(self, x, n, xp):
        return super().leap(x, n + 1, xp)


class Outside:
    def members(self, domain):
        return [[7] * 3]


class Repeats:
    def members(self, domain):
        return ["0.5", "1/2"]


class Restless:
    def generate(self, rng):
        return np.random.random(9)


@pytest.mark.parametrize(
    ("plugin", "check"),
    [
        (short, "shape, and no NaN"),
        (nan_at_zero, "shape, and no NaN"),
        (unseeded, "same seed, same answer"),
        (sorts, "inputs left alone"),
        (peeks, "chance on a control"),
        (OneColumn, "shape, and no NaN"),
        (Unsure, "shape, and no NaN"),
        (Centres, "inputs left alone"),
        (Jittery, "same seed, same answer"),
        (UsesNumpy, "runs in every arithmetic"),
        (InPlace, "inputs left alone, same answer"),
        (OneBranch, "no missing branch"),
        (FalseBranch, "f(branch(y)) = y"),
        (WrongSlope, "derivative against differences"),
        (WrongLeap, "leap against steps"),
        (Outside, "starts inside the domain"),
        (Repeats, "members are distinct"),
        (Restless, "same seed, same answer"),
    ],
)
def test_each_fault_fails_its_own_check_with_advice(plugin, check):
    (failure,) = retrobench.check(plugin).failures
    assert failure.check == check
    assert "To fix it" in failure.detail
    with pytest.raises(AssertionError, match="To fix it"):
        assert_conforms(plugin)


class NoBranch(Logistic):
    def branches(self, y, xp):
        return [y * xp.nan]


class RoughBranches(Logistic):
    def branches(self, y, xp):
        return [x + 1e-14 for x in super().branches(y, xp)]


class Gauss:
    domain = retrobench.Interval(0, 1)

    def step(self, x, xp):
        return 1 / x % 1


class Standard:
    domain = retrobench.Box(retrobench.Interval(0, 1), retrobench.Interval(0, 1))

    def step(self, point, xp):
        momentum = (point[1] + xp.sin(2 * xp.pi * point[0])) % 1
        return (point[0] + momentum) % 1, momentum


@pytest.mark.parametrize(
    ("map", "seen"),
    [
        (OneBranch, r"at x = 0\.9\d+, the nearest branch of step\(x\) misses x by 0\.9"),
        (NoBranch, "misses x altogether"),
        (RoughBranches, "misses y by 4e-14 .as if a constant were a rounded float"),
        (WrongSlope, "the derivative misses the slope of step by 4"),
        (Gauss, "more than 256 monotone pieces"),
    ],
)
def test_a_faulty_map_is_told_where_and_by_how_much(map, seen):
    assert re.search(seen, retrobench.check(map).failures[0].detail)


def test_a_map_in_a_box_may_state_step_alone_to_serve_as_a_series():
    results = {finding.check: finding.status for finding in retrobench.check(Standard).findings}
    assert results["derivative against differences"] == "passed"
    assert results["preimages can be listed"] == "skipped"
    assert "failed" not in results.values()


def test_the_command_exits_1_on_a_failure(cli, write):
    source = "import retrobench\n@retrobench.hookimpl\ndef retrobench_rankers(): return {'x': lambda p, c: 0}"
    assert "failed" in cli("check", "x", "--plugin", write("my.py", source), status=1).stdout
    assert "did you mean 'bdm'" in cli("check", "bdn", status=2).stderr
