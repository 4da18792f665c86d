"""How often `diagnose` is right, beside nolds; and whether `forecast` keeps its word on trust."""

import json
import time
import warnings
from functools import cache, partial

import numpy as np

import retrobench
from known_series import Known, chaotic, not_chaotic
from measuring import main
from retrobench_plugins.series.flow import INDEX

HALF, SEED = "held out", 3
LONGEST_FOR_NOLDS = 3000
"""Its memory grows as the square of the length."""


@cache
def diagnosed(group):
    """Each series of a group, with its diagnosis and the CPU seconds that it took."""
    rows = []
    for known in GROUPS[group]():
        began = time.process_time()
        rows.append(
            (known, retrobench.diagnose(known.values, missing="none"), time.process_time() - began)
        )
    return rows


def stored_flows(column):
    for name, flow in json.loads(INDEX.read_text("utf-8"))["flows"].items():
        if flow["half"] == "held-out":
            series = retrobench.plugin("series", "flow", system=name, column=column).generate(None)
            yield Known(name, series.values, series.lyapunov)


GROUPS = {
    "not chaotic": partial(not_chaotic, HALF, 7, SEED),
    "maps and flows": partial(chaotic, HALF, 4, SEED),
    "stored flows, all coordinates": partial(stored_flows, None),
    "stored flows, one coordinate": partial(stored_flows, 0),
}


def error_of(exponent, known):
    """A chaotic series that is not found counts as an exponent of 0."""
    return abs((exponent or 0) / known.exponent - 1)


def false_chaos():
    """Series that are not chaotic, of kinds that were not used in development."""
    rows = diagnosed("not chaotic")
    wrong = [known.kind for known, found, _ in rows if found.chaotic]
    yield {"series": len(rows), "called chaotic": len(wrong), "which": ", ".join(wrong)}


def exponents():
    """Clean chaotic series of kinds that were not used in development."""
    for group in list(GROUPS)[1:]:
        rows = diagnosed(group)
        errors = np.array([error_of(sum(found.exponents), known) for known, found, _ in rows])
        held = [
            abs(found.exponents[0] - known.exponent) <= found.uncertainty
            for known, found, _ in rows
            if found.chaotic
        ]
        missed = (row[0].kind for row, error in zip(rows, errors, strict=True) if error > 0.2)
        yield {
            "group": group,
            "series": len(rows),
            "found": len(held),
            "within 20%": (errors <= 0.2).sum(),
            "interval holds": sum(held),
            "median error": np.median(errors),
            "CPU seconds each": np.mean([seconds for *_, seconds in rows]),
            "missed": ", ".join(missed),
        }


def beside_nolds():
    """Relative errors on the maps and flows that are short enough for nolds."""
    import nolds

    rows = [row for row in diagnosed("maps and flows") if len(row[0].values) <= LONGEST_FOR_NOLDS]
    rivals = {
        "nolds.lyap_r": partial(nolds.lyap_r, fit="poly"),
        "nolds.lyap_r, short states": partial(
            nolds.lyap_r, emb_dim=3, lag=1, min_tsep=10, trajectory_len=6, fit="poly"
        ),
        "nolds.lyap_e": lambda values: nolds.lyap_e(values).max(),
    }
    errors = {"diagnose": [error_of(sum(found.exponents), known) for known, found, _ in rows]}
    seconds = {"diagnose": np.mean([seconds for *_, seconds in rows])}
    for name, estimate in rivals.items():
        began = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            errors[name] = [error_of(estimate(known.values), known) for known, *_ in rows]
        seconds[name] = (time.process_time() - began) / len(rows)
    errors["the best of nolds for each series"] = np.fmin.reduce([errors[name] for name in rivals])
    for name, own in errors.items():
        yield {
            "method": name,
            "series": len(own),
            "within 20%": np.sum(np.array(own) <= 0.2),
            "median error": np.nanmedian(own),
            "mean error": np.nanmean(own),
            "CPU seconds each": seconds.get(name),
        }


def trust():
    """Forecasts of 40 steps by `auto` from up to 400 samples, against what really followed."""
    rng = np.random.default_rng(SEED)
    draws = (rng.normal, rng.uniform, rng.exponential, rng.standard_cauchy, partial(rng.poisson, 1))
    groups = {
        "independent noise": [draw(size=n) for draw in draws for n in (100, 240)],
        "other series": [known.values[:440] for known in not_chaotic(HALF, 1, SEED)],
        "chaotic series": [known.values[:440] for known in chaotic(HALF, 1, SEED)],
    }
    for name, group in groups.items():
        trusted, right = [], []
        for values in group:
            past, future = values[:-40], values[-40:]
            ahead = retrobench.forecast(past, 40, missing="none")
            errors = abs(ahead.values[:, 0] - future)[: ahead.trusted]
            trusted.append(ahead.trusted)
            right.append(errors <= 0.1 * np.ptp(past))
        yield {
            "group": name,
            "series": len(group),
            "with trusted steps": np.count_nonzero(trusted),
            "of which all were right": sum(each.all() for each in right if len(each)),
            "trusted steps": sum(trusted),
            "of which right": sum(each.sum() for each in right),
        }


if __name__ == "__main__":
    main(__doc__, false_chaos, exponents, beside_nolds, trust)
