"""Chaotic flows as an instrument would record them."""

from functools import cache

import numpy as np
from scipy.integrate import solve_ivp


def lorenz(_, state):
    x, y, z = state
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def rossler(_, state):
    x, y, z = state
    return -y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)


def halvorsen(_, state):
    after, last = np.roll(state, -1), np.roll(state, -2)
    return -1.4 * state - 4 * after - 4 * last - after**2


def thomas(_, state):
    return np.sin(np.roll(state, -1)) - 0.18 * state


def chen(_, state):
    x, y, z = state
    return 35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z


def rucklidge(_, state):
    x, y, z = state
    return -2 * x + 6.7 * y - y * z, x, y * y - z


@cache
def measured(flow, interval, length=10_000, start=(1, 1, 1)):
    """The first coordinate of a flow after its transient, as an 8-bit converter would give it."""
    times = interval * np.arange(1000, 1000 + length)
    x = solve_ivp(flow, (0, times[-1]), start, "DOP853", times, rtol=1e-9, atol=1e-9).y[0]
    return np.round(255 * (x - x.min()) / np.ptp(x))[:, None]
