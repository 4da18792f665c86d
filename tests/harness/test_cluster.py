import contextlib
import socket
import threading
import time
from pathlib import Path

import pytest
from distributed import LocalCluster

import retrobench
from retrobench._run import cluster
from support import SMALL, timeless

PLUGIN = """
import os
from pathlib import Path
import psutil
import retrobench

def saboteur(problem, candidates):
    '''Kills the Dask worker that it runs under, once.'''
    trigger = Path(__file__).with_name("armed")
    if "0.35" in candidates.decimal() and trigger.exists():
        trigger.unlink()
        psutil.Process().parent().kill()
    return problem.rng.random(len(candidates))

@retrobench.hookimpl
def retrobench_rankers():
    return {"saboteur": saboteur, "exits": lambda problem, candidates: os._exit(1)}
"""
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "worker_dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


def test_a_cluster_that_loses_a_worker_gives_the_rows_of_a_local_run(write):
    def handed_over(problem, candidates):
        return candidates.log_stretch

    suite = write("s.toml", SMALL + '[[train]]\nmap = "tent"\nn = 4\nstarts = [0.3, 0.7]')
    options = {
        "plugins": write("my.py", PLUGIN),
        "add": ["saboteur", "exits", "learned", handed_over],
    }
    local = retrobench.run(suite, cache=False, **options)
    write("armed", "")
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
        remote = retrobench.run(suite, scheduler=running.scheduler_address, **options)
    assert not Path("armed").exists()
    assert timeless(remote) == timeless(local)


def test_a_worker_in_another_folder_reads_our_files_and_losing_the_last_one_is_an_error(
    write, monkeypatch, caplog
):
    def reads(problem, candidates):
        if Path("wait").exists():
            Path("waiting").touch()
            time.sleep(100)
        return int(Path("sign.txt").read_text()) * candidates.values[:, 0]

    def desert():
        while not Path("waiting").exists():
            time.sleep(0.05)
        running.scale(0)

    write("sign.txt", "+1")
    write("elsewhere/sign.txt", "-1")
    options = {"add": reads, "only": "reads", "cache": False}
    local = retrobench.run(write("s.toml", SMALL), **options)
    with contextlib.chdir("elsewhere"):
        running = LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK)
    with running:
        options["scheduler"] = running.scheduler_address
        assert timeless(retrobench.run("s.toml", **options)) == timeless(local)
        monkeypatch.setattr(cluster, "_DESERTED_SECONDS", 3)
        write("wait", "")
        threading.Thread(target=desert, daemon=True).start()
        with pytest.raises(retrobench.HarnessError, match="no workers left"):
            retrobench.run("s.toml", **options)


def test_a_scheduler_that_does_not_answer(write, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(retrobench.InputError, match="cannot reach a Dask scheduler"):
            retrobench.run(
                write("s.toml", SMALL), scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}"
            )
