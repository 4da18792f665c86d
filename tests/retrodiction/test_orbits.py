"""Orbits forward: in floats as a Python loop gives them, and with noise."""

import cmath
import math

import mpmath
import numpy as np
import pytest

import retrobench
from retrobench import Dynamics, Interval, Plane
from retrobench._maps.observation import Experiment
from retrobench._maps.tree import Tree


def shipped(name, **parameters):
    return Dynamics(retrobench.plugin("map", name, **parameters))


def stated(domain, step):
    return Dynamics(type("Stated", (), {"domain": domain, "step": staticmethod(step)})())


def observe(dynamics, starts, n, **options):
    points = [dynamics.domain.point(start) for start in starts]
    return Experiment(dynamics, n, 30, **options).observe(points, list(map(str, starts)))


def loop(step, x, n):
    for _ in range(n):
        x = step(x)
    return x


@pytest.mark.parametrize(
    ("dynamics", "step"),
    [
        (shipped("logistic", mu=3.9), lambda x: 3.9 * x * (1 - x)),
        (shipped("skew-tent"), lambda x: x / 0.3 if x <= 0.3 else (1 - x) / (1 - 0.3)),
        (shipped("beta"), lambda x: 1.8 * x % 1),
        (
            stated(Interval(0, 3), lambda x, xp: x * xp.exp(3 * (1 - x))),
            lambda x: x * math.exp(3 * (1 - x)),
        ),
        (
            stated(Interval(-1, 1), lambda x, xp: xp.where(x < 0, 1, 1) * (4 * x**3 - 3 * x)),
            lambda x: 4 * x**3 - 3 * x,
        ),
    ],
)
def test_float_orbits_are_those_of_a_python_loop(dynamics, step):
    starts = [k / 101 for k in range(1, 101)]
    assert dynamics.iterate(starts, 200)[:, 0].tolist() == [loop(step, x, 200) for x in starts]


@pytest.mark.parametrize(
    "step",
    [lambda z, xp: z * z + 0.1j, lambda z, xp: (z**2 - 1) / (2 * z), lambda z, xp: xp.sqrt(z) * z],
)
def test_complex_orbits_are_those_of_a_python_loop(step):
    starts = [complex(k / 101, 0.3) for k in range(1, 60)]
    ends = stated(Plane(), step).iterate([[z.real, z.imag] for z in starts], 9)
    assert [complex(*end) for end in ends] == [loop(lambda z: step(z, cmath), z, 9) for z in starts]


def test_a_float64_experiment_observes_the_float():
    (found,) = observe(shipped("logistic"), ["0.37"], 10, arithmetic="float64")
    assert found.y == (0.16710059999259766,)


@pytest.mark.parametrize("n", [1, 2, 7])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("logistic", {"mu": 3.7}), ("logistic", {"mu": 3.9}), ("skew-tent", {}), ("chebyshev", {})],
)
def test_rounding_past_the_maps_greatest_value_loses_no_start(name, parameters, n):
    dynamics, starts = shipped(name, **parameters), [0.5, 0.3, 0.37, 1]
    for start, y in zip(starts, observe(dynamics, starts, n, arithmetic="float64"), strict=True):
        tree = Tree(dynamics, y, n, 30)
        assert abs(tree.floats(tree.leaves) - start).min() < 1e-7


def test_that_holds_for_a_map_that_keeps_fractions():
    dynamics = stated(Interval(0, 1), lambda x, xp: xp.const("1.1") * xp.minimum(x, 1 - x))
    (y,) = observe(dynamics, [0.5], 1, arithmetic="float64")
    assert dynamics.is_rational
    assert 100 * y.y[0] > 55
    assert Tree(dynamics, y, 1, 30).floats(np.array([0])).tolist() == [[0.5]]


def test_an_orbit_that_overflows_floats_is_refused():
    with pytest.raises(retrobench.InputError, match="range of float64"):
        observe(shipped("julia"), ["2+2j"], 12, arithmetic="float64")


@pytest.mark.parametrize("arithmetic", ["exact", "float64"])
def test_noise_is_added_past_the_depth_at_which_candidates_are_listed(arithmetic):
    starts = [k / 101 for k in range(1, 101)]
    noisy = observe(shipped("logistic"), starts, 30, observation_noise=1e-4, arithmetic=arithmetic)
    with mpmath.workdps(50):
        clean = [loop(lambda x: 4 * x * (1 - x), mpmath.mpf(str(x)), 30) for x in starts]
    errors = np.array([float(each.y[0]) for each in noisy]) - np.array(clean, dtype=float)
    assert errors.std() == pytest.approx(1e-4, rel=0.25)
    assert len(observe(shipped("tent"), starts[:3], 200, noise=1e-9, arithmetic=arithmetic)) == 3
