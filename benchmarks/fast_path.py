"""Retrodiction's speed beside the plain implementation, and beside the bare library calls."""

import random
import time
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import mpmath
import numpy as np

import plain
import retrobench
from measuring import RETROBENCH, cost, fastest, main
from retrobench._api.running import planned
from retrobench._suite.suite import Document

STARTS = {"logistic": "0.37", "tent": "0.37", "bernoulli": "0.37", "julia": ("0.05", "0.025")}
PLAIN_DIGITS = 60
"""The baseline's precision: enough for 30 places of these problems, with none to spare."""
JULIA_DIGITS = 120


def solver(name, map, n):
    """A call that goes from y to every score as a worker does: the tree, its views, the ranker."""
    case = {"map": map, "n": n, "starts": [STARTS[map]]}
    plan = planned(Document.read({"methods": name, "cases": case}))[-1]
    ranker = retrobench.ranker(name)

    def scores():
        (session,) = plan.open(plan.questions)
        return ranker.score(session.problem(None), session.candidates)

    return scores


def plain_scores(score, f, start, n):
    with mpmath.workdps(JULIA_DIGITS if isinstance(start, tuple) else PLAIN_DIGITS):
        points, index = plain.candidates(f(), f().number(start), n)
        return plain.tie(score(f(), points, n), index)


def paper_fig1():
    """The whole run on two workers, against one plain process on one in twenty of its problems."""
    run = cost(RETROBENCH, "run", "paper-fig1", "--no-cache", "--jobs", 2, "--out", "r.jsonl")
    cells = defaultdict(list)
    for row in retrobench.load("r.jsonl").rows:
        cells[row["map"], row["n"]].append(row)
    rng, baseline = random.Random(0), 0
    for (map, n), rows in cells.items():
        sample = rng.sample(rows, len(rows) // 20)
        began = time.perf_counter()
        for row in sample:
            f, start = plain.MAPS[map], row["start"]
            if map == "julia":
                start = tuple(str(value) for value in row["start_values"])
                f = partial(f, rng.choices(["-0.03", "-0.01", "0.01", "0.03"], k=2))
            ranks = plain_scores(plain.zlib_decimal, f, start, n)
            assert map == "julia" or ranks == (row["rank_lo"], row["rank_hi"])
        baseline += (time.perf_counter() - began) * len(rows) / len(sample)
    yield {"plain (s)": baseline, "ours (s)": run.seconds, "times faster": baseline / run.seconds}


def bare_calls():
    """One problem at n = 16 on one core, tree included, against the library's calls alone."""
    pybdm = plain.pybdm_one_dimensional()
    for map, start in STARTS.items():
        (example,) = retrobench.examples({"map": map, "n": 16, "starts": [start]})
        texts = [text.encode() for text in example.candidates.decimal()]
        bits = example.candidates.bits().astype(int)
        bare, ours, our_bdm = fastest(
            lambda texts=texts: [len(zlib.compress(text)) for text in texts],
            solver("zlib-decimal", map, 16),
            solver("bdm", map, 16),
            repeats=15,
        )
        began = time.perf_counter()
        values = [pybdm.bdm(row) for row in bits]
        theirs = time.perf_counter() - began
        yield {
            "map": map,
            "zlib.compress (s)": bare,
            "zlib-decimal, as a multiple": ours / bare,
            "pybdm (s)": theirs,
            "bdm, times faster": theirs / our_bdm,
            "largest difference": np.abs(solver("bdm", map, 16)() - values).max(),
        }


def float_rankers():
    """The logistic map at n = 20, where these read no digits."""
    for name, score in (("stretch", plain.log_stretch), ("density", plain.density)):
        (ours,) = fastest(solver(name, "logistic", 20))
        baseline = partial(plain_scores, score, plain.Logistic, STARTS["logistic"], 20)
        (theirs,) = fastest(baseline, repeats=1)
        yield {"ranker": name, "plain (s)": theirs, "ours (s)": ours, "times faster": theirs / ours}


def growth():
    """`retrobench run` of zlib-decimal on one problem, start-up included."""
    for map, start in (("logistic", "0.37"), ("tent", "0.37"), ("julia", "0.05+0.025j")):
        for n in (18, 20, 22, 24):
            case = f'map = "{map}", n = {n}, starts = "{start}"'
            Path("s.toml").write_text(f'methods = "zlib-decimal"\ncases = [{{ {case} }}]')
            run = cost(RETROBENCH, "run", "s.toml", "--no-cache")
            each = 1e6 * run.seconds / 2**n
            yield {
                "map": map,
                "n": n,
                "s": run.seconds,
                "µs a candidate": each,
                "MB": run.megabytes,
            }


if __name__ == "__main__":
    main(__doc__, paper_fig1, bare_calls, float_rankers, growth)
