import itertools
import json
from xml.etree import ElementTree

import numpy as np
import pytest

import retrobench
from retrobench._analysis.chance import sign_p_value
from retrobench._analysis.judging import ALL_CELLS
from simulated import forecasts, rankings
from support import HOSTILE, made_up, run

OLD = {"a": {5: [100] * 4, 6: [100] * 4}, "b": {5: [9] * 4, 6: [9] * 4}}


def verdicts(old, new, **options):
    changes = retrobench.compare(old, new, **options).changes
    return {(c.method, int(c.cell[7])): c.verdict for c in changes if c.verdict != "unchanged"}


def with_a(five, six=(100,) * 4):
    return made_up(OLD | {"a": {5: five, 6: six}})


def test_one_cell_past_the_tolerance_regresses_whatever_the_others_gain():
    assert verdicts(made_up(OLD), with_a([103] * 4)) == {}  # 0.043 bits
    assert verdicts(made_up(OLD), with_a([104] * 4, [1] * 4)) == {
        ("a", 5): "regression",
        ("a", 6): "improvement",
    }
    assert verdicts(made_up(OLD), with_a([104] * 4), tolerance=0.1) == {}
    assert verdicts(made_up(OLD), made_up(OLD), tolerance=0) == {}


@pytest.mark.parametrize("status", ["error", "timeout", "skipped"])
def test_a_new_failure_or_skip_regresses_even_at_the_same_rank(status):
    failing = made_up(OLD, fields={"b": {"status": status}})
    assert verdicts(made_up(OLD), failing) == {("b", 5): "regression", ("b", 6): "regression"}
    assert verdicts(failing, failing) == {}


def test_a_suite_may_grow_but_not_shrink():
    small = made_up(OLD).select({"n": [5], "start": ["0", "1", "2"]}, ["a"])
    assert verdicts(small, made_up(OLD)) == dict.fromkeys([("a", 6), ("b", 5), ("b", 6)], "new")
    shrunk = made_up({"a": {5: [100] * 4, 6: [1] * 3}})
    assert verdicts(made_up(OLD), shrunk) == dict.fromkeys(
        [("a", 6), ("b", 5), ("b", 6)], "regression"
    )


def test_files_with_no_cell_in_common_are_refused_with_what_differs():
    old, new = (
        run(["bdm"], map="tent", n=3, starts={"use": "uniform", "count": 3}, seed=s) for s in (0, 1)
    )
    with pytest.raises(
        retrobench.InputError, match="no cell in common: the seed is 0 in one and 1"
    ):
        retrobench.compare(old, new)


@pytest.mark.parametrize("seed", range(6))
def test_the_p_value_is_never_under_that_of_all_sign_patterns(seed):
    changes = np.random.default_rng(seed).normal(0.3 * seed, 1, 12) ** 3
    sums = np.array(list(itertools.product([-1, 1], repeat=12))) @ changes
    exact = np.mean(sums >= changes.sum() - 1e-9)
    assert exact * (1 - 1e-9) <= sign_p_value(changes) <= 15 * exact
    assert sign_p_value(abs(changes) + 1) == pytest.approx(2**-12)


def only_change(old, new):
    (change,) = retrobench.compare(old, new).changes
    return change


def test_too_few_questions_leave_a_loss_undecided_and_the_number_named_decides_it():
    def collapse(questions):
        old, new = (rankings([[[rank]] * questions], random=True) for rank in (1, 900))
        return only_change(old, new)

    assert collapse(6).verdict == "undecided"
    assert "6 questions cannot tell; a `count` of starts that gives 7" in collapse(6).reason
    assert collapse(7).verdict == "regression"


def test_starts_that_share_a_question_are_one_piece_of_evidence():
    old, new = (rankings([[[rank]] * 60], twins=10, random=True) for rank in (1, 900))
    assert only_change(old, new).verdict == "undecided"


def test_too_few_fits_leave_a_loss_undecided_however_many_origins_there_are():
    def collapse(repeats, random=True):
        luck = np.arange(repeats)[:, None, None] + np.zeros((200, 1), dtype=int)
        return only_change(*(forecasts([luck + level], random=random) for level in (50, 44)))

    assert [collapse(repeats).verdict for repeats in (1, 4, 5)] == ["undecided"] * 2 + [
        "regression"
    ]
    assert collapse(1).reason == "1 fit cannot tell; `repeats = 5` would"
    assert collapse(1, random=False).verdict == "regression"


