"""Which outcomes a run may take from the cache, and which it may leave there.

An outcome is reused only if every plugin behind it is `cacheable`, or the user asks to resume.
All outcomes are written, so that an interrupted run can be resumed.
"""

import logging
import sys
import time
import zlib
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata

import msgspec

from retrobench._plugins.content import Content
from retrobench._plugins.hooks import GROUP
from retrobench._plugins.origin import (
    harness_origin,
    installed_builds,
    installed_versions,
    normalised,
)
from retrobench._plugins.spec import Spec
from retrobench._run.cache import Cache
from retrobench._run.ledger import Ledger
from retrobench._run.schedule import call_limit, learns
from retrobench._seeds import digest
from retrobench._suite.plan import Outcome, Plan, Traits

log = logging.getLogger("retrobench")

_TRAITS = "traits"
"""The key under which a shelf keeps its method's traits."""
_CHECKING_SHARE = 0.05
"""The most of a run's time that goes into seeing whether its files have changed."""


@dataclass(frozen=True, eq=False)
class _Shelf:
    name: str
    cacheable: bool
    contents: frozenset[Content]


class Reuse:
    """A label of None stands for a question's facts. Only `keep` may be called from any thread."""

    def __init__(
        self, cache: Cache, plan: Plan, methods: Sequence[Spec], seed: int, ledger: Ledger
    ) -> None:
        self._cache, self._plan, self._seed, self._ledger = cache, plan, seed, ledger
        self._methods = {spec.label: spec for spec in methods}
        self._unsaved: deque[tuple[str | None, int, Outcome]] = deque()
        self._changed: set[Content] = set()
        self._written: set[tuple[str, _Shelf]] = set()
        self._next_save = 0.0
        self._shelves: dict[str | None, list[_Shelf]] = {}
        if cache.is_open:
            self._keys = [question.key for question in plan.questions]
            self._shelves = self._all_shelves()

    def restore(self, resume: bool, timeout: float | None) -> int:
        """Puts into the ledger all that may be reused, and returns the number of calls."""
        shelves = {shelf.name: shelf for each in self._shelves.values() for shelf in set(each)}
        self._cache.mark_used(shelves)
        # What an earlier run left must not be resumed together with this one's answers.
        barred = {name for name, shelf in shelves.items() if not (resume or shelf.cacheable)}
        self._cache.clear(barred)
        # Another run that shares the cache may already be filling those shelves again.
        read = cache(lambda name: {} if name in barred else self._cache.read(name))
        for label, own in self._shelves.items():
            for number, shelf in enumerate(own):
                outcome = read(shelf.name).get(self._key(label, number))
                if outcome is None:
                    continue
                if label is None:
                    self._ledger.facts[number] = outcome.scores
                elif outcome.seconds <= call_limit(self._plan.questions[number], timeout):
                    self._ledger.record(label, number, outcome)
            found = (read(shelf.name).get(_TRAITS) for shelf in dict.fromkeys(own))
            if label is not None and (kept := next(filter(None, found), None)):
                self._ledger.traits[label] = msgspec.convert(kept.scores, Traits)
        return sum(map(len, self._ledger.outcomes.values()))

    def keep(self, label: str | None, number: int, outcome: Outcome) -> None:
        """Failures are never kept."""
        if self._shelves and not outcome.failed:
            self._unsaved.append((label, number, outcome))

    def save(self, last: bool = False) -> None:
        """Writes what has come in, unless a file behind it has changed since the run began."""
        if not self._shelves or not (
            last or (self._unsaved and time.monotonic() > self._next_save)
        ):
            return
        outcomes = [self._unsaved.popleft() for _ in range(len(self._unsaved))]
        entries = [(self._shelves[k][n], self._key(k, n), outcome) for k, n, outcome in outcomes]
        known = set(self._written)
        self._written |= {(k, self._shelves[k][n]) for k, n, _ in outcomes if k is not None}
        entries += [  # Any shelf may be the only one that a later run reads, even after a kill.
            (shelf, _TRAITS, Outcome("ok", msgspec.to_builtins(self._ledger.traits[label])))
            for label, shelf in (self._written if last else self._written - known)
        ]
        shelves = {shelf for shelf, _, _ in entries}
        self._notice_changes({content for shelf in shelves for content in shelf.contents})
        sound = {shelf for shelf in shelves if not shelf.contents & self._changed}
        self._cache.write(
            [(shelf.name, key, each) for shelf, key, each in entries if shelf in sound]
        )

    def _notice_changes(self, contents: Iterable[Content]) -> None:
        began = time.monotonic()
        changed = [each for each in contents if each not in self._changed and each.has_changed()]
        self._next_save = began + (time.monotonic() - began) / _CHECKING_SHARE
        if changed and not self._changed:
            log.warning(
                "a plugin's source or files changed during the run, so its rows may mix two "
                "versions, and they are not kept in the cache"
            )
        self._changed.update(changed)

    def _key(self, label: str | None, number: int) -> str:
        probe = label and self._ledger.is_probe(number, self._methods[label].is_cacheable)
        return self._keys[number] + "+" if probe else self._keys[number]

    def _all_shelves(self) -> dict[str | None, list[_Shelf]]:
        harness, installed, training = harness_origin(), _Installed(), self._plan.training

        @cache
        def shelf(label: str | None, plugins: tuple[Spec, ...]) -> _Shelf:
            run: tuple[object, ...] = ()
            if label is not None:
                plugins, run = (self._methods[label], *plugins), (self._seed,)
                if training and learns(plugins[0], self._plan):
                    plugins, run = (*plugins, *training.plugins), (self._seed, training.key)
            parts = [part for spec in plugins for part in spec.parts]
            keys = list(dict.fromkeys(spec.key for spec in plugins))
            contents = [harness.content, *(content for part in parts for content in part.contents)]
            return _Shelf(
                digest(harness.source_digest, installed.digest_for(parts), run, keys),
                all(spec.is_cacheable for spec in plugins),
                frozenset(filter(None, contents)),
            )

        behind = [tuple(question.plugins) for question in self._plan.questions]
        return {label: [shelf(label, each) for each in behind] for label in (None, *self._methods)}


class _Installed:
    """The versions of Python, zlib and every installed distribution."""

    def __init__(self) -> None:
        builds = installed_builds()
        versions = {name: (each, builds.get(name)) for name, each in installed_versions().items()}
        points = metadata.entry_points(group=GROUP)
        plugins = {normalised(point.dist.name) for point in points if point.dist}
        runtime = (sys.version_info[:3], zlib.ZLIB_RUNTIME_VERSION)
        self._all = digest(runtime, sorted(versions.items()))
        self._libraries = digest(
            runtime, sorted(v for v in versions.items() if v[0] not in plugins)
        )

    def digest_for(self, parts: Sequence[Spec]) -> str:
        """The shipped plugins use no other plugin, so installing one leaves their answers valid."""
        shipped = all(part.origin.distribution == "retrobench" for part in parts)
        return self._libraries if shipped else self._all
