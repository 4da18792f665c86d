"""`retrodict` on numbers from Python loops, with the user's own maps, rankers and searchers."""

import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest

import calibration
import retrobench
from calibration import STEPS, looped

LOGISTIC = STEPS["logistic"]


def found(*arguments, **options):
    return retrobench.retrodict(*arguments, progress=False, **options)


def top_row(answer):
    return {each.start: each for each in answer.starts if each.row == 1}


class Quadratic:
    domain = retrobench.Interval(-1, 1)

    def step(self, x, xp):
        return 1 - xp.const("1.9") * x * x


class Percent:
    domain = retrobench.Interval(0, 100)

    def step(self, x, xp):
        return x * (100 - x) / 25


@pytest.mark.parametrize(
    ("map", "step", "start", "n"),
    [
        ("logistic", LOGISTIC, "0.37", 10),
        ("logistic", LOGISTIC, "0.37", 1000),
        ("logistic", LOGISTIC, "0.1234567891", 12),
        ("logistic", LOGISTIC, "113/355", 50),
        ("logistic(mu=3.9)", STEPS["logistic(mu=3.9)"], "0.54321", 45),
        ("tent", STEPS["tent"], "0.37", 30),
        ("ricker", lambda x: x * math.exp(3 * (1 - x)), "1.25", 100),
        (Quadratic, lambda x: 1 - 1.9 * x * x, "-0.123", 200),
        (Percent, lambda x: x * (100 - x) / 25, "37.5", 30),
    ],
)
def test_a_float_from_a_loop_finds_its_start(map, step, start, n):
    y = looped(step, float(Fraction(start)), n)
    answer = found(map, n, y)
    best = top_row(answer)[start]
    assert "float64" in best.arithmetic
    assert best.row_probability > 0.9
    assert best.orbit[-1, 0] == y
    assert sum(each.probability for each in answer.starts) + answer.none_of_these == pytest.approx(
        1
    )


def test_a_formula_is_found_as_a_program_evaluates_it():
    start = 3 * math.pi / 7 - 1
    assert start != float(retrobench.Number("3*pi/7-1"))
    assert "3*pi/7-1" in top_row(found("logistic", 80, looped(LOGISTIC, start, 80)))


def test_a_point_of_the_plane_from_floats():
    y = looped(lambda p: (1 - 1.4 * p[0] * p[0] + p[1], 0.3 * p[0]), (0.1, 0.2), 30)
    assert list(top_row(found("henon", 30, y))) == ["0.1,0.2"]


def test_it_says_which_arithmetic_matched():
    with mpmath.workprec(300):
        true = float(looped(LOGISTIC, mpmath.mpf("0.37"), 30))
    other = looped(lambda x: 4 * x - 4 * x * x, 0.37, 30)
    ys = {"exact": true, "float64": looped(LOGISTIC, 0.37, 30), "another float loop": other}
    for arithmetic, y in ys.items():
        best = top_row(found("logistic", 30, y))["0.37"]
        assert (best.arithmetic, best.row_probability > 0.95) == (arithmetic, True)


def test_a_tolerance_stands_for_the_error_of_y():
    y = looped(LOGISTIC, 0.37, 28) + 8e-7
    assert "0.37" in top_row(found("logistic", 28, y, tolerance=1e-6))
    assert "0.37" not in top_row(found("logistic", 28, y, tolerance=1e-8, tries=1000))
    with pytest.raises(retrobench.InputError, match="both be exact and have a tolerance"):
        found("logistic", 28, y, tolerance=1e-6, exact=True)


@pytest.mark.parametrize(
    ("option", "value"), [("tolerance", -1), ("tolerance", math.nan), ("tries", 10**10 + 1)]
)
def test_an_option_out_of_range_is_named(option, value):
    with pytest.raises(retrobench.InputError, match=option):
        found("logistic", 3, "0.5", **{option: value})


def test_a_coincidence_is_not_taken_for_the_start():
    answer = found("logistic", 45, "0.039101", tries=400_000)
    assert top_row(answer)["0.09896"].row_probability < 0.2
    assert answer.none_of_these > 0.75
    assert answer.tried["exact"] == answer.tried["float64"] == 400_000
    assert "400,000" in str(answer)
    assert "--tries" in answer.notes[-1]


def test_twins_share_a_row():
    answer = found("tent", 1000, "0.48", exact=True)
    twins = {
        f"{k / 100}"
        for k in range(100)
        if looped(STEPS["tent"], Fraction(k, 100), 1000) == Fraction(12, 25)
    }
    assert top_row(answer).keys() == twins
    assert answer.starts[0].twins == len(twins) - 1
    assert answer.tables()[0].rows[-1][1] == "none of these"


@pytest.mark.parametrize(("n", "y"), [(14, "0.123"), (30, "0.123")])
def test_a_few_of_many_equal_preimages_do_not_share_all_the_probability(n, y):
    class OnePreimage:
        def search(self, problem):
            yield problem.y / 2**problem.n

    (only,) = found("bernoulli", n, y, exact=True, ranker=OnePreimage, tries=1000).starts
    assert only.probability <= 2.0**-n * 1.5


