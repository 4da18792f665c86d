"""Keeping a run's forecasts in a file that numpy opens (docs/forecasting.md)."""

import base64
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._errors import InputError
from retrobench._files import replacing
from retrobench._suite.plan import Answers, Plan
from retrobench._tracks.forecast.question import Question

SAVED_VALUES = 50_000_000
"""The most values that a run keeps, over all its methods."""


def keeping_forecasts(plan: Plan, methods: int) -> Plan:
    """The same plan, with answers that carry their forecasts."""
    questions = _questions(plan)
    if (size := methods * sum(question.truth().size for question in questions)) > SAVED_VALUES:
        raise InputError(
            f"the forecasts would be {size:,} values, and at most {SAVED_VALUES:,} can be saved; "
            "choose fewer methods with --only"
        )
    return replace(plan, questions=[replace(each, keeps_forecasts=True) for each in questions])


def save_forecasts(plan: Plan, answers: Answers, path: Path) -> None:
    """Writes the answers to a plan from `keeping_forecasts` as an .npz file, array by array."""
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for name, array in _arrays(plan, answers):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _arrays(plan: Plan, answers: Answers) -> Iterator[tuple[str, NDArray[Any]]]:
    firsts = [(place, entry) for place, entry in enumerate(plan.problems) if entry.position == 0]
    yield "retrobench", np.array("forecasts")  # The first name marks the file as ours.
    yield "methods", np.array(list(answers.outcomes))
    yield "cells", np.array([entry.row["cell"] for _, entry in firsts])
    yield "repeats", np.array([entry.row["repeat"] for _, entry in firsts])
    questions = _questions(plan)
    for number, (place, entry) in enumerate(firsts):
        truth = questions[entry.question].truth()
        forecasts = np.full((len(answers.outcomes), *truth.shape), np.nan)
        for own, outcomes in zip(forecasts, answers.outcomes.values(), strict=True):
            if outcomes[place].status == "ok":
                own.flat = np.frombuffer(
                    base64.b64decode(outcomes[place].scores["forecasts"]), "<f8"
                )
        yield f"origins_{number}", questions[entry.question].origins
        yield f"truth_{number}", truth
        yield f"forecasts_{number}", forecasts


def _questions(plan: Plan) -> list[Question]:
    if not (questions := [each for each in plan.questions if isinstance(each, Question)]):
        raise InputError("only a suite of the forecast track has forecasts to save")
    return questions
