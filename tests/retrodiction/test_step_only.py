"""Maps that state `step` alone, against the same maps with branches and against mpmath."""

import time
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from gmpy2 import mpq

import plain
import retrobench
from retrobench import Box, Dynamics, InputError, Interval
from retrobench._maps import deadline
from retrobench._maps.locate import grow_and_locate
from retrobench._maps.observation import Experiment

UNIT, CIRCLE, SIGNED = Interval(0, 1), Interval(0, 1, open_high=True), Interval(-1, 1)


def stated(domain, step, **more):
    return SimpleNamespace(domain=domain, step=step, **more)


def located(map, starts, n, digits=30, **options):
    dynamics = Dynamics(map)
    points = [dynamics.domain.point(start) for start in starts]
    ys = Experiment(dynamics, n, digits, **options).observe(points, starts)
    return list(grow_and_locate(dynamics, n, digits, ys, [[point] for point in points]))


def shipped(name, **parameters):
    return retrobench.plugin("map", name, **parameters)


WITH_BRANCHES = {
    "logistic": shipped("logistic"),
    "logistic 3.7": shipped("logistic", mu=3.7),
    "superattracting": shipped("logistic", mu=2),
    "tent": shipped("tent"),
    "skew tent": shipped("skew-tent"),
    "irrational peak": shipped("skew-tent", peak="sqrt(2)-1"),
    "bernoulli": shipped("bernoulli"),
    "beta": shipped("beta"),
    "golden beta": shipped("beta", beta="phi"),
    "chebyshev": shipped("chebyshev", degree=4),
    "sine": stated(
        UNIT,
        lambda x, xp: xp.sin(xp.pi * x),
        branches=lambda y, xp: [xp.asin(y) / xp.pi, 1 - xp.asin(y) / xp.pi],
    ),
    "cusp": stated(
        SIGNED,
        lambda x, xp: 1 - 2 * xp.sqrt(xp.abs(x)),
        branches=lambda y, xp: [-((1 - y) ** 2) / 4, (1 - y) ** 2 / 4],
    ),
    "flat top": stated(
        SIGNED,
        lambda x, xp: 1 - 2 * x**4,
        branches=lambda y, xp: [sign * xp.sqrt(xp.sqrt((1 - y) / 2)) for sign in (-1, 1)],
    ),
    "mouse": stated(
        SIGNED,
        lambda x, xp: xp.exp(-xp.const("6.2") * x * x) - xp.const("1/2"),
        branches=lambda y, xp: [
            sign * xp.sqrt(-xp.log(y + xp.const("1/2")) / xp.const("6.2")) for sign in (-1, 1)
        ],
    ),
    "farey": stated(
        UNIT,
        lambda x, xp: xp.where(2 * x <= 1, x / (1 - x), (1 - x) / x),
        branches=lambda y, xp: [y / (1 + y), 1 / (1 + y)],
    ),
    "lorenz": stated(
        SIGNED,
        lambda x, xp: xp.where(x < 0, -1, 1) * (xp.const("1.9") * xp.sqrt(xp.abs(x)) - 1),
        branches=lambda y, xp: [
            xp.where(y < 1, -(((1 - y) / xp.const("1.9")) ** 2), xp.nan),
            ((1 + y) / xp.const("1.9")) ** 2,
        ],
    ),
}
STARTS = ["0", "0.5", "0.25", "0.3", "0.37", "0.75", "0.999", "0.500001", "random(3)"]


@pytest.mark.parametrize("name", WITH_BRANCHES)
def test_step_alone_gives_the_candidates_that_branches_give(name):
    map = WITH_BRANCHES[name]
    starts = STARTS + ["1"] * (not map.domain.open_high)
    n, bare = 3 if name == "chebyshev" else 6, stated(map.domain, map.step)
    assert Dynamics(bare).is_rational == Dynamics(map).is_rational
    assert Dynamics(bare).branch_count == Dynamics(map).branch_count
    pairs = zip(starts, located(bare, starts, n), located(map, starts, n), strict=True)
    for start, found, expected in pairs:
        ours, theirs = found.candidates, expected.candidates
        assert ours.decimal() == theirs.decimal(), start
        assert found.indices == expected.indices
        assert np.array_equal(ours.bits(), theirs.bits())
        assert ours.values == pytest.approx(theirs.values, abs=1e-12)
        regular = abs(theirs.log_stretch) < 40  # past that, an orbit meets a turning point
        assert ours.log_stretch[regular] == pytest.approx(theirs.log_stretch[regular], abs=1e-8)
        assert (ours.log_stretch * np.sign(theirs.log_stretch) > 30)[~regular].all(), start


