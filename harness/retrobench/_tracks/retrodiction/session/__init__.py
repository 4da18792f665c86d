"""A question in a worker: finding the true starts, calling a ranker and ranking its answer."""

import itertools
from collections.abc import Iterator, Sequence

from retrobench._tracks.retrodiction.question import Question
from retrobench._tracks.retrodiction.session.base import Session
from retrobench._tracks.retrodiction.session.in_tree import tree_sessions
from retrobench._tracks.retrodiction.session.past_tree import DeepSession


def open_sessions(questions: Sequence[Question]) -> Iterator[Session]:
    for enumerable, run in itertools.groupby(questions, lambda each: each.setting.enumerable):
        alike = list(run)
        yield from tree_sessions(alike) if enumerable else map(DeepSession, alike)
