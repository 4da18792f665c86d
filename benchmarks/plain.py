"""Retrodiction written the plain way, with mpmath and Fraction, one candidate at a time.

It shares no code with retrobench. The tests take it as their oracle, and the benchmarks as
their baseline.
"""

import itertools
import zlib
from fractions import Fraction

import mpmath
from mpmath import mpc, mpf


def long(value):
    return mpf(value.numerator) / value.denominator


class Logistic:
    def __init__(self, mu="4"):
        self.mu = long(Fraction(mu))

    def number(self, text):
        return long(Fraction(text))

    def step(self, x):
        return self.mu * x * (1 - x)

    def preimages(self, y):
        square = mpf(1) / 4 - y / self.mu
        if square < -(mpf(10) ** (10 - mpmath.mp.dps)):
            return []
        root = mpmath.sqrt(max(square, 0))
        return [mpf(1) / 2 - root, mpf(1) / 2 + root]

    def stretch(self, x):
        return abs(self.mu * (1 - 2 * x))


class Tent:
    number = Fraction

    def __init__(self, peak="1/2"):
        self.peak = Fraction(peak)

    def step(self, x):
        return x / self.peak if x <= self.peak else (1 - x) / (1 - self.peak)

    def preimages(self, y):
        return [y * self.peak, 1 - y * (1 - self.peak)]

    def stretch(self, x):
        return 1 / long(self.peak if x <= self.peak else 1 - self.peak)


class Beta:
    number = Fraction

    def __init__(self, beta="2"):
        self.beta = Fraction(beta)

    def step(self, x):
        return self.beta * x % 1

    def preimages(self, y):
        return [x for k in range(int(self.beta) + 1) if (x := (y + k) / self.beta) < 1]

    def stretch(self, x):
        return long(self.beta)


class Julia:
    def __init__(self, c=("0.01", "0.03")):
        self.c = self.number(c)

    def number(self, pair):
        return mpc(*(long(Fraction(part)) for part in pair))

    def step(self, z):
        return z * z + self.c

    def preimages(self, y):
        root = mpmath.sqrt(y - self.c)
        return [root, -root]

    def stretch(self, z):
        return abs(2 * z) ** 2


MAPS = {
    "logistic": Logistic,
    "tent": Tent,
    "skew-tent": Tent,
    "bernoulli": Beta,
    "beta": Beta,
    "julia": Julia,
}


def rounded(x, scale):
    """Each coordinate times `scale`, to the nearest whole number."""
    if isinstance(x, Fraction):
        return (round(x * scale),)
    parts = (x.real, x.imag) if isinstance(x, mpc) else (x,)
    return tuple(int(mpmath.nint(part * scale)) for part in parts)


def candidates(f, start, n, digits=30):
    """The distinct preimages in ascending order, and the index of the start among them."""
    y = start
    for _ in range(n):
        y = f.step(y)
    level = [y]
    for _ in range(n):
        level = [x for parent in level for x in f.preimages(parent)]
    distinct = {rounded(x, 10**digits): x for x in level}
    keys = sorted(distinct)
    return [distinct[key] for key in keys], keys.index(rounded(start, 10**digits))


def decimal(x, digits=30):
    def text(whole):
        body = f"{abs(whole) // 10**digits}.{abs(whole) % 10**digits:0{digits}}"
        return "-" * (whole < 0) + body.rstrip("0").rstrip(".")

    return ",".join(map(text, rounded(x, 10**digits)))


def bits(x):
    return "".join(f"{abs(whole) % 2**96:096b}" for whole in rounded(x, 2**96))


def zlib_decimal(f, points, n):
    return [len(zlib.compress(decimal(x).encode())) for x in points]


def log_stretch(f, points, n):
    logs = []
    for x in points:
        product = mpf(1)
        for _ in range(n):
            product, x = product * f.stretch(x), f.step(x)
        logs.append(float(mpmath.log(product)))
    return logs


def density(f, points, n):
    """On a line: minus the distance to the nearest neighbour."""
    gaps = [mpmath.inf, *(b - a for a, b in itertools.pairwise(points)), mpmath.inf]
    return [-min(pair) for pair in itertools.pairwise(gaps)]


def tie(scores, index):
    return 1 + sum(s < scores[index] for s in scores), sum(s <= scores[index] for s in scores)


def pybdm_one_dimensional():
    """pybdm's own default. It wants `pkg_resources` only to open its data, so it is lent that."""
    import importlib.resources
    import sys
    import types
    import unittest.mock

    def resource_stream(package, name):
        return importlib.resources.files(package).joinpath(name).open("rb")

    stand_in = types.SimpleNamespace(resource_stream=resource_stream)
    with unittest.mock.patch.dict(sys.modules, pkg_resources=stand_in):
        import pybdm

        return pybdm.BDM(ndim=1)
