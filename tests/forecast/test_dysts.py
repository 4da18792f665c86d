"""The series `dysts`, against exponents from the literature and equations written out here."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import retrobench
from retrobench import InputError
from retrobench.testing import assert_conforms

pytest.importorskip("dysts")


def generated(system, seed=0, **parameters):
    source = retrobench.plugin("series", "dysts", system=system, **parameters)
    return source.generate(np.random.default_rng(seed))


def test_lorenz_follows_its_equations_and_has_its_known_exponent():
    def equations(_, state):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 2.667 * z

    series, interval = generated("Lorenz", length=2000), 1.5008 / 30
    times = interval * np.arange(20)
    path = solve_ivp(
        equations, times[[0, -1]], series.values[0], t_eval=times, rtol=1e-11, atol=1e-11
    )
    assert series.values[:20] == pytest.approx(path.y.T, abs=1e-7)
    assert series.lyapunov / interval == pytest.approx(0.906, rel=0.07)


def test_a_map_has_its_known_exponent():
    assert generated("Henon").lyapunov == pytest.approx(0.419, rel=0.05)


def test_a_delay_equation_follows_its_equation():
    source = retrobench.plugin("series", "dysts", system="MackeyGlass", length=400, lyapunov=1)
    x = source.generate(np.random.default_rng(0)).values[:, 0]
    times = source.interval * np.arange(400)
    earlier = np.interp(times - source.system.tau, times, x)
    slope = 0.2 * earlier / (1 + earlier**10) - 0.1 * x
    assert np.gradient(x, times)[100:-1] == pytest.approx(slope[100:-1], abs=2e-4)


def test_the_seed_draws_the_start_and_the_options_apply():
    options = {"length": 50, "per_period": 5, "lyapunov": 0.3}
    whole, other = (generated("Lorenz", seed, **options) for seed in (0, 1))
    one = generated("Lorenz", column=2, standardize=True, **options)
    z = whole.values[:, [2]]
    assert one.values == pytest.approx((z - z.mean()) / z.std())
    assert one.lyapunov == 0.3
    assert abs(whole.values - other.values).max() > 5


def test_the_phase_of_a_forced_system_is_folded():
    assert abs(generated("Duffing", length=200, lyapunov=1).values[:, 2]).max() <= 1


def test_an_orbit_that_is_not_chaotic_gets_no_exponent():
    series = generated("Torus", length=300)
    assert series.lyapunov is None
    assert "too regular" in series.notes[0]


def test_a_wrong_name_or_column_is_refused():
    with pytest.raises(InputError, match="did you mean 'Rossler'"):
        generated("roessler")
    with pytest.raises(InputError, match="column must be under 2"):
        generated("Henon", length=10, column=2)


def test_it_conforms():
    assert_conforms("dysts(length=200)")
