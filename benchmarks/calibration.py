"""Whether the probabilities of `retrodict` come true, and how far its searches reach."""

import itertools
import math
import time
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import gmpy2
import mpmath
import numpy as np

import retrobench
from measuring import RETROBENCH, cost, main
from retrobench_plugins.rankers.language.forms import CLOSED_FORMS

STEPS = {
    "logistic": lambda x: 4 * x * (1 - x),
    "logistic(mu=3.9)": lambda x: type(x)("3.9") * x * (1 - x),
    "tent": lambda x: 2 * min(x, 1 - x),
    "bernoulli": lambda x: 2 * x % 1,
    "skew-tent": lambda x: min(x / type(x)("0.3"), (1 - x) / (1 - type(x)("0.3"))),
    "beta": lambda x: type(x)("1.8") * x % 1,
}
"""Each takes a float, a Fraction or an mpf."""
BANDS = (0, 0.05, 0.2, 0.5, 0.8, 0.97, 1)
LONGEST = 40


@dataclass(frozen=True)
class Trial:
    map: str
    n: int
    places: int


def looped(step, x, n):
    for _ in range(n):
        x = step(x)
    return x


def count_from(rng, offset, power=1):
    """A count of 1 or more, with P(count ≥ k) = (offset / (k + offset − 1))^power."""
    return math.floor(offset / (1 - rng.random()) ** (1 / power) - offset) + 1


def start_from_the_prior(rng):
    """A number in [0, 1) as docs/retrodict.md states the prior; None if it has no description."""
    form = rng.choice(
        ["decimal", "binary", "fraction", "closed", None], p=[0.35, 0.05, 0.25, 0.15, 0.2]
    )
    if form in ("decimal", "binary"):
        base, usual = (10, 4) if form == "decimal" else (2, 8)
        if (places := count_from(rng, usual) - 1) > LONGEST:
            return None
        digits = [*rng.integers(base, size=max(places - 1, 0)), rng.integers(1, base)][:places]
        value = sum(Fraction(int(digit), base**place) for place, digit in enumerate(digits, 1))
        return retrobench.Number(value)
    if form == "fraction":
        q = min(count_from(rng, 9, 0.5) + 1, 2**62)
        p = int(rng.integers(1, q))
        return retrobench.Number(Fraction(p, q)) if math.gcd(p, q) == 1 else None
    if form == "closed":
        table = CLOSED_FORMS.table(math.inf)
        index = np.searchsorted(np.cumsum(2**-table.bits), 0.15 * rng.random())
        return table.number(index) if index < len(table) else None
    return None


def end_of(trial, start, rng):
    """y as a user would give it: exact, from floats or from another float loop, and rounded."""
    step, way = STEPS[trial.map], rng.choice(["exact", "float", "other"], p=[0.5, 0.4, 0.1])
    if way == "other" and trial.map == "logistic":
        step = lambda x: 4 * x - 4 * x * x  # noqa: E731
    with mpmath.workprec(400 + 2 * trial.n):
        if start is None:
            x = mpmath.mpf(int.from_bytes(rng.bytes(256))) / 2**2048
        elif start.rational is None:
            x = mpmath.mpf(str(_digits(start, trial.n)))
        else:
            x = Fraction(int(start.rational.numerator), int(start.rational.denominator))
            x = mpmath.mpf(x.numerator) / x.denominator if "logistic" in trial.map else x
        return f"{float(looped(step, x if way == 'exact' else float(x), trial.n)):.{trial.places}f}"


def _digits(start, n):
    with gmpy2.context(precision=400 + 2 * n):
        return start.value()


def rows_and_outcomes(trials, rng, **options):
    """For every described row of every trial, its probability and whether it held the start."""
    for trial in trials:
        start = start_from_the_prior(rng)
        found = retrobench.retrodict(
            trial.map, trial.n, end_of(trial, start, rng), progress=False, **options
        )
        rows = defaultdict(list)
        for each in found.starts:
            if each.described:
                rows[each.row, each.row_probability].append(retrobench.Number(each.start))
        yield from ((chance, start in starts) for (_, chance), starts in rows.items())


def mixed_trials(rng, count, places=(3, 4, 5, 6, 7)):
    maps, depths = list(STEPS), (6, 12, 28, 36)
    return [
        Trial(str(rng.choice(maps)), int(rng.choice(depths)), int(rng.choice(places)))
        for _ in range(count)
    ]


def calibration(count=700):
    """Rows for starts drawn from the prior, by the probability that they were given."""
    rng = np.random.default_rng(20)
    chances, right = np.array(list(rows_and_outcomes(mixed_trials(rng, count), rng, tries=10**5))).T
    for low, high in itertools.pairwise(BANDS):
        band = (chances > low) & (chances <= high)
        yield {
            "probability": f"{low} to {high}",
            "rows": int(band.sum()),
            "mean probability": chances[band].mean(),
            "share right": right[band].mean(),
        }


def confident_share(trial, rng, count, **options):
    """The share of random y whose top row is given more than one half."""
    confident = 0
    for y in rng.uniform(0.1, 0.97, count):
        found = retrobench.retrodict(
            trial.map, trial.n, f"{y:.{trial.places}f}", progress=False, **options
        )
        confident += any(each.row_probability > 0.5 for each in found.starts)
    return confident / count


def random_y(count=60):
    """The share of random y that get a top row above one half."""
    rng = np.random.default_rng(21)
    for name, n in [("logistic", 10), ("logistic", 45), ("tent", 30), ("bernoulli", 10)]:
        shares = {
            f"{places} places": confident_share(Trial(name, n, places), rng, count, tries=10**5)
            for places in (2, 4, 6)
        }
        yield {"map": name, "n": n, **shares}


def sweep():
    """CPU seconds and descriptions covered by default, for a y that no description explains."""
    maps = ["logistic", "skew-tent", "chebyshev", "cubic", "ricker", "sine-circle"]
    for name in maps:
        began = time.process_time()
        found = retrobench.retrodict(name, 40, "0.6180127454196324", progress=False)
        tried = {f"tried, {way}": found.tried[way] for way in ("exact", "float64")}
        yield {"map": name, "n": 40, **tried, "CPU seconds": time.process_time() - began}


def memory():
    """The peak memory of the command, as it tries more and more descriptions."""
    for tries in (10**6, 10**7, 10**8):
        question = ["--map", "logistic", "--n", 25, "--y", "0.61801274541963240123456789"]
        spent = cost(RETROBENCH, "retrodict", *question, "--tries", tries)
        assert f"tried: {tries:,}" in spent.output
        yield {"tries": tries, "megabytes": spent.megabytes}


def backward(count=8):
    """Decimals and fractions of 12 digits, from their exact y at n = 1000."""
    rng = np.random.default_rng(22)
    for name, kind in itertools.product(
        ["tent", "bernoulli", "skew-tent", "beta"], ["decimal", "fraction"]
    ):
        found, seconds = 0, []
        for _ in range(count):
            q = 10**12 if kind == "decimal" else int(rng.integers(10**11, 10**12))
            start = Fraction(int(rng.integers(q)), q)
            y, began = looped(STEPS[name], start, 1000), time.process_time()
            starts = retrobench.retrodict(name, 1000, y, top=10_000, progress=False).starts
            seconds.append(time.process_time() - began)
            found += str(retrobench.Number(start)) in {each.start for each in starts}
        yield {
            "map": name,
            "start": kind,
            "found": found,
            "of": count,
            "median CPU seconds": np.median(seconds),
            "most CPU seconds": max(seconds),
        }


if __name__ == "__main__":
    main(__doc__, calibration, random_y, sweep, memory, backward)