@pytest.mark.parametrize("options", [{"digits": 300}, {"noise": 1e-3}, {"arithmetic": "float64"}])
@pytest.mark.parametrize("name", ["logistic 3.7", "skew tent"])
def test_that_holds_with_many_digits_with_noise_and_in_floats(name, options):
    map = WITH_BRANCHES[name]
    bare = stated(map.domain, map.step, image=Dynamics(map).image)
    ours, theirs = (located(each, ["0.5", "0.3", "0.37"], 5, **options) for each in (bare, map))
    assert [a.candidates.decimal() for a in ours] == [a.candidates.decimal() for a in theirs]


def scanned_preimages(lift, low, high, y, wraps):
    """Every root of lift(x) = y + k, by changes of sign on a grid."""
    grid = mpmath.linspace(low, high, 200)
    values = [lift(x) - y for x in grid]
    return [
        mpmath.findroot(lambda x, k=k: lift(x) - y - k, (a, b), solver="anderson")
        for a, b, one, other in zip(grid, grid[1:], values, values[1:], strict=False)
        for k in wraps
        if (one - k) * (other - k) < 0
    ]


@pytest.mark.parametrize(
    ("name", "branches", "lift"),
    [
        ("ricker", 2, lambda x: x * mpmath.exp(3 * (1 - x))),
        ("cubic", 3, lambda x: (38 * x**3 - 28 * x) / 10),
        ("sine-circle", 3, lambda x: x + 0.25 - 2 * mpmath.sinpi(2 * x) / mpmath.pi),
        ("pomeau-manneville", 2, lambda x: x + x * mpmath.sqrt(x)),
    ],
)
def test_the_shipped_maps_have_the_preimages_that_mpmath_finds(name, branches, lift):
    map = shipped(name)
    assert Dynamics(map).branch_count == branches
    (found,) = located(map, ["0.37"], 3)
    low, high = map.domain.bounds[:, 0]
    wraps = range(-1, 2) if map.domain.open_high else [0]
    with mpmath.workdps(60):
        y = mpmath.mpf("0.37")
        for _ in range(3):
            y = lift(y) % 1 if map.domain.open_high else lift(y)
        level = [y]
        for _ in range(3):
            level = [x for y in level for x in scanned_preimages(lift, low, high, y, wraps)]
        assert found.candidates.decimal() == [plain.decimal(x) for x in sorted(level)]


@pytest.mark.parametrize(
    ("map", "branches"),
    [
        (stated(UNIT, lambda x, xp: 2 * x % 1), 2),
        (stated(CIRCLE, lambda x, xp: (x + xp.const("phi")) % 1), 1),
        (stated(SIGNED, lambda x, xp: x**3), 1),
        (stated(UNIT, lambda x, xp: np.minimum(3 * x, np.where(x < 0.5, 2, 2 - 2 * x))), 2),
        (stated(UNIT, lambda x, xp: 1 - abs(2 * x - 1) ** xp.const("0.2")), 2),
        (stated(UNIT, lambda x, xp: -xp.const("e") * x * xp.log(x)), 2),
        (stated(SIGNED, lambda x, xp: 1 - xp.exp(1 - 1 / (x * x))), 2),
        (stated(Interval(-5, 5), lambda x, xp: (x - 1 / x) / 2), 2),
        (stated(UNIT, lambda x, xp: xp.sqrt(3 - 4 * x) / 2), 1),
        (shipped("sine-circle", k=1), 1),
        (shipped("sine-circle", omega=0), 3),
        (shipped("sine-circle", k="1.001"), 3),
        (shipped("sine-circle", omega=0, k=12), 9),
    ],
)
def test_odd_maps_have_as_many_branches_as_preimages_and_lose_no_start(map, branches):
    dynamics = Dynamics(map)
    assert dynamics.branch_count == branches
    x = dynamics.sample(np.random.default_rng(1), 500)
    x = x[dynamics.contains(dynamics.step(x)) & (abs(dynamics.jacobian(x)[:, 0, 0]) > 1e-3)]
    assert np.nanmin(abs(dynamics.preimages(dynamics.step(x))[:, :, 0] - x), axis=1).max() < 1e-11
    for each in located(map, ["0.26", "0.6"], 1):
        assert each.locator.matches(each.distances[0])


