"""A method that misbehaves costs only its own rows."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import gmpy2
import numpy as np
import psutil
import pytest

import retrobench
from support import SMALL, example, mean, rows_of, run, timeless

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
    note("calls", problem.y)
    note("pids", os.getpid())
    if "0.47" in candidates.decimal() and os.path.exists("stall"):
        note("pids", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"]).pid)
        time.sleep(1)  # The run saves the earlier answers meanwhile.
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
    ("sent", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGHUP", 130), ("SIGKILL", -9)]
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
    arguments += ["--jobs", "1", "--out", write("r.jsonl", "the last run"), "--force"]
    stall = write("stall", "")
    process = subprocess.Popen(
        [sys.executable, "-m", "retrobench", *arguments], stderr=subprocess.PIPE
    )
    wait_until(lambda: not stall.exists())
    process.send_signal(getattr(signal, sent))
    said = process.communicate(timeout=60)[1].decode()
    assert "Traceback" not in said
    assert ("--resume" in said) == (sent != "SIGKILL")
    assert process.returncode == status
    wait_until(lambda: all_gone("pids"))
    assert Path("r.jsonl").read_text() == "the last run"
    write("calls", "")
    cli(*arguments, "--resume")
    assert len(set(Path("calls").read_text().split())) == 3
    fresh = retrobench.run("s.toml", plugins="unruly.py", add="stalls-once", cache=False)
    assert timeless(retrobench.load("r.jsonl")) == timeless(fresh)


def test_workers_have_one_blas_thread():
    def threads(problem, candidates):
        import threadpoolctl

        raise RuntimeError({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})

    assert run([threads], map="tent", n=1, starts=[0.3]).rows[0]["message"] == "RuntimeError: {1}"


def test_the_time_of_the_views_is_not_the_methods(monkeypatch):
    from retrobench import _clock

    problem = example("logistic", 4, 0.3)
    time_now = [0.0]
    monkeypatch.setattr(_clock, "time", SimpleNamespace(perf_counter=lambda: time_now[0]))
    monkeypatch.setattr(_clock._stopped, "seconds", 0)
    unpack = np.unpackbits

    def slowly(*arguments, **options):
        time_now[0] += 100
        return unpack(*arguments, **options)

    monkeypatch.setattr(np, "unpackbits", slowly)
    began = _clock.now()
    problem.candidates.bits()
    time_now[0] += 2
    assert (time_now[0], _clock.now() - began) == (102, 2)


def test_time_outs_in_one_cell_cost_no_other_cell_in_either_order():
    def slow_when_deep(problem, candidates):
        time.sleep(100 if problem.n == 5 else 0)
        return candidates.values[:, 0]

    def statuses(depths):
        options = {"timeout": 0.5, "jobs": 2}
        starts = [0.11, 0.23, 0.37, 0.41]
        results = run([slow_when_deep], map="logistic", n=depths, starts=starts, options=options)
        return sorted(
            (row["n"], row["status"], row["rank"], row["message"]) for row in results.rows
        )

    first = statuses([5, 3])
    assert first == statuses([3, 5])
    assert [status for _, status, _, _ in first] == ["ok"] * 4 + ["timeout"] * 4


def test_what_a_method_does_to_its_process_touches_no_other(write):
    write("data.txt", "1")

    def meddles(problem, candidates):
        scores = int(Path("data.txt").read_text()) * candidates.values[:, 0]
        os.chdir("..")
        os.environ["DIRECTION"] = "-1"
        np.seterr(all="raise")
        gmpy2.get_context().precision = 2
        return scores

    def bystander(problem, candidates):
        direction = int(Path("data.txt").read_text()) * int(os.environ.get("DIRECTION", 1))
        return direction * candidates.values[:, 0]

    case = {"map": "logistic", "n": [3, 4], "starts": [0.11, 0.23]}
    together, alone = run([meddles, bystander], **case), run([bystander], **case)
    assert not together.failures
    for method in ("meddles", "bystander"):
        assert mean(together, method, "rank") == mean(alone, "bystander", "rank")


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_a_variant_that_fills_memory_fails_no_other_variant():
    class Hungry:
        def __init__(self, hoards=False):
            self.hoards = hoards

        def score(self, problem, candidates):
            import resource

            if self.hoards:
                limit = psutil.Process().memory_info().vms + 2**28
                resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
                sys.hoard = np.empty(2**28 - 2**25, np.uint8)
            else:
                np.empty(2**26, np.uint8)
            return candidates.values[:, 0]

    method = {"use": Hungry, "sweep": {"hoards": [True, False]}}
    results = run([method], map="tent", n=3, starts=[0.1, 0.3])
    assert [row["status"] for row in rows_of(results, "Hungry(hoards=false)")] == ["ok"] * 2


def test_a_crash_in_a_large_batch_names_its_problem():
    def dies_once(problem, candidates):
        if "0.35" in candidates.decimal():
            os._exit(1)
        return candidates.values[:, 0]

    results = run([dies_once], map="bernoulli", n=1, starts="decimal(places=2)")
    assert [(row["start"], row["status"]) for row in results.failures] == [
        ("0.35", "crash"),
        ("0.85", "crash"),
    ]


def test_modules_in_the_working_folder_do_not_hide_pythons_own(cli, write):
    for name in ("random", "pickle", "signal"):
        write(f"{name}.py", "raise SystemExit('a script of my own')")
    assert "zlib-decimal" in cli("run", write("s.toml", SMALL)).stdout


def test_a_run_whose_stderr_is_a_log_prints_progress(monkeypatch, capsys):
    from retrobench._run import progress

    def slow(problem, candidates):
        time.sleep(0.2)
        return candidates.values[:, 0]

    monkeypatch.setattr(progress, "LINE_SECONDS", 0.05)
    run([slow], map="tent", n=3, starts=[0.1, 0.3, 0.31])
    assert "retrobench: suite: 1 of 3 done after 0:00:" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/jobs/mine", "jobs/memory.max"),
        ("4:cpu,memory:/jobs/mine", "memory/jobs/memory.limit_in_bytes"),
    ],
)
def test_the_memory_limit_of_a_group_further_up_counts(write, monkeypatch, membership, file):
    from retrobench._run import capacity

    monkeypatch.setattr(capacity, "_MEMBERSHIPS", write("cgroup", f"1:pids:/other\n{membership}\n"))
    monkeypatch.setattr(capacity, "_CGROUPS", Path("groups"))
    write("groups/jobs/mine/memory.max", "max\n")
    write(f"groups/{file}", "1000000\n")
    assert capacity.available_memory() == 1_000_000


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