def test_where_floats_have_lost_the_start_it_says_so():
    answer = found("tent", 100, looped(STEPS["tent"], 0.37, 100))
    assert answer.starts[0].row_probability < 0.2
    assert "says almost nothing" in answer.notes[-1]
    coarse = found("bernoulli", 47, looped(STEPS["bernoulli"], 0.3, 47))
    assert coarse.none_of_these > 0.4


@pytest.mark.parametrize(("noise", "n"), [(1e-15, 28), (1e-25, 60), (1e-60, 170)])
def test_noise_past_the_tree(noise, n):
    rng = np.random.default_rng(n)
    with mpmath.workprec(600):
        y = looped(lambda x: LOGISTIC(x) + mpmath.mpf(noise) * rng.normal(), mpmath.mpf("0.37"), n)
        best = top_row(found("logistic", n, mpmath.nstr(y, 25), noise=noise, tries=3000))["0.37"]
    assert best.row_probability > 0.9


def test_noise_that_erases_the_start_is_said_to():
    answer = found("logistic", 40, "0.3123", noise=1e-9)
    assert answer.none_of_these == 1
    assert "says nothing about the start" in answer.notes[-1]


@pytest.mark.parametrize(
    ("map", "start"),
    [
        ("bernoulli", "0.123456789013"),
        ("skew-tent", "0.123456789013"),
        ("tent", "123456789012/999999999989"),
        ("beta", "123456789012/999999999989"),
    ],
)
def test_twelve_digits_are_found_by_working_back(map, start):
    answer = found(map, 300, looped(STEPS[map], Fraction(start), 300))
    assert top_row(answer)[start].row_probability > 0.6


def test_a_strangers_searcher_gets_probabilities_for_formulas_of_its_own():
    def sines(problem):
        yield from (f"sin({k})" for k in range(1, 30))

    answer = found("logistic", 100, looped(LOGISTIC, math.sin(7), 100), ranker=sines)
    assert [(each.start, each.probability > 0.9) for each in answer.starts] == [("sin(7)", True)]
    assert found("logistic", 100, looped(LOGISTIC, 0.37, 100), ranker=sines).none_of_these == 1


def test_a_searcher_that_misses_a_twin_is_given_half():
    def one(problem):
        yield "0.63" if problem.arithmetic == "float64" else "0.1"

    (only,) = found("logistic", 100, looped(LOGISTIC, 0.37, 100), ranker=one).starts
    assert (only.start, only.probability) == ("0.63", pytest.approx(0.5, abs=0.01))


def test_a_strangers_ranker_sees_the_short_start_behind_a_float():
    def fewest_digits(problem, candidates):
        return [len(text) for text in candidates.decimal()]

    row = top_row(found("logistic", 10, looped(LOGISTIC, 0.37, 10), ranker=fewest_digits))
    assert row.keys() == {"0.37", "0.63"}
    assert row["0.37"].row_probability > 0.99


def test_a_ranker_keeps_its_own_probabilities():
    class Rising:
        def score(self, problem, candidates):
            return -np.arange(len(candidates))

        def log_probabilities(self, problem, candidates):
            return np.log(1 + np.arange(len(candidates)))

    answer = found("tent", 2, "0.3", ranker=Rising, top=2)
    assert [each.probability for each in answer.starts] == pytest.approx([0.4, 0.3])
    assert answer.none_of_these == pytest.approx(0.3)


def test_the_command_keeps_a_file_that_it_did_not_write(cli):
    Path("mine.svg").write_text("<svg/>")
    arguments = [
        "retrodict",
        "--map",
        "logistic",
        "--n",
        10,
        "--y",
        "0.16710059999259766",
        "--plot",
        "mine.svg",
    ]
    assert "--force" in cli(*arguments, status=2).stderr
    assert Path("mine.svg").read_text() == "<svg/>"
    done = cli(*arguments, "--force", "--tries", "1e3", "--tolerance", "1e-12", "--format", "json")
    first, *_, last = json.loads(done.stdout)
    assert (first["start"], first["twins"], last["start"]) == ("0.37", 1, "none of these")
    assert len(Path("mine.svg").read_text()) > 1000


def test_the_probabilities_come_true():
    rng = np.random.default_rng(5)
    trials = [
        calibration.Trial(map, 26, places) for map in ("logistic", "beta") for places in (4, 5)
    ] * 25
    chances, right = np.array(list(calibration.rows_and_outcomes(trials, rng, tries=3000))).T
    for band in (chances > 0.5, chances <= 0.5):
        assert band.sum() >= 20
        deviation = math.sqrt((chances * (1 - chances))[band].sum())
        assert abs((right - chances)[band].sum()) < 2.5 * deviation


def test_random_numbers_seldom_get_a_confident_row():
    trial = calibration.Trial("logistic", 26, 4)
    assert calibration.confident_share(trial, np.random.default_rng(6), 40, tries=3000) <= 0.075
