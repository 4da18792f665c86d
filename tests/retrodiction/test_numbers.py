import pickle
from fractions import Fraction

import gmpy2
import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st

from retrobench import InputError, Number, tie_close


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (0.35, "35/100"),
        (np.float64(0.35), "35/100"),
        ("1/3", "1/3"),
        ("1e-9", "1/1000000000"),
        (" 2^-3 ", "1/8"),
        ("−0.5", "-1/2"),
        ("frac(7/3)", "1/3"),
        ("0.1234567890123456789012345678901", "0.1234567890123456789012345678901"),
    ],
)
def test_a_number_is_exact_as_typed(written, value):
    assert Number(written).rational == Fraction(value)


@pytest.mark.parametrize("text", ["sqrt(2)-1", "pi/7", "log(2)", "frac(3*e/2)", "cbrt(5)", "phi-1"])
def test_closed_forms_agree_with_mpmath_to_any_precision(text):
    with mpmath.workdps(300), gmpy2.context(precision=1000):
        expected = eval(text, vars(mpmath))
        assert abs(mpmath.mpf(str(Number(text).value())) - expected) < mpmath.mpf(10) ** -295


def test_complex_numbers_may_be_written_with_i():
    assert complex(Number("0.05+0.025i")) == complex(Number("0.05+0.025j")) == 0.05 + 0.025j


def test_a_random_real_has_the_same_first_bits_at_any_precision_and_never_ends():
    with gmpy2.context(precision=200):
        short = Number("random(5)").value()
    with gmpy2.context(precision=4000):
        assert 0 < abs(Number("random(5)").value() - short) < 2.0**-198


def test_each_seed_of_an_expression_names_its_own_random_real():
    one, other = (float(Number(f"random({seed}+0)")) for seed in (5, 6))
    assert one != other
    assert float(Number("0+(1-(0))*random(5)")) == one
    assert float(Number("2+(5-(2))*random(6)")) == pytest.approx(2 + 3 * other)
    assert float(Number("random(6)-random(5)/2")) == pytest.approx(other - one / 2)
    assert float(Number("exp(2000)*pi")) == np.inf


@given(st.fractions())
def test_text_and_pickle_give_the_same_number_back(value):
    number = Number(value)
    assert Number(str(number)).rational == pickle.loads(pickle.dumps(number)).rational == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os').getcwd()", "write it like"),
        ("sqroot(2)", "did you mean 'sqrt'"),
        ("0,35", "comma"),
        ("random(...)", "write it like"),
        ("1/0", "undefined"),
        ("sqrt(-1)", "undefined"),
        ("9**9**9", "digits"),
        ("1e999999999", "digits"),
        ("exp(1e9)", "undefined|digits"),
        ("-" * 60 + "1", "nests deeper"),
        ("(" * 300 + "1" + ")" * 300, "write it like"),
        ("1+" * 3000 + "1", "longer than"),
        ("", "write it like"),
        (float("nan"), "unknown constant"),
        (True, "not a number"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_number_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Number(text)


def test_tie_close_ties_rounding_and_keeps_real_differences():
    tied = tie_close([0.3, 0.1 + 0.2, np.inf, 0.30001, -np.inf, np.inf], 1e-12)
    assert tied.tolist() == [0.3, 0.3, np.inf, 0.30001, -np.inf, np.inf]