@pytest.mark.parametrize(
    ("map", "start", "texts"),
    [
        (stated(SIGNED, lambda x, xp: 2 * x - xp.sign(x)), "0", ["-0.75", "-0.5", "-0.25", "0", "0.25", "0.5", "0.75"]),
        (stated(SIGNED, lambda x, xp: xp.sign(x) * (2 * xp.sqrt(abs(x)) - 1)), "0.25", ["-0.390625", "-0.25", "-0.140625", "0", "0.140625", "0.25", "0.390625"]),
        (stated(CIRCLE, lambda x, xp: -2 * x % 1), "0", ["0", "0.25", "0.5", "0.75"]),
    ],
)  # fmt: skip
def test_a_point_whose_value_belongs_to_neither_side_is_a_candidate(map, start, texts):
    assert located(map, [start], 2)[0].candidates.decimal() == texts


def test_such_a_point_is_found_though_floats_miss_its_value():
    map = stated(CIRCLE, lambda x, xp: xp.where(2 * x == 1, xp.const("0.1"), 3 * x % 1))
    assert "0.5" in located(map, ["0.5"], 2)[0].candidates.decimal()


def test_fractions_next_to_a_turning_point_keep_both_preimages():
    dynamics = Dynamics(stated(UNIT, shipped("tent").step))
    tiny, half = mpq(1, 2**300), mpq(1, 2)
    found = dynamics.backward(np.array([[1 - 2 * tiny]]), dynamics.arithmetic(64))
    assert found.ravel().tolist() == [half - tiny, half + tiny]


@pytest.mark.parametrize(
    ("map", "start", "cause"),
    [
        (stated(UNIT, lambda x, xp: 5 * x * (1 - x)), "0.5", "leaves \\[0, 1\\] at step 1"),
        (
            stated(UNIT, lambda x, xp: 3 * xp.minimum(x, 1 - x)),
            "0.15",
            "leaves \\[0, 1\\] at step 2",
        ),
        (stated(Interval("0.1", 1), lambda x, xp: 1 / x % 1), "0.5", "undefined"),
        (stated(UNIT, lambda x, xp: 2 * x % 1), "1", "open_high=True"),
        (stated(UNIT, lambda x, xp: (x + x * x) % 1), "1", "open_high=True"),
    ],
)
def test_a_start_that_can_be_no_candidate_is_refused_with_the_cause(map, start, cause):
    with pytest.raises(InputError, match=cause):
        located(map, [start], 4)


def test_a_stated_break_finds_a_piece_too_narrow_for_the_scan():
    def step(x, xp):
        return xp.where((x - xp.const("0.3")) * (x - xp.const("0.3000001")) < 0, x + 0.5, x)

    preimages = Dynamics(stated(UNIT, step, breaks=["0.3", "0.3000001"])).preimages([0.80000005])
    assert np.sort(preimages.ravel()) == pytest.approx([0.30000005, 0.80000005], abs=1e-12)


