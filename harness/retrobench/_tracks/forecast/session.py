"""A forecast question in a worker: calling a forecaster strictly out of sample."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._clock import uncharged
from retrobench._contract.forecasters import (
    Context,
    FittedForecaster,
    Forecaster,
    SelectiveForecaster,
)
from retrobench._contract.parts import offers
from retrobench._numbers.types import Floats
from retrobench._suite.plan import Invalid, Row, Skipped
from retrobench._table import Table
from retrobench._tracks.forecast.measuring import gauge_for
from retrobench._tracks.forecast.question import SHORTEST_HISTORY, Question
from retrobench._tracks.forecast.reference import reference_forecasts

_SAMPLE_PAST = 20
_SAMPLE_STEPS = 200


class Session:
    def __init__(self, question: Question) -> None:
        self._question = question
        clean = question.taught.series.values[: question.split]
        self._alphabet = question.taught.series.alphabet
        self._scale = np.where(np.ptp(clean, axis=0) > 0, np.ptp(clean, axis=0), 1)
        taught = question.taught.observed(question.noise, question.repeat)
        self._train = taught[question.taught_from : question.split]
        self._observed = question.tested.observed(question.noise, question.repeat)
        self._truth = question.truth()
        length = len(self._train)
        first = max(SHORTEST_HISTORY, length // 4)
        self._train_origins = np.linspace(first, length - 1, len(question.origins)).astype(int)
        self._train_truth = clean[question.taught_from + self._train_origins, None]
        self._forecasts: Floats = np.empty(0)

    @property
    def raw_answer(self) -> bytes:
        """A digest of the last method's forecasts."""
        return hashlib.sha256(self._forecasts.data).digest()

    def facts(self) -> list[Row]:
        question, series = self._question, self._question.tested.series
        reference = [None] * len(question.origins)
        if series.dynamics:
            forecasts = reference_forecasts(
                series.dynamics, self._observed, question.origins, question.steps, question.noise
            )
            reference = self._measured(forecasts, self._truth)["horizon"].tolist()
        return [{"lyapunov": question.lyapunov, "reference": horizon} for horizon in reference]

    def answer(self, method: Forecaster, rng: np.random.Generator) -> dict[str, Any]:
        """Every array that the method gets is a copy: a view would carry the future."""
        context = Context(rng, self._alphabet)
        if offers(method, SelectiveForecaster) and not method.applies(context):
            raise Skipped("it does not apply to this series")
        if offers(method, FittedForecaster):
            method.fit(self._train.copy(), context)
        origins, again = np.unique(self._train_origins, return_inverse=True)
        question, first = self._question, self._question.tested_from
        recalled = forecasts_by(method, self._train, origins, 1, question.context)[again]
        self._forecasts = forecasts_by(
            method,
            self._observed[first:],
            question.origins - first,
            question.steps,
            question.context,
        )
        with uncharged():
            test = self._measured(self._forecasts, self._truth)
            train = self._measured(recalled, self._train_truth)
            fields = test | {f"train_{key}": train[key] for key in ("error", "correct")}
            scores: dict[str, Any] = {key: _listed(values) for key, values in fields.items()}
            if question.keeps_forecasts:
                scores["forecasts"] = base64.b64encode(self._forecasts.astype("<f8").data).decode()
            return scores | {"sample": self._sample(), "metrics": self._further_metrics()}

    def explanation(self, position: int) -> Table:
        forecast, truth = self._forecasts[position], self._truth[position]
        right = self._right(forecast, truth)
        horizon = int(np.logical_and.accumulate(right).sum())
        rows = [
            [
                str(step + 1),
                _point(forecast[step]),
                _point(truth[step]),
                "wrong" * (not right[step]),
            ]
            for step in range(max(0, horizon - 7), min(len(truth), horizon + 3))
        ]
        title = f"The horizon is {horizon} of {len(truth)} steps"
        return Table(title, ["step", "forecast", "truth", ""], rows, prose=True)

    def _errors(self, forecasts: Floats, truth: Floats) -> Floats:
        """In units of each column's training range; infinite for a value that is not finite."""
        with np.errstate(all="ignore"):
            errors = abs(forecasts - truth) / self._scale
        return np.where(errors < 1e50, errors, np.inf)

    def _right(self, forecasts: Floats, truth: Floats) -> Any:
        if self._alphabet is None:
            return (self._errors(forecasts, truth) <= self._question.tolerance).all(axis=-1)
        symbols = np.array(self._alphabet)
        nearest = symbols[np.searchsorted((symbols[1:] + symbols[:-1]) / 2, forecasts)]
        return (np.isfinite(forecasts) & (nearest == truth)).all(axis=-1)

    def _measured(self, forecasts: Floats, truth: Floats) -> dict[str, NDArray[Any]]:
        right = self._right(forecasts, truth)
        return {
            "horizon": np.logical_and.accumulate(right, axis=1).sum(axis=1),
            "tracked": right.mean(axis=1),
            "error": np.sqrt((self._errors(forecasts[:, 0], truth[:, 0]) ** 2).mean(axis=1)),
            "correct": right[:, 0].astype(int) if self._alphabet else np.full(len(right), np.nan),
        }

    def _further_metrics(self) -> dict[str, list[float | None]]:
        question = self._question
        gauges = filter(None, (gauge_for(spec, question.background()) for spec in question.metrics))
        return {each.label: list(map(each.value, self._forecasts, self._truth)) for each in gauges}

    def _sample(self) -> dict[str, list[Any]]:
        """For figures: the median error at each lead, and the first column at the first origin."""
        errors = self._errors(self._forecasts, self._truth).max(axis=-1)[:, :_SAMPLE_STEPS]
        origin = self._question.origins[0]
        arrays = {
            "lead_error": np.sort(errors, axis=0)[len(errors) // 2],
            "past": self._observed[max(0, origin - _SAMPLE_PAST) : origin, 0],
            "truth": self._truth[0, :_SAMPLE_STEPS, 0],
            "forecast": self._forecasts[0, :_SAMPLE_STEPS, 0],
        }
        return {
            key: [v and float(f"{v:.5g}") for v in _listed(array)] for key, array in arrays.items()
        }


def forecasts_by(
    method: Forecaster,
    observed: Floats,
    origins: NDArray[np.intp],
    steps: int,
    context: int | None = None,
) -> Floats:
    forecasts = np.empty((len(origins), steps, observed.shape[1]))
    for forecast, origin in zip(forecasts, origins, strict=True):
        with uncharged():
            history = observed[:origin][-(context or origin) :].copy()
        forecast[:] = _checked(method.predict(history, steps), forecast.shape)
    return forecasts


def _checked(returned: object, shape: tuple[int, ...]) -> NDArray[Any]:
    wanted = f"predict must return real numbers, steps × d = {shape}"
    try:
        forecast = np.asarray(returned)
    except ValueError:
        raise Invalid(f"{wanted}, not a ragged sequence") from None
    if forecast.dtype.kind not in "biuf":
        raise Invalid(f"{wanted}, not {type(returned).__name__} of {forecast.dtype}")
    if forecast.shape != shape and (*forecast.shape, 1) != shape:
        raise Invalid(f"{wanted}, not shape {forecast.shape}")
    return forecast.reshape(shape)


def _listed(values: NDArray[Any]) -> list[Any]:
    """With None for what JSON cannot hold."""
    return np.where(np.isfinite(values), values.astype(object), None).tolist()  # type: ignore[call-overload]


def _point(values: Floats) -> str:
    return ", ".join(f"{value:.6g}" for value in values)


def open_sessions(questions: Sequence[Question]) -> Iterator[Session]:
    for question in questions:
        yield Session(question)
