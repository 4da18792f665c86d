"""What it costs a map to state `step` alone, and a small tree to be grown in a forest."""

import time
from functools import partial
from types import SimpleNamespace

import retrobench
from measuring import fastest, main
from retrobench._maps.locate import grow_and_locate
from retrobench._maps.observation import Experiment
from stranger import Cusp

DEPTHS = {
    "logistic": (6, 10, 16),
    "tent": (6, 10, 16),
    "chebyshev": (4, 7, 10),
    "cusp": (6, 10, 16),
}
LEAVES = 2**16
"""About so many leaves are timed at each depth."""


least_cpu_seconds = partial(fastest, repeats=3, clock=time.process_time)


def job(map, n, count, *, digits, together=True):
    """A call that grows `count` trees, finds their starts, and reads their digits if asked."""
    dynamics = retrobench.Dynamics(map)
    starts = [[dynamics.domain.point(f"random({seed + 1})")] for seed in range(count)]
    ys = Experiment(dynamics, n, 30).observe([start for (start,) in starts], [""] * count)
    batches = [slice(None)] if together else [slice(i, i + 1) for i in range(count)]

    def run():
        for batch in batches:
            for each in grow_and_locate(dynamics, n, 30, ys[batch], starts[batch]):
                if digits:
                    each.candidates.decimal()

    return run


def step_alone():
    """CPU time of a map stripped of `branches` and `derivative`, over that of the whole map."""
    for name, depths in DEPTHS.items():
        whole = Cusp() if name == "cusp" else retrobench.plugin("map", name)
        bare = SimpleNamespace(domain=whole.domain, step=whole.step)
        for n in depths:
            count = max(1, LEAVES // retrobench.Dynamics(whole).branch_count ** n)
            row = {"map": name, "n": n, "trees": count}
            for title, digits in (("tree", False), ("tree and digits", True)):
                ours, theirs = least_cpu_seconds(
                    *(job(m, n, count, digits=digits) for m in (bare, whole))
                )
                row[title] = ours / theirs
            yield row


def forests():
    """CPU time to grow a small tree and find its start, alone and among 500."""
    for name, n in (("bernoulli", 1), ("logistic", 6), ("julia", 6), ("logistic", 10)):
        map = retrobench.plugin("map", name)
        alone, together = least_cpu_seconds(
            job(map, n, 100, digits=False, together=False), job(map, n, 500, digits=False)
        )
        alone, together = 1e3 * alone / 100, 1e3 * together / 500
        yield {
            "map": name,
            "n": n,
            "alone (ms)": alone,
            "in a forest (ms)": together,
            "times faster": alone / together,
        }


if __name__ == "__main__":
    main(__doc__, step_alone, forests)