@pytest.mark.parametrize(
    ("map", "cause"),
    [
        (stated(UNIT, lambda x, xp: 1 / x % 1), "more than 256 monotone pieces"),
        (stated(UNIT, lambda x, xp: xp.minimum(2 * x, 1)), "constant from 0.5 to 1"),
        (stated(UNIT, lambda x, xp: x + 3), "every point out"),
        (stated(UNIT, lambda x, xp: np.sin(x)), "functions of xp"),
        (stated(UNIT, lambda x, xp: x, breaks=[2]), "break 2 is outside"),
        (stated(UNIT, lambda x, xp: x, breaks=lambda: [0.5]), "must be a list"),
        (stated(Box(UNIT, UNIT), lambda x, xp: x), "must state `branches`"),
    ],
)
def test_a_map_whose_preimages_cannot_be_listed_is_refused_with_the_cause(map, cause):
    with pytest.raises(InputError, match=cause):
        _ = Dynamics(map).branch_count


def test_the_gauss_map_still_serves_as_a_series():
    orbit = retrobench.true_orbit(Dynamics(stated(UNIT, lambda x, xp: 1 / x % 1)), "sqrt(2)-1", 300)
    assert orbit == pytest.approx(2**0.5 - 1, abs=1e-15)


@pytest.mark.parametrize("name", ["henon", "coupled-logistic", "julia", "chebyshev"])
def test_a_derivative_that_is_left_out_is_the_stated_one(name):
    map = shipped(name)
    points = Dynamics(map).sample(np.random.default_rng(0), 20)
    found = Dynamics(stated(map.domain, map.step)).jacobian(points)
    assert found == pytest.approx(Dynamics(map).jacobian(points))


@pytest.mark.parametrize(
    "name", ["sqrt", "cbrt", "exp", "log", "sin", "cos", "tan", "tanh", "asin", "acos", "atan"]
)
def test_each_function_has_the_slope_that_mpmath_finds(name):
    dynamics = Dynamics(stated(UNIT, lambda x, xp: abs(getattr(xp, name)(x / 2)) ** x))
    expected = mpmath.diff(lambda x: abs(getattr(mpmath, name)(x / 2)) ** x, 0.3)
    assert dynamics.jacobian([0.3]).item() == pytest.approx(float(expected))


def test_a_newton_inverse_does_not_make_fractions_explode():
    def branches(y, xp):
        found = []
        for target in (y, y + 1):
            x = target
            for _ in range(30):
                x = x - (x + x**3 - target) / (1 + 3 * x * x)
            found.append(x)
        return found

    def step(x, xp):
        return x + x**3 - xp.floor(x + x**3)

    (ours,), (bare,) = (
        located(stated(CIRCLE, step, **more), ["0.37"], 5) for more in ({"branches": branches}, {})
    )
    assert len(ours.candidates) == 32
    assert ours.candidates.decimal() == bare.candidates.decimal()
    linear = stated(CIRCLE, lambda x, xp: 2 * x % 1, branches=branches)
    assert not Dynamics(linear).is_rational


def test_nor_does_newtons_method_on_constants():
    def step(x, xp):
        root = xp.const(1)
        for _ in range(40):
            root = (root + 2 / root) / 2
        return root * xp.minimum(x, 1 - x)

    (found,) = located(stated(UNIT, step), ["0.37"], 1)
    assert found.candidates.decimal() == ["0.37", "0.63"]


def test_a_map_that_is_linear_only_in_part_is_not_run_in_fractions():
    map = stated(UNIT, lambda x, xp: xp.where(2 * x < 1, 2 * x, 4 * x * (1 - x)))
    assert not Dynamics(map).is_rational
    assert Dynamics(WITH_BRANCHES["farey"]).land(["2/7"], 50, 30)[0, 0] == mpq(0)


def test_an_escaped_orbit_is_refused_before_its_sine_is_taken():
    map = stated(Interval(0, 9), lambda x, xp: x * x + xp.sin(x))
    with pytest.raises(InputError, match="undefined or passes"):
        located(map, ["2"], 40)


def spins(x, xp):
    while True:
        try:
            x = x + 1
        except Exception:
            continue


@pytest.mark.parametrize("step", [spins, lambda x, xp: time.sleep(1000)])
def test_map_code_that_never_returns_is_stopped(step, monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS", 0.1)
    with pytest.raises(InputError, match="`step` did not return within"):
        Dynamics(stated(UNIT, step)).step([0.5])
    assert Dynamics(shipped("tent")).step([0.25]).item() == 0.5
