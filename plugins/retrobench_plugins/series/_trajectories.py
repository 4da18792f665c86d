"""Following one of dysts' systems, and measuring how fast its neighbouring orbits part."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import ode, solve_ivp

from retrobench import InputError

Floats = NDArray[np.float64]
Advance = Callable[[Floats, float], Floats]
"""From states (orbit × d) and the time, to the states one sample later."""

SEPARATION = 1e-7  # of the two orbits in Benettin's method, relative to the attractor's size
MAX_STEPS = 20_000  # of the solver, between two samples
DELAY_TOLERANCE = 1e-9
DELAY_PROBES = 32  # the times at which the pasts of two orbits of a delay equation are compared


def flow_step(system: Any, interval: float, tolerance: float) -> Advance:
    """Integrates by DOP853, which ends a step at each sample, so that none is interpolated."""
    size = len(system.ic)

    def slopes(time: float, flat: Floats) -> Any:
        if len(flat) == size:
            return system.rhs(flat, time)
        return [*system.rhs(flat[:size], time), *system.rhs(flat[size:], time)]

    solver = ode(slopes).set_integrator("dop853", rtol=tolerance, atol=tolerance, nsteps=MAX_STEPS)

    def advance(states: Floats, time: float) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            later = solver.set_initial_value(states.ravel(), time).integrate(time + interval)
        if not solver.successful():
            raise InputError(f"{system.name} cannot be integrated beyond time {time:g}")
        return later.reshape(states.shape).copy()

    return advance


def map_step(system: Any) -> Advance:
    return lambda states, time: np.reshape(system.rhs(states), states.shape)


def orbit(advance: Advance, start: Floats, interval: float, length: int) -> Floats:
    """The first `length` states from `start` on."""
    states = np.empty((length, len(start)))
    states[0] = start
    for index in range(1, length):
        states[index] = advance(states[index - 1 : index], (index - 1) * interval)[0]
    return states


def stretchings(
    advance: Advance, start: Floats, interval: float, length: int, size: float
) -> Floats:
    """Benettin's method: how far, in nats, each step parts an orbit from a close neighbour.

    After each step the neighbour is pulled back to its first distance, along the line between them.
    """
    distance = SEPARATION * size
    direction = np.sqrt(np.arange(1.0, len(start) + 1))  # along no axis of symmetry
    state, logarithms = start, np.empty(length)
    for index in range(length):
        neighbour = state + distance * direction / np.linalg.norm(direction)
        state, neighbour = advance(np.array([state, neighbour]), index * interval)
        if (neighbour != state).any():
            direction = neighbour - state
        logarithms[index] = np.log(np.linalg.norm(direction) / distance)
    return logarithms


def delayed_orbit(system: Any, start: float, times: Floats) -> tuple[Floats, float]:
    """The variable of a delay equation at `times`, and its largest exponent in nats a time unit."""
    values, stretched, stretches = np.empty(len(times)), 0.0, 0
    for index, (solution, stretching) in enumerate(_delayed_stretches(system, start)):
        began = index * system.tau
        if began > times[-1]:
            break
        if (inside := (times >= began) & (times < began + system.tau + 1e-9)).any():
            values[inside] = solution(times[inside] - began)[0]
        if began + system.tau > times[0]:
            stretched, stretches = stretched + stretching, stretches + 1
    return values[:, None], stretched / (stretches * system.tau)


def _delayed_stretches(system: Any, start: float) -> Iterator[tuple[Any, float]]:
    """The method of steps, on an orbit and its neighbour: each delay's solution and stretching."""
    distance = 10 * SEPARATION * (abs(start) or 1)
    probes = np.linspace(0, system.tau, DELAY_PROBES)
    solution: Any = lambda time: np.array([start, start + distance])  # noqa: E731
    pull = np.eye(2)

    def slopes(time: float, pair: Floats) -> list[float]:
        earlier = pull @ solution(time)
        return [system._rhs(*each, time, *system.param_list) for each in zip(pair, earlier)]  # noqa: B905

    while True:
        solution = solve_ivp(
            slopes,
            (0, system.tau),
            pull @ solution(system.tau),
            "DOP853",
            dense_output=True,
            rtol=DELAY_TOLERANCE,
            atol=DELAY_TOLERANCE,
        ).sol
        growth = max(np.sqrt(np.mean(np.diff(solution(probes), axis=0) ** 2)) / distance, 1e-6)
        pull = np.array([[1, 0], [1 - 1 / growth, 1 / growth]])
        yield solution, float(np.log(growth))
