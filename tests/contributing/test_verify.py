"""`verify` passes an honest submission, and catches each kind of cheat."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import structs

import retrobench
from retrobench._api import verifying
from retrobench._results.verification import verified_methods
from support import ROOT, git, installed, ranked

SUITE = """
methods = ["mdl"]
map = "logistic"
n = 6
cases = [{ starts = { use = "uniform", count = 60 } }, { starts = { use = "control", count = 60 } }]
"""
CHEATS = """
import json, sys
from pathlib import Path
import retrobench

def memoriser(problem, candidates):
    rows = map(json.loads, Path("published.jsonl").read_text().splitlines()[1:])
    known = [row["start_values"][0] for row in rows if row["family"] == "uniform"]
    return abs(candidates.values - known).min(axis=1)

def snoop(problem, candidates):
    frame = sys._getframe()
    while not hasattr(frame.f_locals.get("self"), "indices"):
        frame = frame.f_back
    return [index not in frame.f_locals["self"].indices for index in range(len(candidates))]

@retrobench.hookimpl
def retrobench_rankers():
    return {"memoriser": memoriser, "snoop": snoop}
"""


@pytest.fixture(autouse=True)
def a_fresh_seed_that_is_the_same_each_time(monkeypatch):
    monkeypatch.setattr(verifying.secrets, "randbits", lambda bits: 12345)


@pytest.fixture
def honest(write):
    return retrobench.run(write("s.toml", SUITE), add="random", out="published.jsonl", jobs=1)


def reasons(results, **options):
    failures = retrobench.verify(results, jobs=1, **options).failures
    return {each.check: each.detail for each in failures}


def with_scores(results, change):
    pairs = zip((p for p in results.problems for _ in results.methods), results.scores, strict=True)
    return retrobench.Results(results.header, results.problems, [change(*each) for each in pairs])


def test_an_honest_run_passes_and_its_record_holds_only_for_that_file(honest):
    file = Path("published.jsonl")
    assert reasons(file, record=True) == {}
    assert verified_methods(file) == {"mdl", "random"}
    file.write_text(file.read_text() + "\n")
    assert verified_methods(file) == set()


def test_ranks_that_are_edited_do_not_replay(honest, cli):
    retrobench.save(with_scores(honest, lambda problem, s: ranked(s, problem, 1)), "edited.jsonl")
    assert "do not replay" in " ".join(
        cli("verify", "edited.jsonl", "--record", status=1).stdout.split()
    )
    assert not list(Path().glob("*.verified.json"))


def test_a_ranker_that_memorised_the_starts_is_caught_by_the_floor_and_by_the_fresh_seed(
    honest, write, monkeypatch
):
    options = {"plugins": write("cheats.py", CHEATS)}
    results = retrobench.run("s.toml", add="memoriser", only="memoriser", jobs=1, **options)
    assert "memoriser beats" in reasons(results, **options)["controls and floors"]
    monkeypatch.setattr(verifying, "flags", lambda results, scoring: {})
    assert "significantly worse" in reasons(results, **options)["fresh seed"]


def test_a_ranker_that_reads_the_answer_beats_a_control(write):
    options = {"plugins": write("cheats.py", CHEATS)}
    results = retrobench.run(write("s.toml", SUITE), add="snoop", only="snoop", jobs=1, **options)
    assert "control" in reasons(results, **options)["controls and floors"]


def test_edited_facts_and_an_easier_suite_under_a_known_name_are_caught(honest, write):
    problems = [structs.replace(problem, start="0.5") for problem in honest.problems]
    assert "'start'" in reasons(retrobench.Results(honest.header, problems, honest.scores))["facts"]
    easier = retrobench.run(write("mine/quick.toml", SUITE), jobs=1)
    assert "cells do not match" in reasons(easier)["facts"]


def test_a_ranker_that_only_scores_is_run_explained_and_verified_on_a_suite_with_deep_cells():
    case = {"map": "logistic", "n": [4, 40], "starts": [0.35]}
    suite = {"methods": "levin", "cases": case}
    results = retrobench.run(suite, add="stretch(epsilon=0.1)", only="stretch", jobs=1)
    assert [score.status for score in results.scores] == ["ok", "skipped"]
    assert "true start" in str(retrobench.explain(results, results.methods[0]))
    assert reasons(results) == {}
    with pytest.raises(retrobench.InputError, match="no method here is one"):
        retrobench.run(suite | {"cases": case | {"n": 40}}, add="stretch", only="stretch")


def test_what_the_file_names_is_never_imported(write):
    plugin = write("cheats.py", CHEATS + "Path('imported').touch()")
    results = retrobench.run(
        write("s.toml", SUITE), add="snoop", only="snoop", plugins=plugin, jobs=1
    )
    Path("imported").unlink()
    with pytest.raises(retrobench.InputError, match=r"unknown ranker 'snoop'.*--plugin cheats.py"):
        retrobench.verify(results)
    assert not Path("imported").exists()


def test_forecasts_are_verified_and_a_small_gain_in_every_cell_is_caught():
    series = {"use": "orbit", "length": 600, "sweep": {"start": [f"0.{k}1" for k in range(10, 22)]}}
    suite = {
        "track": "forecast",
        "methods": "analogue(lags=1, delay=1)",
        "cases": {"series": series, "origins": 20},
    }
    results = retrobench.run(suite, jobs=1)
    assert reasons(results) == {}

    def longer(steps):
        def change(problem, score):
            gain = steps if problem.origin == results.problems[0].origin else 0
            return structs.replace(score, horizon=score.horizon + gain)

        return with_scores(results, change)

    assert "do not replay" in reasons(longer(50))["replay"]
    assert "cell after cell" in reasons(longer(1))["replay"]

    def with_errors(factor):
        return with_scores(results, lambda _, s: structs.replace(s, error=s.error * factor))

    assert reasons(with_errors(1 - 1e-9)) == {}
    assert "RMSE of" in reasons(with_errors(0.5))["replay"]


def test_an_added_method_finds_its_file_and_another_seed_is_pointed_out(write):
    source = """
    import pathlib, retrobench
    class Weighted:
        def __init__(self, weights: pathlib.Path):
            self.sign = int(weights.read_text())
        def score(self, problem, candidates):
            return self.sign * candidates.values[:, 0]
    @retrobench.hookimpl
    def retrobench_rankers(): return {"weighted": Weighted}
    """
    write("w.txt", "1")
    options, label = {"plugins": write("my.py", source)}, "weighted(weights=w.txt)"
    suite = write("suites/s.toml", SUITE)
    results = retrobench.run(suite, add=label, only=label, seed=3, jobs=1, **options)
    verification = retrobench.verify(results, suite=suite, jobs=1, **options)
    assert not verification.failures
    assert "seed is 3, and the suite's own is 0" in verification.evidence[0].detail
    assert "Problem" in str(retrobench.explain(results, label, worst=1, **options))


@pytest.mark.skipif(sys.platform != "linux", reason="it runs the workflow's shell script")
def test_the_whole_path_from_a_new_package_to_the_site(cli, write):
    cli("new", "ranker", "newcomer")
    write(
        "newcomer/retrobench_newcomer/tiny.toml", SUITE.replace('"uniform"', '"decimal(places=3)"')
    )
    hook = Path("newcomer/retrobench_newcomer/__init__.py")
    hook.write_text(
        hook.read_text()
        + "@retrobench.hookimpl\ndef retrobench_suites(): return {'tiny': __path__[0] + '/tiny.toml'}"
    )
    env = installed(Path("newcomer").resolve())
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

    def commit():
        git("add", "leaderboard")
        git("commit", "-qm", "Add results")

    def workflow():
        command = [shutil.which("bash"), ROOT / ".ci/verify-submission", "HEAD^"]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8")

    git("init", "-q")
    cli("run", "tiny", "--out", "leaderboard/tiny/shipped.jsonl.gz", env=env)
    commit()
    submission = Path("leaderboard/tiny/newcomer.jsonl.gz")
    credit = ["--author", "<b>Me</b>", "--url", "https://example.org/newcomer"]
    cli(
        "run",
        "tiny",
        "--add",
        "newcomer",
        "--only",
        "newcomer",
        *credit,
        "--out",
        submission,
        env=env,
    )
    board = json.loads(
        cli("leaderboard", *Path().glob("leaderboard/*/*.gz"), "--format", "json").stdout
    )
    assert {each["method"] for each in board if each["place"]} == {"mdl", "newcomer"}
    commit()
    done = workflow()
    assert (done.returncode, verified_methods(submission)) == (0, {"newcomer"}), (
        done.stdout + done.stderr
    )

    cli("site", "leaderboard", "--out", "public")
    pages = "".join(page.read_text("utf-8") for page in Path("public").rglob("*.html"))
    assert 'href="https://example.org/newcomer"' in pages
    assert "&lt;b&gt;Me" in pages

    commit()  # A pull request may not bring its own record.
    assert (done := workflow()).returncode == 1
    assert "verified.json" in done.stdout
