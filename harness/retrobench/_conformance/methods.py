"""Checks of rankers and forecasters, on small suites of their own."""

import copy
import math
import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from retrobench._conformance.checks import SAME_SEED, SAME_SEED_ADVICE, Check, Failed
from retrobench._contract.rankers import Problem
from retrobench._plugins.spec import Spec
from retrobench._seeds import generator
from retrobench._suite.plan import Plan, Question, Row, Session, Skipped
from retrobench._suite.suite import Document, Suite, View
from retrobench._tracks.track import track_named

_MAPS = ["logistic", "tent", "bernoulli"]
_RANKER_CASES: list[dict[str, Any]] = [
    {"map": _MAPS, "n": [0, 1, 6], "starts": ["0", "0.35", "1/3"]},
    {"map": "julia", "n": [1, 5], "starts": ["0.05+0.025j"]},
    {"map": "logistic", "n": 5, "noise": 1e-6, "starts": ["0.35"]},
    {"map": "logistic", "n": 5, "arithmetic": "float64", "starts": ["0.35"]},
]
_TRAINING = [{"map": _MAPS, "n": 5, "starts": {"use": "decimal", "places": 3, "count": 8}}]
_RANKER_CONTROL = [{"map": _MAPS, "n": 3, "starts": {"use": "control", "count": 50}}]
_FORECAST_CASES = [
    {"series": {"use": "sine", "length": 400}, "origins": 3, "steps": 4},
    {"series": {"use": "henon", "length": 400}, "origins": 3, "steps": 1},
]
_FORECAST_CONTROL = [
    {"series": {"use": "pi-digits", "length": 700, "symbols": True}, "origins": 200, "steps": 1}
]
_DEVIATIONS = 4


class _Trial:
    """A method, asked in this process."""

    def __init__(
        self, spec: Spec, track: str, cases: list[dict[str, Any]], hidden: str = ""
    ) -> None:
        """`hidden` names a function of the method that the harness is not to find."""
        self._spec, self._track, self._fitted = spec, track_named(track), b""
        self._hidden = hidden
        self.plan = self.planned(cases)

    def planned(self, cases: list[dict[str, Any]]) -> Plan:
        table = {"cases": cases} | ({"train": _TRAINING} if self._spec.kind == "ranker" else {})
        return self._track.plan(
            Suite(Document(table, "the check", Path.cwd()), "", 0, None, View(), [])
        )

    def instance(self) -> Any:
        if not (self.plan.training and self._spec.offers("fit")):
            return self._spec.build()
        if not self._fitted:
            self.plan.training.fit(method := self._spec.build(), ("check",))
            self._fitted = cloudpickle.dumps(method)
        return pickle.loads(self._fitted)

    def answers(
        self, plan: Plan, *, watch: bool = False
    ) -> Iterator[tuple[Question, Session, Any]]:
        """Of the questions that the method applies to."""
        answered = False
        for question, session in zip(plan.questions, plan.open(plan.questions), strict=True):
            method = _StandIn(self.instance(), self._hidden, watch)
            try:
                scores = session.answer(method, generator(question.identity))
            except Skipped:
                continue
            answered = True
            yield question, session, scores
        if not answered:
            raise Skipped("it applies to none of the check's problems")

    @cached_property
    def first_answers(self) -> list[tuple[Question, Any, object]]:
        """Each question, its scores and the whole answer. Fails if an input was changed."""
        return [
            (question, scores, session.raw_answer)
            for question, session, scores in self.answers(self.plan, watch=True)
        ]

    def same_answers(self) -> None:
        first, self._fitted = self.first_answers, b""
        for (question, session, _), (*_, earlier) in zip(
            self.answers(self.plan), first, strict=True
        ):
            if session.raw_answer != earlier:
                raise Failed(f"two calls gave different answers on {question}")


