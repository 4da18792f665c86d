"""Times every map, ranker, forecaster and command, on small and large inputs, with peak memory."""

import itertools
import json
import shutil
import sys
import zlib
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import structs

import retrobench
from measuring import RETROBENCH, cost, fastest, main
from retrobench._results.header import describe_cells
from retrobench._suite.plan import Outcome
from retrobench._tracks.retrodiction.records import score_fields
from stranger import Cusp

STRANGER = str(Path(__file__).with_name("stranger.py"))
ONE_START = {"use": "decimal", "places": 3, "count": 1}


def names(kind):
    return [each["name"] for each in retrobench.catalogue(kind, plugins=STRANGER).records()]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def written(name, **suite):
    Path(name).write_text("\n".join(f"{key} = {toml(value)}" for key, value in suite.items()))
    return name


def run(*options, **suite):
    """The cost of a suite through the command line, and the seconds of a call in each cell."""
    command = ["run", written("suite.toml", **suite), "--no-cache", "--out", "r.jsonl"]
    spent = cost(RETROBENCH, *command, "--plugin", STRANGER, *options)
    results = retrobench.load("r.jsonl")
    return spent, [results.column("seconds")[cell].mean() for cell in results.cells.values()]


def maps():
    """µs a candidate through Python, and the bare zlib.compress of its text for scale."""

    def candidates(map, n, view="__len__", **case):
        (example,) = retrobench.examples({"map": map, "n": n, "starts": ONE_START, **case})
        return getattr(example.candidates, view)()

    for name in [each for each in names("maps") if each != "henon"]:  # it has but one branch
        n = {"chebyshev": 10, "cubic": 10, "sine-circle": 10, "coupled-logistic": 8}.get(name, 16)
        tree = partial(candidates, Cusp if name == "cusp" else name, n)
        texts = [text.encode() for text in tree("decimal")]
        times = fastest(
            tree,
            partial(tree, "decimal"),
            partial(tree, "decimal", digits=60),
            partial(tree, "bits"),
            lambda texts=texts: list(map(zlib.compress, texts)),
            repeats=3,
        )
        titles = ("tree", "with decimal()", "60 digits", "with bits()", "zlib.compress")
        yield {"map": name, "m": len(texts)} | {
            title: 1e6 * seconds / len(texts) for title, seconds in zip(titles, times, strict=True)
        }


def rankers():
    """Milliseconds a call on one worker, and the whole command's peak memory."""
    cases = {
        "cusp, n=6": {"map": "cusp", "n": 6, "starts": ONE_START | {"count": 30}},
        "cusp, n=16": {"map": "cusp", "n": 16},
        "cusp, n=20": {"map": "cusp", "n": 20},
        "Julia, n=16": {"map": "julia(c='-0.4+0.2j')", "n": 16, "starts": "0.11+0.23j"},
        "noise, n=16": {"map": "logistic(mu=3.99)", "n": 16, "noise": 1e-7},
        "60 digits, n=16": {"map": "skew-tent", "n": 16, "digits": 60},
    }
    suite = {"starts": ONE_START, "cases": list(cases.values())}
    suite["train"] = {"map": "logistic", "n": 7, "starts": ONE_START | {"count": 30}}
    for name in names("rankers"):
        spent, seconds = run("--jobs", 1, methods=name, **suite)
        each = {label: 1e3 * value for label, value in zip(cases, seconds, strict=True)}
        yield {"ranker": name, **each, "command (s)": spent.seconds, "MB": spent.megabytes}


def forecasters():
    """Seconds for a fit and 200 origins of 80 steps, and the whole command's peak memory."""
    np.save("million.npy", million())
    cases = {
        "cusp, 1,000": {"series": {"use": "orbit", "map": "cusp", "length": 1000}},
        "Henon with noise, 10,000": {"series": "henon", "noise": 0.003},
        "file, 1,000,000": {"series": {"use": "file", "path": "million.npy"}},
    }
    for name in [each for each in names("forecasters") if each != "chronos"]:  # it is an extra
        spent, seconds = run(
            "--jobs", 1, track="forecast", methods=name, cases=list(cases.values())
        )
        yield {
            "forecaster": name,
            **dict(zip(cases, seconds, strict=True)),
            "command (s)": spent.seconds,
            "MB": spent.megabytes,
        }


def million():
    """The Ricker map, seen through noise."""
    values = [0.3]
    for _ in range(10**6 - 1):
        values.append(values[-1] * np.exp(3 * (1 - values[-1])))
    return values + np.random.default_rng(0).normal(0, 0.001, 10**6)


def both_ways(label, command, call):
    """One job through the command line, and through Python once retrobench is imported."""
    timed = (
        f"import time; from retrobench import {call.partition('(')[0]}; "
        f"began = time.perf_counter(); str({call}); print(time.perf_counter() - began)"
    )
    line, python = cost(RETROBENCH, *command.split()), cost(sys.executable, "-c", timed)
    return {
        "job": label,
        "command (s)": line.seconds,
        "Python (s)": float(python.output),
        "MB": line.megabytes,
    }


