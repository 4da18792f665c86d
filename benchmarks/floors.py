"""How far the floor under noise is from the best possible, by a posterior found on a grid."""

from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from measuring import main
from retrobench._suite.suite import Document, Suite, View
from retrobench._tracks.retrodiction.planning import plan
from retrobench._tracks.retrodiction.ranks import mean_log2_rank, tie_span

STEPS = {
    "logistic": lambda x: 4 * x * (1 - x),
    "tent": lambda x: 2 * np.minimum(x, 1 - x),
    "skew-tent": lambda x: np.minimum(x / 0.3, (1 - x) / 0.7),
    "bernoulli": lambda x: 2 * x % 1,
}


def likelihood(step, n, y, noise, observation_noise, starts):
    """p(y | start) on [0, 1], by carrying it back a step at a time with no approximation."""
    last = np.hypot(noise, observation_noise)

    def from_the_end(x):
        return sum(np.exp(-(((x - image) / last) ** 2) / 2) for image in (y, -y, 2 - y))

    if not noise:
        for _ in range(n):
            starts = step(starts)
        return from_the_end(starts)
    size = int(10 / noise)
    grid = (np.arange(size) + 0.5) / size
    later = from_the_end(grid)
    for _ in range(n - 1):
        later = gaussian_filter1d(np.interp(step(grid), grid, later), 10, mode="reflect")
    return np.interp(step(starts), grid, later)


def bits_lost(map, n, family, count, noise=0, observation_noise=0):
    """The oracle's expected log2 rank less the least possible, and the least less chance's."""
    case = {"map": map, "n": n, "noise": noise, "observation_noise": observation_noise}
    case["starts"] = family | {"count": count}
    planned = plan(Suite(Document({"cases": [case]}, "", Path.cwd()), "", 0, None, View(), []))
    size = 10 ** family.get("places", 0)
    starts = np.arange(1, size) / size if size > 1 else (np.arange(2**17) + 0.5) / 2**17
    lost, gained = [], []
    for session in planned.open(planned.questions):
        (y,), line = session.question.observation.y, session.candidates.values[:, 0]
        chances = likelihood(STEPS[map], n, float(y), noise, observation_noise, starts)
        nearest = np.searchsorted((line[1:] + line[:-1]) / 2, starts - 1e-14)
        posterior = np.bincount(nearest, chances, len(line)) / chances.sum()
        scores = session.oracle_scores(session.question.targets[0])
        likely = np.flatnonzero(posterior > 1e-9)
        ours = sum(posterior[i] * mean_log2_rank(*tie_span(scores, i)) for i in likely)
        best = np.sort(posterior)[::-1] @ np.log2(np.arange(1, len(line) + 1))
        lost.append(ours - best)
        gained.append(mean_log2_rank(1, len(line)) - best)
    return float(np.mean(lost)), float(np.mean(gained))


def under_noise():
    """Bits by which the floor is too high, beside the best possible bits over chance."""
    families = [
        {"use": "decimal", "places": 2},
        {"use": "decimal", "places": 6},
        {"use": "uniform"},
    ]
    settings = [(8, 1e-4, 0), (12, 1e-4, 0), (6, 1e-2, 0), (8, 0, 1e-2)]
    for n, noise, observation_noise in settings:
        for family in families:
            row = {
                "n": n,
                "noise": noise,
                "on y": observation_noise,
                "places": family.get("places"),
            }
            for map in STEPS:
                count = 40 if family.get("places") == 2 else 4
                lost, gained = bits_lost(map, n, family, count, noise, observation_noise)
                row[map] = f"{lost:.3f} of {gained:.2f}"
            yield row


if __name__ == "__main__":
    main(__doc__, under_noise)
