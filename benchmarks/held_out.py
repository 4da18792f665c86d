"""The forecasters on the stored flows that they were not developed on, beside a tuned ESN.

    python benchmarks/held_out.py [--half development] [--methods auto kernel] [--keep FILE]

It takes about twenty minutes on one core. With `--keep`, each figure is added to FILE as it
is measured, and is not measured again.
"""

import argparse
import json
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import retrobench
from retrobench_plugins.series.flow import INDEX
from tuned_esn import TunedEsn

RIVAL = "reservoirpy"
METHODS = [
    "auto", RIVAL, "parrot", "kernel", "random-features", "vector-field", "polynomial", "esn",
    "analogue",
]  # fmt: skip
CONDITIONS = {
    "all": (None, 0),
    "first": (0, 0),
    "all, noisy": (None, 0.01),
    "first, noisy": (0, 0.01),
}
TRAINING = 2680
ORIGINS = 20
TOLERANCE = 0.1
LYAPUNOV_TIMES = (2, 6, 14, 30)  # a forecast is made longer only while it is right


def measured(method, system, condition):
    """The mean horizon in Lyapunov times, as the suite `flows` defines it, and the fit's cost."""
    column, noise = CONDITIONS[condition]
    rng = np.random.default_rng(0)
    series = retrobench.plugin("series", "flow", system=system, column=column).generate(rng)
    truth = series.values
    observed = truth + noise * rng.standard_normal(truth.shape)
    forecaster = TunedEsn() if method == RIVAL else retrobench.plugin("forecaster", method)
    began = time.process_time()
    forecaster.fit(observed[:TRAINING].copy(), retrobench.Context(np.random.default_rng(1)))
    seconds = time.process_time() - began
    limit = TOLERANCE * np.ptp(truth[:TRAINING], axis=0)
    lengths = [int(np.ceil(times / series.lyapunov)) for times in LYAPUNOV_TIMES]
    horizons = [0]
    for origin in np.linspace(TRAINING, len(truth) - lengths[-1], ORIGINS).astype(int):
        for steps in [each for each in lengths[:-1] if each > horizons[-1]] + lengths[-1:]:
            forecast = forecaster.predict(observed[:origin].copy(), steps)
            right = (abs(forecast - truth[origin : origin + steps]) <= limit).all(axis=1)
            if not right.all():
                break
        horizons.append(int(np.cumprod(right).sum()))
    return {
        "steps": np.mean(horizons[1:]),
        "lyapunov": series.lyapunov,
        "capped": horizons.count(lengths[-1]) / ORIGINS,
        "seconds": seconds,
    }


def figures(half, methods, conditions, keep):
    """One record for each method, flow and condition."""
    flows = json.loads(INDEX.read_text(encoding="utf-8"))["flows"]
    systems = [name for name, entry in flows.items() if entry["half"] == half]
    lines = keep.read_text().splitlines() if keep and keep.exists() else []
    known = {(r["method"], r["system"], r["condition"]): r for r in map(json.loads, lines)}
    for condition, system, method in product(conditions, systems, methods):
        if (key := (method, system, condition)) not in known:
            known[key] = {"method": method, "system": system, "condition": condition} | measured(
                *key
            )
            if keep:
                with keep.open("a") as file:
                    print(json.dumps(known[key]), file=file)
        yield known[key]


def summary(records):
    """Geometric means over the flows. A step is added first and taken off after, so 0 counts."""
    frame = pd.DataFrame(records)
    others = frame[~frame.method.isin(["auto", RIVAL])].sort_values("steps")
    best = others.groupby(["condition", "system"]).tail(1).assign(method="best in hindsight")
    frame = pd.concat([frame, best], ignore_index=True)
    frame["times"], frame["step"] = (
        np.log((frame.steps + 1) * frame.lyapunov),
        np.log(frame.lyapunov),
    )
    means = np.exp(frame.groupby(["method", "condition"])[["times", "step"]].mean())
    table = (
        (means.times - means.step).unstack().loc[frame.method.unique(), frame.condition.unique()]
    )
    by_method = frame.groupby("method")
    return table.assign(
        **{
            "share capped": by_method.capped.mean(),
            "median fit (s)": by_method.seconds.median(),
            "longest fit (s)": by_method.seconds.max(),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--half", choices=["held-out", "development"], default="held-out")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    records = list(figures(options.half, options.methods, options.conditions, options.keep))
    print(summary(records).to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