class _StandIn:
    """Passes calls on to a method. With `watch`, it fails if they change what they are handed."""

    def __init__(self, method: object, hidden: str, watch: bool) -> None:
        self._method, self._hidden, self._watch = method, hidden, watch

    def __getattr__(self, name: str) -> Any:
        if name == self._hidden:
            raise AttributeError(name)
        call = getattr(self._method, name)

        def watched(*arguments: Any) -> Any:
            before = copy.deepcopy(list(map(_state, arguments)))
            try:
                returned = call(*arguments)
            except ValueError as error:
                if "read-only" in str(error) or "WRITEABLE" in str(error):
                    raise Failed(f"{name} writes to an array that it was handed") from None
                raise
            if any(map(_differs, before, map(_state, arguments))):
                raise Failed(f"{name} changes what it was handed")
            return returned

        return watched if self._watch and callable(call) else call


def _state(argument: Any) -> Any:
    if isinstance(argument, Problem):
        return repr(sorted(vars(argument.map).items()))
    return argument if isinstance(argument, np.ndarray) else None


def _differs(before: Any, after: Any) -> bool:
    return not np.array_equal(before, after)


def _common(trial: _Trial, rng: str, shape_advice: str, at_chance: Any) -> list[Check]:
    return [
        Check(
            "inputs left alone",
            lambda: _inputs_kept(trial),
            "work on a copy, such as values.copy()",
            vital=True,
        ),
        Check("shape, and no NaN", lambda: _all_finite(trial), shape_advice, vital=True),
        Check(SAME_SEED, trial.same_answers, SAME_SEED_ADVICE.format(rng)),
        Check(
            "chance on a control",
            at_chance,
            "no method can differ from chance on these problems, so use only what you are handed",
        ),
    ]


def _inputs_kept(trial: _Trial) -> None:
    """Whatever else goes wrong is for the next check to report."""
    try:
        _ = trial.first_answers
    except (Failed, Skipped):
        raise
    except (Exception, SystemExit):
        return


def _all_finite(trial: _Trial) -> None:
    for question, scores, _ in trial.first_answers:
        if isinstance(scores, dict) and None in scores["error"]:
            raise Failed(f"the very first step of a forecast of {question} is not finite")


def _check_deviation(observed: float, expected: float, variance: float, what: str) -> None:
    if abs(observed - expected) > _DEVIATIONS * math.sqrt(variance):
        raise Failed(f"{what} is {observed:.3g}, where chance is {expected:.3g}")


def ranker_checks(spec: Spec) -> list[Check]:
    """A plugin that both scores and searches is checked once in each way."""
    checks = _ranker_checks(_Trial(spec, "retrodiction", _RANKER_CASES))
    if spec.offers("score") and spec.offers("search"):
        searching = _ranker_checks(_Trial(spec, "retrodiction", _RANKER_CASES, hidden="score"))
        checks += [replace(check, name=f"{check.name} (search)") for check in searching]
    return checks


def _ranker_checks(trial: _Trial) -> list[Check]:
    def at_chance() -> None:
        shares = []
        for _, session, scores in trial.answers(trial.planned(_RANKER_CONTROL)):
            facts: list[Row] = session.facts()
            shares += [
                (low + high - 1) / 2 / f["m"]
                for (low, high, *_), f in zip(scores, facts, strict=True)
            ]
        _check_deviation(
            float(np.mean(shares)), 0.5, 1 / 12 / len(shares), "its rank as a share of m"
        )

    advice = (
        "return len(candidates) real numbers, also when there is one candidate, a start of 0 or "
        "two coordinates; or decline such problems in applies(problem)"
    )
    return _common(trial, "problem.rng", advice, at_chance)


def forecaster_checks(spec: Spec) -> list[Check]:
    trial = _Trial(spec, "forecast", _FORECAST_CASES)

    def at_chance() -> None:
        for _, _, scores in trial.answers(trial.planned(_FORECAST_CONTROL)):
            correct = scores["correct"]
            _check_deviation(
                np.mean(correct), 0.1, 0.09 / len(correct), "its accuracy on the digits of pi"
            )

    advice = "return finite numbers in an array of steps × d, for one column and for several"
    return _common(trial, "context.rng", advice, at_chance)
