import pytest

import retrobench
from support import SMALL, rows_of

PLUGIN = """
import retrobench

def fragile(problem, candidates):
    print("noise")
    return [1 / ("0.35" not in candidates.decimal())] * len(candidates)

@retrobench.hookimpl
def retrobench_rankers():
    return {"fragile": fragile}
"""


def test_it_replays_the_worst_problems_with_the_same_random_numbers(write):
    results = retrobench.run(write("s.toml", SMALL), seed=5, out="r.jsonl")
    worst = sorted(rows_of(results, "random"), key=lambda row: -row["rank"])[:2]
    for table, row in zip(
        retrobench.explain("r.jsonl", "random", worst=2).tables(), worst, strict=True
    ):
        assert (
            f"start {row['start']}. The true start has rank {row['rank_lo']} of 16" in table.title
        )
        assert table.rows[0][0] == "1"
        assert table.rows[-1][1::2] == [row["start"], "true start"]
        assert not table.notes


def test_an_exception_reaches_a_debugger_or_the_output(cli, write):
    retrobench.run(
        write("s.toml", SMALL), plugins=write("my.py", PLUGIN), add="fragile", out="r.jsonl"
    )
    with pytest.raises(ZeroDivisionError):
        retrobench.explain("r.jsonl", "fragile", plugins="my.py")
    arguments = ["explain", "r.jsonl", "--method", "fragile"]
    assert "--plugin my.py" in cli(*arguments, status=2).stderr
    shown = cli(*arguments, "--plugin", "my.py", "--worst", 1, input="").stdout
    assert "ZeroDivisionError" in shown
    assert "start 0.35" in shown
    assert not shown.startswith("noise")


def test_searchers_learners_and_forecasters():
    cases = [{"map": "tent", "n": 6, "starts": [0.68]}]
    train = [{"map": "tent", "n": 5, "starts": {"use": "decimal", "count": 9}}]
    results = retrobench.run({"methods": ["levin", "learned"], "cases": cases, "train": train})
    problem = results.rows[0]["problem"]
    assert (
        retrobench.explain(results, "levin", problem=problem[:6]).tables()[0].rows[-1][1] == "0.68"
    )
    assert not retrobench.explain(results, "learned").tables()[0].notes
    case = {"series": {"use": "sine", "length": 200}, "steps": 9, "origins": 5}
    results = retrobench.run({"track": "forecast", "methods": ["persistence"], "cases": [case]})
    assert (
        "The horizon is 0 of 9 steps"
        in retrobench.explain(results, "persistence").tables()[0].title
    )
