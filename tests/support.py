"""Small suites, and results made up for the analysis to read."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from msgspec import structs

import retrobench
from retrobench._results.header import Header, Method, Run, describe_cells
from retrobench._results.results import Results
from retrobench._suite.plan import Outcome
from retrobench._tracks.retrodiction.records import SCHEMA, score_fields

ROOT = Path(__file__).parents[1]
STOCK_ZLIB = "ng" not in zlib.ZLIB_RUNTIME_VERSION
stock_zlib = pytest.mark.skipif(not STOCK_ZLIB, reason="zlib-ng compresses to other lengths")

SMALL = """
methods = ["zlib-decimal", "random"]

[[cases]]
map = "logistic"
n = 4
starts = [0.11, 0.23, 0.35, 0.47, 0.59, 0.61]
"""


def run(methods, *, seed=0, train=None, options=None, **case):
    """A suite of one case."""
    suite = {"methods": methods, "seed": seed, "cases": [case]}
    suite |= {"track": "forecast"} if "series" in case else {}
    suite |= {"train": train} if train else {}
    return retrobench.run(suite, **{"cache": False, "jobs": 1} | (options or {}))


def git(*arguments, cwd=None):
    settings = ["user.name=test", "user.email=test@example.org", "commit.gpgsign=false"]
    command = ["git", *(word for each in settings for word in ("-c", each)), *arguments]
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def installed(package):
    """An environment in which pip has installed the package, with no network."""
    site = Path("site").resolve()
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, package], check=True
    )
    return os.environ | {"PYTHONPATH": str(site)}


def example(map, n, start, **case):
    (only,) = retrobench.examples({"map": map, "n": n, "starts": [start], **case})
    return only


def rows_of(results, method):
    return [row for row in results.rows if row["method"] == method]


def mean(results, method, key):
    rows = rows_of(results, method)
    assert {row["status"] for row in rows} == {"ok"}, rows[0]["message"]
    return sum(row[key] for row in rows) / len(rows)


def timeless(results):
    return [row | {"seconds": None} for row in results.rows]


def overall(board):
    return {each["method"]: each for each in board.records() if each["scope"] == "overall"}


def ranked(score, problem, rank):
    """The score with another rank."""
    return structs.replace(score, **score_fields(problem, Outcome("ok", [(rank, rank, None)]), 0))


def made_up(ranks, *, m=1024, random=False, fields=None):
    """Results with these ranks: {method: {depth: [rank of each start]}}.

    `fields` gives, for some methods, other values for fields of their scores.
    """
    problems, scores = [], []
    for n, first in next(iter(ranks.values())).items():
        for index in range(len(first)):
            name = f"{n}-{index}"
            facts = {"problem": name, "question": name, "draw": str(index)}
            facts |= {"cell": f"tent n={n} listed", "map": "tent", "n": n, "family": "listed"}
            facts |= {"noise": 0.0, "observation_noise": 0.0, "digits": 30}
            facts |= {"branches": 2 if 2**n >= m else m}
            facts |= {"start": str(index), "start_values": [index / len(first)], "m": m}
            facts |= {"floor": None, "floor_log2_rank": None, "distance": 0.0}
            problems.append(problem := SCHEMA.problem(**facts))
            for method, cells in ranks.items():
                rank = int(cells[n][index])
                score = {"method": method, "problem": name, "status": "ok", "seconds": 0.001}
                score |= {"random": random, "message": ""}
                score |= score_fields(problem, Outcome("ok", [(rank, rank, None)]), 0)
                scores.append(SCHEMA.score(**score | (fields or {}).get(method, {})))
    run = Run(
        name="made-up",
        seed=0,
        command="retrobench run made-up",
        suite={},
        environment={"zlib_implementation": "zlib"},
    )
    header = Header(
        track="retrodiction",
        scoring_version=1,
        runs=[run],
        methods=[Method(label=method) for method in ranks],
        cells=describe_cells(problems),
    )
    return Results(header, problems, scores)


HOSTILE = [
    "<script>document.title='run'</script><img src=x>",
    "a|b *c* _d_ `e` [f](http://g) ~~h~~ &amp;",
    "[1] \\input{x} $\\frac{$ 50% #1 ^~ ñ 混沌",
    '=HYPERLINK("x")',
    "@SUM(A1)",
    "_red\x1b[31m\nline",
]
"""Names that would be markup, a formula or a terminal code if they were not kept text."""