def test_fits_that_sometimes_collapse_seldom_raise_a_false_alarm():
    rng = np.random.default_rng(0)

    def luck(repeats):
        fits = rng.integers(20, 40, (repeats, 1, 1)) * rng.integers(2, size=(repeats, 1, 1))
        return forecasts([fits.repeat(3, axis=1)], random=True)

    pairs = ((luck(repeats), luck(repeats)) for repeats in (1, 2, 5, 6) for _ in range(100))
    assert sum(bool(retrobench.compare(*pair).regressions) for pair in pairs) <= 6


def test_a_loss_through_many_cells_of_one_fit_each_is_caught():
    old, new = (forecasts(np.full((12, 1, 5, 1), level), random=True) for level in (50, 44))
    assert [change.cell for change in retrobench.compare(old, new).regressions] == [ALL_CELLS]


@pytest.mark.parametrize(
    ("fit", "random", "verdict"),
    [("random", True, "undecided"), ("fixed", True, "regression"), ("random", False, "regression")],
)
def test_one_random_fit_moves_all_of_a_rankers_rows_together(fit, random, verdict):
    old, new = (rankings([[[rank]] * 99], random=random, fit=fit) for rank in (10, 20))
    assert only_change(old, new).verdict == verdict


@pytest.mark.parametrize(("version", "verdict"), [(1, "regression"), (2, "undecided")])
def test_a_replay_overrules_the_guess_of_format_1_that_a_method_is_random(version, verdict):
    old = forecasts([[[[50]] * 9]], random=True, format_version=version)
    assert only_change(old, forecasts([[[[44]] * 9]])).verdict == verdict


def test_an_undecided_loss_is_said_and_fails_only_a_strict_gate(cli):
    for name, horizon in (("old", 50), ("new", 5)):
        retrobench.save(forecasts([[[[horizon]] * 9]], random=True), f"{name}.jsonl")
    assert cli("compare", "old.jsonl", "new.jsonl", "--junit", "j.xml").stdout.startswith("UNDEC")
    assert "repeats = 5" in next(ElementTree.parse("j.xml").iter("skipped")).get("message")
    cli("compare", "old.jsonl", "new.jsonl", "--strict", status=1)


def test_a_random_method_seldom_raises_a_false_alarm_and_a_real_loss_is_caught():
    rng = np.random.default_rng(1)

    def luck(best=1):
        return made_up({"r": {n: rng.integers(best, 1025, 32) for n in range(8)}}, random=True)

    assert sum(bool(retrobench.compare(luck(), luck()).regressions) for _ in range(300)) <= 6
    assert retrobench.compare(luck(), luck(best=900)).regressions


def test_the_forecast_tolerance_is_a_share_of_the_horizon():
    def horizon(right):
        def forecaster(history, steps):
            return np.where(np.arange(steps) < right, np.resize(history[-25:], steps), 9)

        return run([forecaster], series={"use": "sine", "length": 900}, steps=200, origins=4)

    old = horizon(100)
    assert [len(retrobench.compare(old, horizon(right)).regressions) for right in (98, 97)] == [
        0,
        1,
    ]


def test_the_command_and_its_formats(cli):
    retrobench.save(made_up({name: {5: [1024] * 2} for name in HOSTILE}), "old.jsonl")
    new = made_up(
        {name: {5: [1024] * 2} for name in HOSTILE},
        fields={HOSTILE[5]: {"status": "error", "message": HOSTILE[0]}},
    )
    new.header.runs[0].environment["zlib_implementation"] = "zlib-ng"
    retrobench.save(new, "new.jsonl")
    assert "PASS" in cli("compare", "old.jsonl", "old.jsonl").stdout
    summary = cli(
        "compare", "old.jsonl", "new.jsonl", "--format", "markdown", "--junit", "j.xml", status=1
    ).stdout
    assert "zlib -&gt; zlib-ng" in summary
    assert "<script>" not in summary
    (failure,) = ElementTree.parse("j.xml").iter("failure")
    assert HOSTILE[0] in failure.get("message")
    assert json.loads(
        cli("compare", "old.jsonl", "new.jsonl", "--format", "json", status=1).stdout
    )["regressed"]


def test_only_judges_the_named_methods_and_still_misses_one_that_is_gone():
    old = made_up({"a": {5: [2, 2]}, "b": {5: [2, 2]}})
    new = made_up({"a": {5: [2, 2]}, "b": {5: [9, 9]}})
    assert [change.method for change in retrobench.compare(old, new, only="a").changes] == ["a"]
    assert retrobench.compare(old, new, only="b").regressions
    assert retrobench.compare(old, made_up({"a": {5: [2, 2]}}), only="b").regressions
