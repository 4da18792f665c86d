"""What a row costs when the method does nothing, beside benchopt."""

import shutil
from pathlib import Path

from measuring import RETROBENCH, cost, fastest, main

BENCHOPT = Path(RETROBENCH).with_name("benchopt")

PLUGIN = """
import retrobench

class Nothing:
    cacheable = True
    def __init__(self, k: int = 0): pass
    def score(self, problem, candidates): return [0] * len(candidates)

@retrobench.hookimpl
def retrobench_rankers(): return {"nothing": Nothing}
"""
# With an odd size no two starts share y, so every row is a call.
SUITE = """
methods = [{{ use = "nothing", sweep.k = {methods} }}]
cases = [{{ map = "bernoulli", n = 1, starts = {{ use = "grid", size = {problems} }} }}]
"""
BENCHOPT_FILES = {
    "objective.py": """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name = "nothing"
    sampling_strategy = "run_once"
    def set_data(self): pass
    def get_objective(self): return dict()
    def get_one_result(self): return dict(answer=0)
    def evaluate_result(self, answer): return 0.0
""",
    "datasets/nothing.py": """
from benchopt import BaseDataset
class Dataset(BaseDataset):
    name = "nothing"
    parameters = dict(index=list(range({problems})))
    def get_data(self): return dict()
""",
    "solvers/nothing.py": """
from benchopt import BaseSolver
class Solver(BaseSolver):
    name = "nothing"
    parameters = dict(k={methods})
    def set_objective(self): pass
    def run(self, _): pass
    def get_result(self): return dict(answer=0)
""",
}


def ours(**size):
    Path("nothing.py").write_text(PLUGIN)
    Path("suite.toml").write_text(SUITE.format(**size))
    return [RETROBENCH, "run", "suite.toml", "--plugin", "nothing.py", "--jobs", 1]


def theirs(**size):
    for name, text in BENCHOPT_FILES.items():
        Path("theirs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("theirs", name).write_text(text.format(**size))
    return [BENCHOPT, "run", "theirs", "--no-plot", "--n-jobs", 1]


def cold_and_cached(tool, **size):
    """The least seconds of three runs with an empty cache, and of three with a full one."""
    command, times = tool(**size), []
    for _ in range(3):
        for cache in (".retrobench-cache", "theirs/__cache__"):
            shutil.rmtree(cache, ignore_errors=True)
        times.append([cost(*command, memory=False).seconds for _ in range(2)])
    return map(min, zip(*times, strict=True))


def rows():
    """Milliseconds for each further row, on one worker: a large run less a run of one problem."""
    for count in (10, 1):
        methods, each = list(range(count)), {}
        for tool, problems in ((theirs, 300 // count + 1), (ours, 10_000 // count + 1)):
            small = cold_and_cached(tool, methods=methods, problems=1)
            large = cold_and_cached(tool, methods=methods, problems=problems)
            added = (problems - 1) * count
            each[tool] = [1e3 * (b - a) / added for a, b in zip(small, large, strict=True)]
        for state, their, our in zip(("empty", "full"), each[theirs], each[ours], strict=True):
            yield {
                "methods": count,
                "cache": state,
                "benchopt": their,
                "ours": our,
                "times less": their / our,
            }


def start_up():
    """Seconds for --help."""
    their, our = fastest(
        lambda: cost(BENCHOPT, "--help", memory=False),
        lambda: cost(RETROBENCH, "--help", memory=False),
    )
    yield {"benchopt": their, "ours": our, "times faster": their / our}


if __name__ == "__main__":
    main(__doc__, rows, start_up)
