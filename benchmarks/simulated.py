"""Results made up from arrays of scores, so that the statistics can be tried on a known truth.

Each column of an array is a method. A measurement takes its trials as the columns of one result.
"""

import numpy as np

from retrobench._results.header import Header, Method, Run, describe_cells
from retrobench._results.results import Results
from retrobench._suite.plan import Outcome
from retrobench._tracks.forecast import records as forecast
from retrobench._tracks.forecast.planning import blocks_of
from retrobench._tracks.retrodiction import records as retrodiction
from retrobench._tracks.retrodiction.ranks import mean_log2_rank, mean_rank

CANDIDATES = 1024
STEPS = 80


def rankings(cells, *, floors=None, control=False, listed=False, twins=1, random=False, **header):
    """`cells` are ranks as starts × methods, and `floors` the oracle's tie for each start.

    With `listed`, every seed has the same starts. So many `twins` share each question.
    """
    problems, scores, seed = [], [], "" if listed else header.get("seed", 0)
    fields = {}
    for cell, ranks in enumerate(cells):
        for index, own in enumerate(np.asarray(ranks).tolist()):
            span = (1, CANDIDATES) if control else floors and tuple(map(int, floors[cell][index]))
            problem = retrodiction.RetrodictionProblem(
                problem=f"{cell}-{index}-{seed}",
                question=f"{cell}-{index // twins}-{seed}",
                draw=f"{cell}#{index}",
                cell=f"tent n=10 family {cell}",
                family=f"family {cell}",
                start=f"{index}-{seed}",
                floor_lo=span and span[0],
                floor_hi=span and span[1],
                floor=span and mean_rank(*span),
                floor_log2_rank=span and mean_log2_rank(*span),
                control=control,
                **{"map": "tent", "n": 10, "noise": 0.0, "observation_noise": 0.0, "digits": 30},
                **{"branches": 2, "start_values": [0.5], "distance": 0.0, "m": CANDIDATES},
            )
            problems.append(problem)
            for rank in set(own) - fields.keys():
                outcome = Outcome("ok", [(rank, rank, None)])
                fields[rank] = retrodiction.score_fields(problem, outcome, 0)
            scores += [
                retrodiction.RetrodictionScore(**_common(column, problem, random), **fields[rank])
                for column, rank in enumerate(own)
            ]
    return _results("retrodiction", problems, scores, **header)


def forecasts(cells, *, gap=10, errors=None, random=False, facts=None, **header):
    """`cells` are horizons as repeats × origins × methods, with `gap` samples between origins."""
    problems, scores, seed = [], [], header.get("seed", 0)
    facts = {"symbols": None, "lyapunov": None, "reference": None} | (facts or {})
    for cell, horizons in enumerate(map(np.asarray, cells)):
        origins = 100 + gap * np.arange(horizons.shape[1])
        blocks = blocks_of(origins, STEPS)
        sizes = np.zeros(horizons.shape) if errors is None else errors[cell]
        for repeat, index in np.ndindex(horizons.shape[:2]):
            problem = forecast.ForecastProblem(
                problem=f"{cell}-{repeat}-{index}-{seed}",
                draw=f"{cell}-{seed}#{blocks[index]}",
                cell=f"series {cell}",
                series=f"series {cell}",
                repeat=repeat,
                origin=int(origins[index]),
                **{"noise": 0.0, "protocol": "closed-loop", "steps": STEPS} | facts,
            )
            problems.append(problem)
            own = zip(horizons[repeat, index].tolist(), sizes[repeat, index].tolist(), strict=True)
            scores += [
                forecast.ForecastScore(
                    **_common(column, problem, random),
                    horizon=horizon,
                    tracked=horizon / STEPS,
                    error=error,
                    correct=int(horizon > 0) if facts["symbols"] else None,
                    train_error=None,
                    train_correct=None,
                )
                for column, (horizon, error) in enumerate(own)
            ]
    return _results("forecast", problems, scores, **header)


def ranks_of(solved, shape, rng):
    """A ranker that solves this share of the problems, and guesses at the rest."""
    return np.where(rng.random(shape) < solved, 1, rng.integers(1, CANDIDATES + 1, shape))


def horizons_of(hazard, origins, methods, rng, gap=10):
    """Origins × methods. A forecast lasts until the next hard sample, so neighbours overlap.

    `hazard` is the chance that a sample is hard: one number, or one for each sample and method.
    """
    length = origins * gap + STEPS
    times = np.arange(length)[:, None]
    hard = np.where(rng.random((length, methods)) < hazard, times, 2 * length)
    following = np.minimum.accumulate(hard[::-1])[::-1]
    return np.minimum(following - times, STEPS)[: origins * gap : gap]


def _common(column, problem, random):
    shared = {"status": "ok", "seconds": 0.001, "message": ""}
    return {"method": f"m{column}", "problem": problem.problem, "random": random, **shared}


def _results(track, problems, scores, seed=0, fit="none", format_version=2):
    header = Header(
        format_version=format_version,
        track=track,
        scoring_version=1,
        runs=[Run(name="made-up", seed=seed, command="", suite={}, environment={})],
        methods=[Method(label=f"m{i}", fit=fit) for i in range(len(scores) // len(problems))],
        cells=describe_cells(problems),
    )
    return Results(header, problems, scores)
