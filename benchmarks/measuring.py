"""What the benchmarks share: clocks, peak memory, and printing sections as tables."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from tabulate import tabulate

RETROBENCH = str(Path(sys.executable).with_name("retrobench"))


def fastest(*calls, repeats=5, clock=time.perf_counter):
    """The least seconds of each call. They take turns, so a slow spell falls on all alike."""
    least = [float("inf")] * len(calls)
    for _ in range(repeats):
        for index, call in enumerate(calls):
            began = clock()
            call()
            least[index] = min(least[index], clock() - began)
    return least


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The most that the command and its workers held at one time."""
    output: str


def cost(*command, memory=True):
    """Runs a command, which must succeed."""
    peak, finished = 0, threading.Event()

    def watch(process):
        nonlocal peak
        while not finished.wait(0.05):
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))

    began = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    if memory:
        threading.Thread(target=watch, args=[process], daemon=True).start()
    output, errors = process.communicate()
    seconds = time.perf_counter() - began
    finished.set()
    if process.returncode:
        raise RuntimeError(f"{command} exited {process.returncode}:\n{errors[-2000:]}")
    return Cost(seconds, peak / 1e6, output)


def overall(board):
    """A leaderboard's records, by method."""
    return {each["method"]: each for each in board.records() if each["scope"] == "overall"}


def main(description, *sections):
    """Prints the rows that each chosen section yields. Each runs in an empty folder."""
    named = {section.__name__.replace("_", "-"): section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"{', '.join(named)} (default: all)")
    chosen = parser.parse_args().sections or list(named)
    if unknown := set(chosen) - set(named):
        parser.error(f"unknown section: {', '.join(sorted(unknown))}")
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            table = tabulate(list(named[name]()), "keys", "github", floatfmt=".4g")
        print(f"{name}: {named[name].__doc__}\n\n{table}\n", flush=True)
