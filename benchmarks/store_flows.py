"""Makes the stored flows that the series `flow` reads. Needs the extra `dysts`.

    python benchmarks/store_flows.py

Chaos magnifies rounding, so another machine makes other trajectories of the same attractors.
Results of the suite `flows` can be compared only if they were made from the same stored files.
"""

import json
import math
from importlib.metadata import version

import numpy as np

from retrobench import InputError
from retrobench_plugins.series.dysts_system import Dysts, flows, get_attractor_list
from retrobench_plugins.series.flow import FOLDER, INDEX

SEED = 0
COUNT = 24
TRAINING = 2680
LEAST_TEST = 1320
TEST_LYAPUNOV_TIMES = 110  # room for three independent stretches of the suite's forecasts
LONGEST_LYAPUNOV_TIME = 200  # samples; a slower flow would need too long a test part
SCREENING_PERIODS = 150
EXPONENT_PERIODS = 1000
BLOCKS = 20
LARGEST_ERROR = 0.1  # of the exponent; chaos that dies away, or comes and goes, gives more


def shuffled_systems():
    """dysts' ordinary differential equations whose coordinates are all bounded."""
    names = get_attractor_list("continuous_no_delay")
    bounded = [name for name in names if not getattr(flows, name)().unbounded_indices]
    return np.random.default_rng(SEED).permutation(bounded).tolist()


def exponent(name):
    """Benettin's estimate in nats a sample, and its standard error. Refuses an unsuitable flow."""
    source = Dysts(name, length=300, lyapunov=1)
    states = source.generate(np.random.default_rng(SEED)).values
    size = np.linalg.norm(states.std(axis=0))
    for periods, margin in [(SCREENING_PERIODS, 0.7), (EXPONENT_PERIODS, 1)]:
        estimates = source.stretchings(states[-1], periods, size)
        if not estimates.mean() * LONGEST_LYAPUNOV_TIME >= margin:
            raise InputError(f"its exponent is only {estimates.mean():.2g} a sample")
    blocks = estimates.reshape(BLOCKS, -1).mean(axis=1)
    error = blocks.std(ddof=1) / BLOCKS**0.5
    if error > LARGEST_ERROR * blocks.mean():
        raise InputError(f"its exponent is uncertain by {error / blocks.mean():.0%}")
    return float(f"{blocks.mean():.3g}"), float(f"{error:.2g}")


def store(name, half):
    """Saves one flow, and returns its entry in the index."""
    lyapunov, error = exponent(name)
    length = TRAINING + max(LEAST_TEST, math.ceil(TEST_LYAPUNOV_TIMES / lyapunov))
    source = Dysts(name, length, standardize=True, lyapunov=lyapunov)
    np.save(FOLDER / f"{name}.npy", source.generate(np.random.default_rng(SEED)).values)
    return {
        "half": half,
        "interval": source.interval,
        "lyapunov": lyapunov,
        "standard_error": error,
        "listed_by_dysts": float(
            f"{source.system.maximum_lyapunov_estimated * source.interval:.3g}"
        ),
        "citation": source.system.citation,
    }


def main():
    stored, left_out = {}, {}
    for name in shuffled_systems():
        try:
            stored[name] = store(name, "held-out" if len(stored) % 2 else "development")
        except InputError as error:
            left_out[name] = str(error)
        print(name, left_out.get(name) or stored[name]["lyapunov"], flush=True)
        if len(stored) == COUNT:
            break
    index = {"dysts": version("dysts"), "flows": stored, "left_out": left_out}
    INDEX.write_text(json.dumps(index, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
