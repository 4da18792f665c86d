"""Series whose nature is known: chaotic ones with their exponents, and others.

The kinds are in two halves. `diagnose` was developed on the first, and is measured on the second.
"""

# ruff: noqa: E501 - each system stays on one line

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.signal import lfilter, sawtooth


@dataclass(frozen=True)
class Known:
    kind: str
    values: np.ndarray
    exponent: float | None = None
    """In nats a sample. None if the series is not chaotic."""


def _ikeda(x, y):
    turn = 0.4 - 6 / (1 + x * x + y * y)
    cos, sin = np.cos(turn), np.sin(turn)
    return 1 + 0.9 * (x * cos - y * sin), 0.9 * (x * sin + y * cos)


def _halvorsen(*state):
    turned = (state[i:] + state[:i] for i in range(3))
    return [-1.27 * x - 4 * y - 4 * z - y * y for x, y, z in turned]


def _mackey_glass(*past):
    """A step of 1, with the history as the state."""
    feed = [0.2 * x / (1 + x**10) for x in past[-2:]]
    return (past[0] * np.exp(-0.1) + 0.9516 * (feed[0] + feed[1]) / 2, *past[:-1])


# A step and a start.
MAPS = {
    "development": {
        "logistic 4": (lambda x: [3.9999 * x * (1 - x)], [0.3]),
        "logistic 3.7": (lambda x: [3.7 * x * (1 - x)], [0.3]),
        "logistic 3.6": (lambda x: [3.6 * x * (1 - x)], [0.3]),
        "tent": (lambda x: [1.9 * np.minimum(x, 1 - x)], [0.3]),
        "shift": (lambda x: [(2.3 * x + 0.1) % 1], [0.3]),
        "Ricker": (lambda x: [20 * x * np.exp(-x)], [0.3]),
        "Henon": (lambda x, y: (1 - 1.4 * x * x + y, 0.3 * x), [0.1, 0.1]),
        "Ikeda": (_ikeda, [0.1, 0.1]),
        "Mackey-Glass": (_mackey_glass, [0.9] * 18),
    },
    "held out": {
        "sine": (lambda x: [0.97 * np.sin(np.pi * x)], [0.3]),
        "cubic": (lambda x: [2.8 * x * (1 - x * x)], [0.3]),
        "Gauss": (lambda x: [np.exp(-6.2 * x * x) - 0.5], [0.1]),
        "cusp": (lambda x: [1 - 1.95 * np.sqrt(abs(x))], [0.3]),
        "Chebyshev": (lambda x: [0.999 * np.cos(4 * np.arccos(x))], [0.3]),
        "Lozi": (lambda x, y: (1 - 1.7 * abs(x) + 0.5 * y, x), [0.1, 0.1]),
        "Holmes": (lambda x, y: (y, -0.2 * x + 2.77 * y - y**3), [1.5, 0.1]),
        "Tinkerbell": (
            lambda x, y: (x * x - y * y + 0.9 * x - 0.6 * y, 2 * x * y + 2 * x + 0.5 * y),
            [-0.72, -0.64],
        ),
        "Burgers": (lambda x, y: (0.75 * x - y * y, 1.75 * y + x * y), [-0.1, 0.1]),
        "delayed logistic": (lambda x, y: (2.27 * x * (1 - y), x), [0.01, 0.01]),
    },
}
# A field, a start, and a step that is about a fortieth of an oscillation.
FLOWS = {
    "development": {
        "Lorenz": (lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z), [1, 1, 20], 0.02),
        "Rossler": (lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)), [1, 1, 0], 0.12),
        "Chen": (lambda x, y, z: (35 * (y - x), 28 * y - 7 * x - x * z, x * y - 3 * z), [1, 1, 20], 0.012),
        "Thomas": (lambda x, y, z: (np.sin(y) - 0.18 * x, np.sin(z) - 0.18 * y, np.sin(x) - 0.18 * z), [1, 0, 0], 0.4),
        "Sprott B": (lambda x, y, z: (y * z, x - y, 1 - x * y), [0.1, 0.1, 0.1], 0.15),
        "Ueda": (lambda x, y, t: (y, 7.5 * np.cos(t) - 0.05 * y - x**3, t * 0 + 1), [2.5, 0, 0], 0.07),
    },
    "held out": {
        "Halvorsen": (_halvorsen, [-5, 0, 0], 0.025),
        "Rucklidge": (lambda x, y, z: (6.7 * y - 2 * x - y * z, x, y * y - z), [1, 0, 4.5], 0.08),
        "Arneodo": (lambda x, y, z: (y, z, 5.5 * x - 3.5 * y - z - x**3), [0.2, 0.2, 0.2], 0.08),
        "Shimizu-Morioka": (lambda x, y, z: (y, x - 0.75 * y - x * z, x * x - 0.45 * z), [0.1, 0.1, 0.1], 0.25),
        "Lu": (lambda x, y, z: (36 * (y - x), 20 * y - x * z, x * y - 3 * z), [1, 1, 20], 0.015),
        "Duffing": (lambda x, y, t: (y, x - x**3 - 0.25 * y + 0.4 * np.sin(t), t * 0 + 1), [0.2, 0, 0], 0.15),
        "Sprott P": (lambda x, y, z: (2.7 * y + z, y * y - x, x + y), [0.05, 0.05, 0.05], 0.12),
        "Sprott jerk": (lambda x, y, z: (y, z, abs(x) - 1 - y - 0.6 * z), [0, 0, 0], 0.18),
        "Sprott S": (lambda x, y, z: (-x - 4 * y, x + z * z, 1 + x), [0.05, 0.05, 0.05], 0.1),
    },
}  # fmt: skip
_COPIES = 16