def commands():
    """Every command that runs a plugin, on a small job and a large one."""
    np.savetxt(
        "million.csv", np.c_[np.arange(10**6), million()], "%.9g", ",", header="t,x", comments=""
    )
    starts = {"use": "uniform", "count": 10_000}
    written(
        "many.toml",
        methods=["stretch", "zlib-decimal"],
        cases={"map": "logistic", "n": 6, "starts": starts},
    )
    jobs = {
        "list": ("list", "catalogue()"),
        "new": ("new ranker one", "new('ranker', 'two')"),
        "check a ranker": ("check mdl", "check('mdl')"),
        "check a map": ("check chebyshev", "check('chebyshev')"),
        "check a forecaster": ("check polynomial", "check('polynomial')"),
        "run quick": ("run quick --out quick.jsonl", "run('quick', cache='other')"),
        "run quick, cached": ("run quick", "run('quick', cache='other')"),
        "run forecast-quick": (
            "run forecast-quick --no-cache",
            "run('forecast-quick', cache=False)",
        ),
        "run 10,000 starts": ("run many.toml --out many.jsonl", "run('many.toml', cache='other')"),
        "run 10,000 starts, cached": ("run many.toml", "run('many.toml', cache='other')"),
        "explain quick": ("explain quick.jsonl --method bdm", "explain('quick.jsonl', 'bdm')"),
        "explain 10,000 starts": (
            "explain many.jsonl --method stretch",
            "explain('many.jsonl', 'stretch')",
        ),
        "retrodict, n=3": (
            "retrodict --map logistic --n 3 --y 0.8811",
            "retrodict('logistic', 3, '0.8811')",
        ),
        "retrodict, n=20": (
            "retrodict --map logistic --n 20 --y 0.123456789012",
            "retrodict('logistic', 20, '0.123456789012')",
        ),
        "retrodict, n=1000": (
            "retrodict --map tent --n 1000 --y 0.48 --exact",
            "retrodict('tent', 1000, '0.48', exact=True)",
        ),
        "diagnose a map": ("diagnose logistic", "diagnose('logistic')"),
        "diagnose a CSV of a million": (
            "diagnose million.csv --column x",
            "diagnose('million.csv', column='x')",
        ),
        "diagnose a true orbit of a million": (
            "diagnose orbit(length=1000000)",
            "diagnose('orbit(length=1000000)')",
        ),
    }
    for label, job in jobs.items():
        yield both_ways(label, *job)


def own_numbers():
    """`retrodict` on floats from a loop, and `forecast` on a short file and a long one."""
    for n in (10, 40, 1000):
        y = 0.54321
        for _ in range(n):
            y = 4 * y * (1 - y)
        command = f"retrodict --map logistic --n {n} --y {y!r}"
        yield both_ways(f"retrodict a float, n={n}", command, f"retrodict('logistic', {n}, {y!r})")
    for length in (200, 10**6):
        np.savetxt("x.csv", million()[:length], "%.9g", header="x", comments="")
        command = "forecast x.csv --steps 20"
        yield both_ways(f"forecast, {length:,} samples", command, "forecast('x.csv', steps=20)")


def publishing():
    """The commands that check, follow and publish results."""
    results = retrobench.run("quick", out="quick.jsonl", cache=False)
    yield both_ways("verify quick", "verify quick.jsonl", "verify('quick.jsonl')")
    files = [f"{day}.jsonl" for day in range(10, 30)]
    for name in files:
        date = f"2026-01-{name[:2]}T00:00:00+00:00"
        run = structs.replace(results.header.runs[0], commit=name[:2] * 20, commit_date=date)
        header = structs.replace(results.header, runs=[run])
        retrobench.save(retrobench.Results(header, results.problems, results.scores), name)
    yield both_ways(
        "history of 20 runs of quick", f"history {' '.join(files)}", f"history(*{files})"
    )
    shutil.copytree(Path(__file__).parents[1] / "leaderboard", "board")
    yield both_ways("site of leaderboard/", "site board --out one", "site('board', out='two')")


def reading():
    """The commands that read results, on 10 methods in 10 cells."""
    methods = [{"use": "stretch", "label": f"method {k}"} for k in range(10)]
    case = {
        "map": ["logistic", "tent"],
        "n": [4, 5, 6, 7, 8],
        "starts": {"use": "uniform", "count": 10},
    }
    small = retrobench.run({"methods": methods, "cases": case}, cache=False)
    for rows in (10**3, 10**5, 10**6):
        retrobench.save(multiplied(small, rows // len(small.scores)), "r.jsonl")
        yield both_ways(
            f"leaderboard, {rows:,} rows", "leaderboard r.jsonl", "leaderboard('r.jsonl')"
        )
        yield both_ways(
            f"compare, {rows:,} rows", "compare r.jsonl r.jsonl", "compare('r.jsonl', 'r.jsonl')"
        )
        yield both_ways(
            f"report, {rows:,} rows", "report r.jsonl", "report('r.jsonl', out='r.html')"
        )


def multiplied(results, copies):
    """Results with so many copies of each problem, each with a start and ranks of its own."""
    rng, problems, scores = np.random.default_rng(0), [], []
    for copy, (index, original) in itertools.product(range(copies), enumerate(results.problems)):
        start = rng.random()
        names = {key: f"{getattr(original, key)}.{copy}" for key in ("problem", "question", "draw")}
        problem = structs.replace(original, **names, start=str(start), start_values=[start])
        problems.append(problem)
        for method, rank in enumerate(
            rng.integers(1, problem.m + 1, len(results.methods)).tolist()
        ):
            fields = score_fields(problem, Outcome("ok", [(rank, rank, rng.random())]), 0)
            score = results.score(index, method)
            scores.append(structs.replace(score, problem=problem.problem, **fields))
    header = structs.replace(results.header, cells=describe_cells(problems))
    return retrobench.Results(header, problems, scores)


def workers():
    """Seconds for a suite on one worker and on two."""
    for suite in ("paper-fig1", "standard"):
        one, two = (
            cost(RETROBENCH, "run", suite, "--no-cache", "--jobs", jobs, memory=False).seconds
            for jobs in (1, 2)
        )
        yield {"suite": suite, "one": one, "two": two, "times faster": one / two}


if __name__ == "__main__":
    main(__doc__, maps, rankers, forecasters, commands, own_numbers, publishing, reading, workers)
