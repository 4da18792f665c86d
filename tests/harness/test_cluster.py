import socket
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
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as running:
        remote = retrobench.run(suite, scheduler=running.scheduler_address, **options)
    assert not Path("armed").exists()
    assert timeless(remote) == timeless(local)


def test_a_scheduler_that_does_not_answer(write, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(retrobench.InputError, match="cannot reach a Dask scheduler"):
            retrobench.run(
                write("s.toml", SMALL), scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}"
            )