def orbits(step, start, length, rng):
    """Time × coordinate × copy, and the exponent by Benettin's method, from twins of each copy."""
    state = np.array(start, float)[:, None] + 1e-3 * rng.random((len(start), _COPIES))
    state = np.hstack([state, state + 1e-9])
    kept, growth = np.empty((length, min(len(start), 2), _COPIES)), np.zeros(_COPIES)
    for time in range(-1000, length):
        state = np.array(step(*state))
        own, apart = state[:, :_COPIES], state[:, _COPIES:] - state[:, :_COPIES]
        size = np.sqrt((apart**2).sum(axis=0)) / 1e-9
        state[:, _COPIES:] = own + apart / size
        if time >= 0:
            kept[time], growth = own[:2], growth + np.log(size)
    return kept, float(np.median(growth)) / length


def runge_kutta(field, dt):
    def step(*state):
        state, slopes = np.array(state), [0]
        for share in (0, 0.5, 0.5, 1):
            slopes.append(np.array(field(*(state + share * dt * slopes[-1]))))
        return state + dt / 6 * (slopes[1] + 2 * slopes[2] + 2 * slopes[3] + slopes[4])

    return step


def chaotic(half, each, seed):
    """Clean series of one coordinate: 500 to 5,000 samples of a map, 3,000 to 12,000 of a flow."""
    rng = np.random.default_rng(seed)
    for kind, (step, start) in MAPS[half].items():
        slow = len(start) > 3
        values, exponent = orbits(step, start, 12_000 if slow else 5000, rng)
        for copy in range(each):
            length = rng.choice([5000, 12_000] if slow else [500, 1000, 2000, 5000])
            yield Known(kind, values[:length, copy % values.shape[1], copy], exponent)
    for kind, (field, start, dt) in FLOWS[half].items():
        values, exponent = orbits(runge_kutta(field, dt), start, 12_000, rng)
        for copy in range(each):
            stride, length = rng.choice([1, 2, 4]), rng.choice([6000, 12_000] * 2)
            length = 12_000 if stride == 4 else length
            yield Known(kind, values[:length:stride, copy % 2, copy], exponent * stride)


def _iterated(step, noise):
    values = np.full(len(noise) + 2, 0.3)
    for time, shock in enumerate(noise):
        values[time + 2] = step(values[time + 1], values[time], shock)
    return values[2:]


def _garch(noise):
    variance = _iterated(lambda v, _, e: 0.05 + (0.85 + 0.12 * e * e) * v, noise)
    return np.sqrt(variance[:-1]) * noise[1:]


def _resonance(noise, period, radius):
    return lfilter([1], [1, -2 * radius * np.cos(2 * np.pi / period), radius**2], noise)


def _coloured(noise, power):
    spectrum = np.fft.rfft(noise)
    return np.fft.irfft(spectrum / np.arange(1, len(spectrum) + 1) ** (power / 2))


@cache
def _cycle(kind):
    fields = {
        "van der Pol": (lambda x, y: (y, 3 * (1 - x * x) * y - x), [1, 0], 0.1),
        "Rossler": (lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 4)), [1, 1, 0], 0.17),
        "Brusselator": (lambda x, y: (1 + x * x * y - 4 * x, 3 * x - x * x * y), [1, 1], 0.1),
        "Lorenz": (lambda x, y, z: (10 * (y - x), x * (160 - z) - y, x * y - 8 / 3 * z), [1, 1, 150], 0.01),
    }  # fmt: skip
    field, start, dt = fields[kind]
    return orbits(runge_kutta(field, dt), start, 6000, np.random.default_rng(0))[0][1000:, 0, 0]


