"""What is ordinary in a script of one's own also works, and gives the same rows, in a worker."""

import contextlib
import itertools
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import retrobench
from retrobench._run import lane, process
from retrobench._run.jobs import Limits, Workplace
from support import mean, run, timeless

posix = pytest.mark.skipif(os.name != "posix", reason="it forks, or sends POSIX signals")
CASE = {"map": "tent", "n": 3, "starts": [0.1, 0.3]}
OFFER = "\nimport retrobench\n@retrobench.hookimpl\ndef retrobench_%s(): return {'mine': %s}\n"


@pytest.fixture
def run_file(write):
    def run_file(source, **options):
        plugin = write("lab/my-ranker.py", source + OFFER % ("rankers", "mine"))
        return run(["mine"], options={"plugins": plugin} | options, **CASE)

    return run_file


def test_the_order_of_a_set_and_draws_made_on_import_are_the_same_in_every_run(run_file):
    source = """
import random, numpy
DRAWN = random.random(), numpy.random.random()
def mine(problem, candidates): raise ValueError(list(set("abcdefghijkl")), DRAWN)
"""
    assert timeless(run_file(source)) == timeless(run_file(source))


def test_a_plugin_file_may_start_fresh_processes_that_run_its_functions(run_file):
    source = """
import multiprocessing, concurrent.futures
def negated(values): return -values
def mine(problem, candidates):
    global pool
    if "pool" not in globals():
        pool = concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    return pool.submit(negated, candidates.values[:, 0]).result()
"""
    assert not run_file(source).failures


def test_a_start_family_from_a_file_works_without_the_cache(write):
    source = "class Mine(type(__import__('retrobench').plugin('start', 'decimal'))): pass"
    plugin = write("my.py", source + OFFER % ("starts", "Mine"))
    case = CASE | {"starts": {"use": "mine", "count": 2}}
    assert not run(["random"], options={"plugins": plugin}, **case).failures


def test_a_plugin_that_changes_folder_as_it_is_imported_or_built_moves_nobody_else(run_file):
    source = """
import os
os.chdir(os.path.dirname(__file__))
class mine:
    def __init__(self): os.chdir("lab")
    def score(self, problem, candidates): return candidates.values[:, 0]
"""
    folder, writes_bytecode = Path.cwd(), sys.dont_write_bytecode
    assert not run_file(source, out="r.jsonl").failures
    assert (Path.cwd(), sys.dont_write_bytecode) == (folder, writes_bytecode)
    assert Path("r.jsonl").exists()


@posix
def test_junk_on_the_streams_closed_descriptors_and_stray_forks_cost_no_other_row():
    def junk(problem, candidates):
        for descriptor in (1, 2):
            os.write(descriptor, b"\x80\x04\xff\0")
        return candidates.values[:, 0] + len(sys.stdin.read())

    def closes(problem, candidates):
        os.closerange(0, 100)

    def forks(problem, candidates):
        os.fork()
        return candidates.values[:, 0]

    results = run(
        [junk, closes, forks], options={"timeout": 5}, **CASE | {"n": [2, 3], "starts": [0.3]}
    )
    assert [row["status"] for row in results.rows] == ["ok", "crash", "ok"] * 2
    assert mean(results, "junk", "rank") == mean(results, "forks", "rank")


def test_a_worker_that_hangs_before_it_reads_a_large_job_is_timed_out(write, monkeypatch):
    source = f"""
import os, time
time.sleep(0 if os.getpid() == {os.getpid()} else 100)
class mine:
    def __init__(self, ballast): pass
    def score(self, problem, candidates): pass
"""
    monkeypatch.setattr(lane, "STARTING", Limits(2, 2))
    plugin = write("my.py", source + OFFER % ("rankers", "mine"))
    method = {"use": "mine", "ballast": bytes(2**21), "label": "mine"}
    with pytest.raises(retrobench.HarnessError, match="a worker could not start"):
        run([method], options={"plugins": plugin}, **CASE)


def test_time_in_which_the_run_was_suspended_does_not_count(monkeypatch):
    worker = process.WorkerProcess(Workplace(Path.cwd(), ()))
    clock = itertools.chain([time.monotonic()], itertools.repeat(time.monotonic() + 1000))
    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with contextlib.closing(worker):
        assert worker.receive(Limits(60, 60))[0].status == "ok"


def test_explain_shows_a_fit_that_raises():
    class Unfit:
        def fit(self, examples):
            raise ValueError("no good")

        def score(self, problem, candidates):
            pass

    assert "no good" in str(retrobench.explain(run([Unfit], **CASE), Unfit, catch=True))
