"""What the shipped rankers achieve, on seeds that played no part in making them."""

import time
import tomllib
from importlib.resources import files

import mpmath
import numpy as np

import retrobench
from measuring import main, overall

SEEDS = (101, 202, 303)
PAPER = [
    "zlib-decimal",
    "zlib-binary",
    "bdm",
    "density",
    "high-density",
    "stretch",
    "gp-beam",
    "particle-filter",
]


def standard():
    """Mean log2 rank on `standard`: `mdl` against the best of the paper's rankers."""
    for seed in SEEDS:
        results = retrobench.run("standard", only=[*PAPER, "mdl"], seed=seed, cache=False)
        board = overall(retrobench.leaderboard(results))
        best, mdl = (
            min((board[name] for name in PAPER), key=lambda each: each["log2_rank"]),
            board["mdl"],
        )
        yield {
            "seed": seed,
            "best of the paper": best["method"],
            "its log2 rank": best["log2_rank"],
            "mdl": mdl["log2_rank"],
            "above the floor": mdl["above_floor"],
            "time, as a share of zlib-decimal's": mdl["seconds"] / board["zlib-decimal"]["seconds"],
        }


def noisy_bernoulli():
    """Mean rank at n = 15 with noise 1e-6, over the 99 starts of two places."""
    case = {"map": "bernoulli", "n": 15, "noise": 1e-6, "starts": "decimal"}
    for seed in SEEDS:
        results = retrobench.run(
            {"methods": ["mdl", "zlib-decimal"], "cases": case}, seed=seed, cache=False
        )
        board = overall(retrobench.leaderboard(results))
        yield {"seed": seed} | {name: board[name]["rank"] for name in results.methods}


def deep():
    """`levin` on `deep`."""
    for seed in SEEDS:
        results = retrobench.run("deep", only="levin", seed=seed, cache=False)
        levin = overall(retrobench.leaderboard(results))["levin"]
        yield {
            "seed": seed,
            "problems": len(results.rows),
            "found": sum(row["rank_lo"] == row["rank_hi"] for row in results.rows),
            "above the floor": levin["above_floor"],
            "mean seconds": levin["seconds"],
            "longest": results.column("seconds").max(),
        }


def ensemble():
    """Mean log2 rank of the default `ensemble`, and of its members."""
    methods = ["ensemble", "zlib-decimal", "bdm", "stretch"]
    for suite in ("standard", "quick"):
        table = tomllib.loads(files("retrobench_suites").joinpath(f"{suite}.toml").read_text())
        for seed in SEEDS:
            results = retrobench.run(table | {"methods": methods}, seed=seed, cache=False)
            board = overall(retrobench.leaderboard(results))
            yield {"suite": suite, "seed": seed} | {m: board[m]["log2_rank"] for m in methods}


def algebraic(rng, degree, height):
    """A root in (0, 1) of a polynomial whose coefficients are drawn from -height to height."""
    while True:
        coefficients = rng.integers(-height, height + 1, degree + 1).tolist()
        roots = [z.real for z in np.roots(coefficients) if not z.imag and 0.01 < z.real < 0.99]
        if roots and coefficients[0]:
            with mpmath.workdps(70):
                polynomial = np.poly1d(np.array(coefficients, dtype=object))
                return str(
                    mpmath.findroot(polynomial, roots[0], solver="newton", df=polynomial.deriv())
                )


def markov(rng, concentration):
    """Decimal digits from a chain whose rows are drawn from a Dirichlet distribution."""
    rows, digits = rng.dirichlet([concentration] * 10, 10), [rng.integers(10)]
    while len(digits) < 70:
        digits.append(rng.choice(10, p=rows[digits[-1]]))
    return "0." + "".join(map(str, digits))


def repeating(rng, period):
    return "0." + "".join(map(str, np.resize(rng.integers(10, size=period), 70)))


def counting(rng, places):
    first = rng.integers(10 ** (places - 1), 10**places)
    return "0." + "".join(map(str, range(first, first + 70)))[:70]


KINDS = [
    *(("integer-relation", algebraic, each) for each in [(2, 10), (3, 1000), (3, 10**5)]),
    *(("integer-relation", algebraic, each) for each in [(6, 100), (6, 1000), (7, 10)]),
    *(("digit-model", markov, (each,)) for each in (0.05, 0.2, 1)),
    *(("digit-model", repeating, (each,)) for each in (6, 18)),
    ("digit-model", counting, (3,)),
]


def reach():
    """Mean log2 rank of 40 starts on the logistic map at n = 10, where chance is 8.57."""
    rng = np.random.default_rng(SEEDS[0])
    for method, kind, sizes in KINDS:
        starts = sorted({kind(rng, *sizes) for _ in range(40)})
        row = {"method": method, "starts": f"{kind.__name__}{list(sizes)}"}
        for noise in (0, 1e-12):
            case = {"map": "logistic", "n": 10, "noise": noise, "starts": starts}
            results = retrobench.run({"methods": [method], "cases": case}, cache=False, jobs=1)
            row[f"noise {noise}"] = overall(retrobench.leaderboard(results))[method]["log2_rank"]
        yield row


def cost():
    """Microseconds of CPU for each candidate, once the candidates' digits are computed."""
    case = {"map": "logistic", "starts": {"use": "uniform", "count": 8}}
    for name in ["zlib-decimal", "mdl", "digit-model", "integer-relation", "portfolio"]:
        ranker, row = retrobench.ranker(name), {"ranker": name}
        for n in (8, 10, 12):
            seconds = []
            for each in retrobench.examples(case | {"n": n}):
                each.candidates.bits(), each.candidates.decimal()
                began = time.process_time()
                ranker.score(each.problem, each.candidates)
                seconds.append(time.process_time() - began)
            row[f"m = {2**n}"] = np.median(seconds) / 2**n * 1e6
        yield row


if __name__ == "__main__":
    main(__doc__, standard, noisy_bernoulli, deep, ensemble, reach, cost)