# Each takes times, white noise, a phase that has a random period, and a random share from 0 to 1.
OTHERS = {
    "development": {
        "white noise": lambda t, e, a, u: e,
        "AR(1)": lambda t, e, a, u: lfilter([1], [1, -0.5 - 0.49 * u], e),
        "resonance": lambda t, e, a, u: _resonance(e, 5 + 40 * u, 0.99),
        "random walk": lambda t, e, a, u: e.cumsum(),
        "twice summed noise": lambda t, e, a, u: e.cumsum().cumsum(),
        "cubed AR(1)": lambda t, e, a, u: lfilter([1], [1, -0.9], e) ** 3,
        "smoothed noise": lambda t, e, a, u: np.convolve(e, np.hanning(10 + int(40 * u)) ** 3, "same"),
        "trend and season": lambda t, e, a, u: t / 9 + t * t / 3e4 + 3 * np.sin(t * np.pi / 6) + u * e / 2,
        "noisy sine": lambda t, e, a, u: np.sin(a) + u**3 * e,
        "two sines": lambda t, e, a, u: np.sin(a) + u * np.sin(a * 0.618),
        "chirp": lambda t, e, a, u: np.sin(a * (1 + t / len(t))),
        "sawtooth": lambda t, e, a, u: sawtooth(a) + u**4 * e / 10,
        "wandering phase": lambda t, e, a, u: np.sin(a + u * e.cumsum() / 10) ** 3,
        "threshold AR": lambda t, e, a, u: _iterated(lambda x, _, s: (1 - 0.7 * x if x > 0 else 0.8 * x + 1) + s * (0.1 + u), e),
        "noisy period 4": lambda t, e, a, u: _iterated(lambda x, _, s: 3.5 * x * (1 - x) + s * u / 500, e),
        "van der Pol": lambda t, e, a, u: _cycle("van der Pol")[: len(t)] + (u > 0.5) * u * e / 30,
        "Rossler's cycle": lambda t, e, a, u: _cycle("Rossler")[: len(t)] + (u > 0.5) * u * e / 30,
    },
    "held out": {
        "uniform noise": lambda t, e, a, u: e * 1e3 % 1,
        "counts": lambda t, e, a, u: np.exp(1 + e * u).round(),
        "ARMA": lambda t, e, a, u: lfilter([1, 0.8, u], [1, -1.2, 0.5], e),
        "coloured noise": lambda t, e, a, u: _coloured(e, 1 + 2 * u),
        "squared resonance": lambda t, e, a, u: _resonance(e, 10 + 20 * u, 0.97) ** 2,
        "prices": lambda t, e, a, u: np.exp((e / 50 + u / 1000).cumsum()),
        "GARCH": lambda t, e, a, u: _garch(e),
        "bilinear": lambda t, e, a, u: _iterated(lambda x, y, s: 0.4 * x + 0.4 * u * y * s + s, e),
        "double well": lambda t, e, a, u: _iterated(lambda x, _, s: x + (x - x**3) / 10 + s * (0.1 + u / 10), e),
        "growth with a season": lambda t, e, a, u: np.exp(2 * t / len(t)) * (3 + np.sin(a) + np.cos(2 * a) / 2 + u * e / 10),
        "seasonal AR": lambda t, e, a, u: lfilter([1], [1, *[0] * 11, -0.7 - 0.29 * u], e),
        "three sines": lambda t, e, a, u: np.sin(a) + np.sin(a * 2**0.5) + u * np.sin(a / np.pi),
        "modulated sine": lambda t, e, a, u: (1 + u * np.sin(a / 7.3)) * np.sin(a + np.sin(a / 4.1)),
        "damped sine": lambda t, e, a, u: np.exp(-4 * t / len(t)) * np.sin(a) + u * e / 100,
        "square wave": lambda t, e, a, u: np.sign(np.sin(a)) + u * e / 10,
        "pulses with jitter": lambda t, e, a, u: np.exp(5 * np.cos(a + u * e.cumsum() / 30)),
        "circle map": lambda t, e, a, u: _iterated(lambda x, *_: (x + 0.2 + u / 2 - np.sin(2 * np.pi * x) / 9) % 1, e),
        "noisy period 2": lambda t, e, a, u: _iterated(lambda x, _, s: x * np.exp(2.3 * (1 - x) + s * u / 20), e),
        "Brusselator": lambda t, e, a, u: _cycle("Brusselator")[: len(t)] + (u > 0.5) * u * e / 30,
        "Lorenz's cycle": lambda t, e, a, u: _cycle("Lorenz")[: len(t)] + (u > 0.5) * u * e / 3,
    },
}  # fmt: skip


def not_chaotic(half, each, seed):
    """Of 200 to 5,000 samples."""
    rng = np.random.default_rng(seed)
    for kind, make in OTHERS[half].items():
        for _ in range(each):
            times = np.arange(rng.choice([200, 500, 1000, 2000, 5000]))
            phase = 2 * np.pi * times / rng.uniform(6, 60)
            yield Known(kind, make(times, rng.standard_normal(len(times)), phase, rng.random()))
