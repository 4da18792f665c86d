"""Which job a lane gets next.

A *team* is the methods that may share a process, and with it each question's tree. Methods that
have promised nothing share one only with variants of the same class, so that what one does to its
process cannot touch another's rows. A method that fails in company is asked again alone.
"""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cloudpickle

from retrobench._errors import InputError, summary
from retrobench._plugins.spec import Spec
from retrobench._run.calls import Contender
from retrobench._run.jobs import Batch, Call, Fitted, Item, Job, Limits
from retrobench._run.ledger import Ledger
from retrobench._suite.plan import Plan, Question

_BATCH_QUESTIONS = 256
_BATCH_BYTES = 2**23
_FIT_LIMITS = 20
"""A fit may take this many times the limit of one call."""
_OPENING_LIMITS = 3
"""Opening a question may take this many times the usual limit of one call."""


@dataclass
class _Team:
    labels: list[str]
    cursor: int = 0
    """No question before this one has a call that is ready to be handed out."""
    lanes: int = 0

    def __post_init__(self) -> None:
        self.is_shared = len(self.labels) > 1


class Schedule:
    """It is not safe for threads; the caller holds a lock."""

    def __init__(
        self,
        plan: Plan,
        contenders: Sequence[Contender],
        ledger: Ledger,
        timeout: float | None,
        lanes: int,
    ) -> None:
        self._plan, self._ledger, self._timeout, self._lanes = plan, ledger, timeout, lanes
        self._contenders = {each.spec.label: each for each in contenders}
        self._pickled = {label: _pickled(each) for label, each in self._contenders.items()}
        due = [label for label in self._contenders if len(ledger.outcomes[label]) < self._size]
        self._unfitted = [label for label in due if learns(self._contenders[label].spec, plan)]
        self._not_ready = set(self._unfitted)
        self._out: set[tuple[str | None, int]] = set()
        """The calls that lanes are working on. None stands for a question's facts."""
        members = defaultdict(list)
        for label in sorted(due, key=lambda label: not self._contenders[label].spec.is_cacheable):
            members[_company(self._contenders[label].spec)].append(label)
        self._teams = [_Team(labels) for labels in members.values()] or [_Team([])]

    def next_job(self, last_team: int | None) -> Job | None:
        """A lane stays with its team if it can, and else joins the one with the fewest lanes."""
        order = sorted(
            range(len(self._teams)), key=lambda t: (t != last_team, self._teams[t].lanes)
        )
        job = self._fit_job() or next(filter(None, map(self._batch_job, order)), None)
        if job:
            self._teams[job.team].lanes += 1
        return job

    def finished(self, job: Job) -> None:
        """Takes back whatever the lane did not get to."""
        self._teams[job.team].lanes -= 1
        if not isinstance(job.task, Batch):
            self._rewind(0)
            return
        for item in job.task.items:
            self._out.difference_update((call.label, item.number) for call in item.calls)
            if item.wants_facts:
                self._out.discard((None, item.number))
            unanswered = any(self._ledger.is_due(call.label, item.number) for call in item.calls)
            if unanswered or (item.wants_facts and item.number not in self._ledger.facts):
                self._rewind(item.number)

    def fitted(self, fit: Fitted) -> None:
        contender = replace(self._contenders[fit.label], fitted=fit.instance, refitted=fit.replayed)
        self._pickled[fit.label] = _pickled(contender)
        self._not_ready.discard(fit.label)

    def gets_another_try(self, label: str, job: Job) -> bool:
        """Whether a method that failed had company. If it had, it goes on in a team of its own."""
        team = self._teams[job.team]
        if not team.is_shared:
            return False
        if label in team.labels:
            team.labels = [other for other in team.labels if other != label]
            self._teams.append(_Team([label]))
            if not isinstance(job.task, Batch):
                self._unfitted.append(label)
        return True

    @property
    def _size(self) -> int:
        return len(self._plan.questions)

    def _rewind(self, number: int) -> None:
        for team in self._teams:
            team.cursor = min(team.cursor, number)

    def _fit_job(self) -> Job | None:
        if not self._unfitted or not self._plan.training:
            return None
        label = self._unfitted.pop(0)
        team = next(t for t, team in enumerate(self._teams) if label in team.labels)
        limit = _FIT_LIMITS * call_limit(self._plan.questions[0], self._timeout)
        limits = {label: Limits(limit, 2 * limit)}
        return Job(team, {label: self._pickled[label]}, self._plan.training, limits)

    def _batch_job(self, team_number: int) -> Job | None:
        team = self._teams[team_number]
        if not (items := self._take_items(team)):
            return None
        question = items[0].question
        limit = call_limit(question, self._timeout)
        labels = dict.fromkeys(call.label for item in items for call in item.calls)
        limits = {
            label: Limits(limit, limit + question.allowance(self._contenders[label].spec))
            for label in labels
        }
        return Job(
            team_number,
            {label: self._pickled[label] for label in labels},
            Batch(items, self._plan.open),
            limits,
            opening_patience=_OPENING_LIMITS * max(limit, question.time_limit),
        )

    def _take_items(self, team: _Team) -> list[Item]:
        """The next questions of one cell. Batches shrink towards the end, so no lane idles."""
        labels = [label for label in team.labels if label not in self._not_ready]
        size = min(_BATCH_QUESTIONS, (self._size - team.cursor) // (2 * self._lanes) + 1)
        items: list[Item] = []
        while team.cursor < self._size and len(items) < size:
            item = self._item(team.cursor, labels)
            if item.calls or item.wants_facts:
                if items and not _belong_together(items[0], item):
                    break
                size = min(size, _BATCH_BYTES // (item.question.memory + 1) + 1)
                self._out.update((call.label, item.number) for call in item.calls)
                if item.wants_facts:
                    self._out.add((None, item.number))
                items.append(item)
            team.cursor += 1
        return items

    def _item(self, number: int, labels: list[str]) -> Item:
        ledger = self._ledger
        calls = [
            Call(label, ledger.is_probe(number, self._contenders[label].spec.is_cacheable))
            for label in labels
            if ledger.is_due(label, number) and (label, number) not in self._out
        ]
        wants_facts = number not in ledger.facts and (None, number) not in self._out
        cell = next(iter(ledger.places[number]))
        return Item(number, self._plan.questions[number], cell, wants_facts, calls)


def learns(method: Spec, plan: Plan) -> bool:
    return plan.training is not None and method.offers("fit")


def call_limit(question: Question, timeout: float | None) -> float:
    return timeout or question.time_limit


def _belong_together(first: Item, other: Item) -> bool:
    return first.cell == other.cell and first.question.time_limit == other.question.time_limit


def _company(method: Spec) -> frozenset[object]:
    """Methods for which this is equal make a team."""
    if method.is_cacheable:
        return frozenset(part.origin.path for part in method.parts)
    return frozenset(id(part.factory) for part in method.parts)


def _pickled(contender: Contender) -> bytes:
    try:
        return cloudpickle.dumps((contender, contender.spec.is_cacheable))
    except (pickle.PicklingError, TypeError) as error:
        label = contender.spec.label
        raise InputError(f"cannot send {label} to a worker: {summary(error)}") from None
