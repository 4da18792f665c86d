import json
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import retrobench
from retrobench._analysis.comparison import paired_p_value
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
    small = made_up({"a": {5: [100] * 3}})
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


def test_the_paired_test_is_students_and_counts_a_draw_once():
    changes = np.random.default_rng(0).normal(0.4, 1, 30)
    expected = stats.ttest_1samp(changes, 0, alternative="greater").pvalue
    assert paired_p_value(changes, list(range(30)), 0, 0) == pytest.approx(expected)
    assert paired_p_value(np.tile(changes, 5), list(range(30)) * 5, 0, 0) == pytest.approx(expected)


def test_one_draw_is_measured_against_the_presumed_luck():
    assert paired_p_value(np.full(9, 3.0), [0] * 9, 0.5, 8) == pytest.approx(stats.t.sf(6, 8))


def test_a_random_ranker_that_collapses_on_a_few_questions_regresses():
    def ranked(ranks):
        return made_up({"r": {5: ranks}}, random=True)

    assert retrobench.compare(ranked([1, 2, 1, 2]), ranked([500, 900, 300, 700])).regressions
    assert not retrobench.compare(ranked([1, 2]), ranked([2, 4])).regressions


@pytest.mark.parametrize(("origins", "repeats"), [(4, 1), (200, 1), (4, 3)])
def test_a_random_forecaster_may_be_unlucky_in_its_fit_but_may_not_collapse(origins, repeats):
    def horizon(right):
        class Lucky:
            def fit(self, train, context):
                self.right = right + context.rng.integers(2)

            def predict(self, history, steps):
                return np.where(np.arange(steps) < self.right, np.resize(history[-25:], steps), 9)

        return run([Lucky], series="sine", origins=origins, repeats=repeats)

    old = horizon(50)
    assert [len(retrobench.compare(old, horizon(right)).regressions) for right in (46, 20)] == [
        0,
        1,
    ]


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
    retrobench.save(made_up({name: {5: [1, 1]} for name in HOSTILE}), "old.jsonl")
    new = made_up(
        {name: {5: [1, 1]} for name in HOSTILE},
        fields={HOSTILE[5]: {"status": "error", "message": HOSTILE[0]}},
    )
    new.header["runs"][0]["environment"]["zlib_implementation"] = "zlib-ng"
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
