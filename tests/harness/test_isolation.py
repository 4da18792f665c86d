"""A method that misbehaves costs only its own rows."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import retrobench
from support import SMALL, rows_of, run, timeless

posix = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")

UNRULY = """
import ctypes, os, subprocess, sys, time
import retrobench

def note(name, text):
    with open(name, "a") as stream:
        stream.write(f"{text}\\n")

def on_one(action):
    def score(problem, candidates):
        if "0.35" in candidates.decimal():
            action()
        return candidates.values[:, 0]
    return score

def spin():
    note("pids", os.getpid())
    note("pids", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"]).pid)
    sum(range(10**15))  # never gives up the interpreter lock

def always(problem, candidates):
    note("hangs", 1)
    time.sleep(100)

def stalls_once(problem, candidates):
    note("calls", os.getpid())
    time.sleep(0.06)
    if "0.47" in candidates.decimal() and os.path.exists("stall"):
        os.remove("stall")
        time.sleep(100)
    return problem.rng.random(len(candidates))

@retrobench.hookimpl
def retrobench_rankers():
    return {
        "raises": on_one(lambda: {}["absent"]),
        "quits": on_one(lambda: sys.exit(0)),
        "exits": on_one(lambda: os._exit(7)),
        "segfaults": on_one(lambda: ctypes.string_at(0)),
        "spins": on_one(spin),
        "dawdles": on_one(lambda: time.sleep(1.2)),
        "always": always,
        "stalls-once": stalls_once,
    }
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def all_gone(file):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(alive(int(pid)) for pid in Path(file).read_text().split())


@posix
def test_each_kind_of_failure_costs_one_row_and_the_run_is_saved(cli, write):
    expected = {
        "raises": ("error", "KeyError: 'absent'"),
        "quits": ("error", "SystemExit"),
        "exits": ("crash", "exit status 7"),
        "segfaults": ("crash", "signal 11"),
        "spins": ("timeout", "limit of 1 s"),
        "dawdles": ("timeout", "limit of 1 s"),
    }
    added = [word for name in [*expected, "bdm"] for word in ("--add", name)]
    arguments = [write("s.toml", SMALL), "--plugin", write("unruly.py", UNRULY), *added]
    done = cli("run", *arguments, "--timeout", 1, "--out", "r.jsonl", status=3)
    results = retrobench.load("r.jsonl")
    assert [row["method"] for row in results.failures] == list(expected)
    for row in results.failures:
        status, message = expected[row["method"]]
        assert (row["status"], row["start"], row["rank"]) == (status, "0.35", 16)
        assert message in row["message"]
        assert message in done.stderr
    assert "failed" in done.stdout
    wait_until(lambda: all_gone("pids"))
    again = cli("run", *arguments[:3], "--add", "raises", "--traceback", status=3, traceback=True)
    assert "unruly.py" in again.stderr


def test_a_method_that_always_hangs_is_given_up(write):
    suite = write("s.toml", SMALL)
    results = retrobench.run(
        suite, plugins=write("unruly.py", UNRULY), add="always", timeout=0.2, jobs=1
    )
    assert [row["status"] for row in rows_of(results, "always")] == ["timeout"] * 6
    assert len(results.failures) == 6
    assert len(Path("hangs").read_text().split()) == 3


@posix
@pytest.mark.parametrize(
    ("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_an_interrupted_run_leaves_no_worker_and_resumes(cli, write, sent, status):
    arguments = [
        "run",
        write("s.toml", SMALL),
        "--plugin",
        write("unruly.py", UNRULY),
        "--add",
        "stalls-once",
    ]
    arguments += ["--jobs", "1", "--out", write("r.jsonl", "the last run")]
    stall = write("stall", "")
    process = subprocess.Popen(
        [sys.executable, "-m", "retrobench", *arguments], stderr=subprocess.PIPE
    )
    wait_until(lambda: not stall.exists())
    process.send_signal(sent)
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    wait_until(lambda: all_gone("calls"))
    assert Path("r.jsonl").read_text() == "the last run"
    cli(*arguments)
    assert len(Path("calls").read_text().split()) == 4 + 3
    fresh = retrobench.run("s.toml", plugins="unruly.py", add="stalls-once", cache=False)
    assert timeless(retrobench.load("r.jsonl")) == timeless(fresh)


def test_workers_have_one_blas_thread():
    def threads(problem, candidates):
        import threadpoolctl

        raise RuntimeError({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})

    assert run([threads], map="tent", n=1, starts=[0.3]).rows[0]["message"] == "RuntimeError: {1}"


def test_the_time_of_the_views_is_not_the_methods(monkeypatch):
    from retrobench import _clock

    ticks = iter(range(100))
    monkeypatch.setattr(_clock.time, "perf_counter", lambda: next(ticks))
    monkeypatch.setattr(_clock._stopped, "seconds", 0)
    began = _clock.now()
    with _clock.uncharged(), _clock.uncharged():
        for _ in range(50):
            next(ticks)
    assert _clock.now() - began == 2


def test_a_fit_that_dies_fails_only_its_own_method():
    class Dies:
        def fit(self, examples):
            os._exit(1)

        def score(self, problem, candidates):
            return candidates.values[:, 0]

    results = run([Dies, "bdm"], map="tent", n=3, starts=[0.1, 0.3], options={"jobs": 2})
    assert [row["status"] for row in results.rows] == ["crash", "ok"] * 2
    assert results.rows[0]["message"].startswith("in fit:")


def test_other_methods_run_while_one_is_fitted(tmp_path):
    class Patient:
        def fit(self, examples):
            while not (tmp_path / "scored").exists():
                time.sleep(0.01)

        def score(self, problem, candidates):
            return candidates.values[:, 0]

    def busy(problem, candidates):
        (tmp_path / "scored").touch()
        return candidates.values[:, 0]

    options = {"jobs": 2, "timeout": 2}
    results = run([Patient, busy], map="tent", n=3, starts=[0.1, 0.2, 0.25], options=options)
    assert [row["status"] for row in results.rows] == ["ok"] * 6


def test_a_map_with_a_missing_branch_is_an_error_and_never_a_rank():
    class Half(type(retrobench.plugin("map", "tent"))):
        def branches(self, y, xp):
            return [y / 2, y / 2]

    with pytest.raises(retrobench.HarnessError, match=r"0\.7 is not among the preimages"):
        run(["random"], map=Half, n=2, starts=[0.7])


def test_the_default_number_of_workers_fits_the_memory(monkeypatch):
    from types import SimpleNamespace

    from retrobench._run import capacity

    monkeypatch.setattr(capacity.loky, "cpu_count", lambda: 16)
    monkeypatch.setattr(capacity, "available_memory", lambda: 8 * 2**30)
    jobs = [capacity.default_jobs([SimpleNamespace(memory=size * 2**30)]) for size in (0, 2, 20)]
    assert jobs == [16, 3, 1]


def test_a_saved_traceback_does_not_name_the_home_folder(monkeypatch):
    def raises(problem, candidates):
        raise ValueError

    monkeypatch.setattr(Path, "home", lambda: Path(retrobench.__file__).parents[1])
    (row,) = run([raises], map="tent", n=2, starts=[0.3]).rows
    assert f'File "~{os.sep}retrobench{os.sep}' in row["traceback"]
