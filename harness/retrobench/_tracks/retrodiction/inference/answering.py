"""Answering with any ranker: which starts are found, in what order, and how probable each is."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from retrobench._contract.language import Language
from retrobench._contract.parts import offers
from retrobench._contract.rankers import ArithmeticName, Problem, Ranker, Searcher
from retrobench._errors import InputError
from retrobench._maps.domain import Point
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation, default_places
from retrobench._numbers.types import Floats
from retrobench._tracks.retrodiction.answers import Scored, Searched, ask, descriptions
from retrobench._tracks.retrodiction.inference import rows, twins
from retrobench._tracks.retrodiction.inference.posterior import (
    OTHER_LOOP,
    Ending,
    Match,
    Posterior,
    identity,
)
from retrobench._tracks.retrodiction.inference.preimages import Preimages, problem_for
from retrobench._tracks.retrodiction.inference.reading import Reading
from retrobench._tracks.retrodiction.inference.rows import Entry, Likely
from retrobench._tracks.retrodiction.inference.sweep import Sweep
from retrobench._tracks.retrodiction.question import Setting

_SMALL_TREE = 2**16
"""A larger tree is grown only if trying descriptions has not answered the question."""
_DESCRIBED = 64
"""So many candidates beyond those shown are described, and checked."""
_NAMES_CANDIDATE = 0.2
"""A description that has this share of a candidate's probability is shown in its place."""
_STANDS_ALONE = 0.03
"""A description that is this probable gets a row even if its candidate has a better one."""
_NEGLIGIBLE = 1e-5
_LARGEST_BATCH = 1024


class NoPreimage(InputError):
    """No start leads to y."""


class Inference:
    """One question. `language` gives the prior, whichever ranker gives the order."""

    def __init__(
        self,
        setting: Setting,
        dynamics: Dynamics,
        reading: Reading,
        language: Language,
        tries: int,
        progress: Callable[[int], None],
    ) -> None:
        self.setting, self.dynamics, self.reading, self.tries = setting, dynamics, reading, tries
        self._observation = Observation(reading.y, default_places(setting.digits))
        self._problem = problem_for(setting, dynamics, self._observation)
        self.posterior, self._progress = Posterior(self._problem, reading, language), progress
        self.candidates_read = self.guesses_read = 0
        self.own_probabilities = False
        """Whether the probabilities are the ranker's, and not those of the language."""
        y = self.posterior.ways[0].likelihood.y
        reachable = dynamics.clip(y) if setting.n else y
        if (abs(reachable - y) > reading.tolerance + 1e-9).any():
            raise self._no_preimage()

    @cached_property
    def preimages(self) -> Preimages:
        return Preimages(self.setting, self.dynamics, self.reading)

    def likeliest(self, method: object, top: int) -> list[Likely]:
        scores = self.setting.enumerable and offers(method, Ranker)
        if not scores and not offers(method, Searcher):
            raise InputError(
                "there are more than 2^24 candidates, so it takes a searcher, such as levin"
            )
        if method is self.posterior.language:
            return self._by_language(method, top, scores)
        return self._by_scores(method, top) if scores else self._by_guesses(method, top)

    def _by_language(self, method: object, top: int, scores: bool) -> list[Likely]:
        small = self.setting.nominal <= _SMALL_TREE
        if scores and small:
            self._read_candidates(method, top)
        self._search(top)
        ran_out = any(way.ending is Ending.LIMIT for way in self.posterior.ways)
        if scores and not small and ran_out and not self.posterior.settled:
            self._read_candidates(method, top)
        self._complete()
        if self.candidates_read:
            return rows.by_probability(self._problem, self._candidate_entries(top), top)
        if scores and not self.posterior.matches and not self._has_preimage():
            raise self._no_preimage()
        return self._rows_of(self.posterior.matches.values(), top, _NEGLIGIBLE)

    def _by_guesses(self, method: object, top: int) -> list[Likely]:
        """The searcher says which starts are shown. The language says how probable they are."""
        found: dict[int, Match] = {}
        seen: set[object] = set()
        arithmetics: list[ArithmeticName] = ["exact", "float64"]
        for arithmetic in arithmetics[: 1 + self.reading.could_be_float]:
            answer = ask(method, self._told(arithmetic), None)
            assert isinstance(answer, Searched)
            for batch in _batches(answer.guesses):
                new = {key: point for point in batch if (key := identity(point)) not in seen}
                seen |= new.keys()
                hits = self.posterior.weigh(list(new.values()))
                found |= {id(each): each for each in hits}
                if len(found) >= top or (len(batch) == _LARGEST_BATCH and self.posterior.settled):
                    break
            if len(found) >= top:
                break
        self.guesses_read = len(seen)
        if found:
            self._search(top)
            self._complete()
        return self._rows_of(found.values(), top, 0)

    def _by_scores(self, method: object, top: int) -> list[Likely]:
        if self.reading.deviation and self.reading.tolerance < 1e-10:
            # Digits past those that y fixes would hide a short start from the ranker.
            fixed = math.floor(-math.log10(self.reading.tolerance)) - 3
            coarser = replace(self.setting, digits=min(fixed, self.setting.digits))
            self.preimages = Preimages(coarser, self.dynamics, self.reading)
        if not (read := self._read_candidates(method, top)):
            raise self._no_preimage()
        answer, order, named = read
        # A description that does not lead to y after all is no reason to favour its candidate.
        refuted = [index for index, match in named.items() if match is None]
        order = ([index for index in order if index not in refuted] + refuted)[:top]
        if answer.log_probabilities is not None:
            self.own_probabilities = True
            chances = np.exp(answer.log_probabilities)
            chances[refuted] = chances.min()
            chances /= chances.sum() or 1
            entries = rows.undescribed(self.preimages, {i: float(chances[i]) for i in order})
            for index in order:
                if match := named.get(index):
                    entries[index] = rows.described(self._problem, match, float(chances[index]))
            return rows.by_probability(self._problem, list(entries.values()), top)
        self._search(top)
        self._complete()
        entries = self._entries_at(order)
        scored = [replace(entries[i], score=(i in refuted, answer.scores[i])) for i in order]
        return rows.by_score(self._problem, scored)

    def _read_candidates(
        self, method: object, top: int
    ) -> tuple[Scored, list[int], dict[int, Match | None]] | None:
        """The ranker's answer, its best candidates, and the match behind each description."""
        if not len(self.preimages):
            return None
        problem, candidates = self.preimages.problem, self.preimages.candidates
        answer, self.candidates_read = ask(method, problem, candidates), len(candidates)
        assert isinstance(answer, Scored)
        order = np.argsort(answer.scores, kind="stable")[: _DESCRIBED + 2 * top].tolist()
        points = descriptions(method, problem, candidates, order)
        self.posterior.weigh(list(points.values()))
        matches = self.posterior.matches
        return answer, order, {i: matches.get(identity(point)) for i, point in points.items()}

    def _search(self, top: int) -> None:
        twins.trace(self.posterior, self._told("exact"), top)
        Sweep(self.posterior, self.tries).run(self._progress)

    def _complete(self) -> None:
        """Makes sure that the best start does not stand for twins that were never met."""
        posterior = self.posterior
        if not posterior.matches:
            return
        best = max(posterior.matches.values(), key=lambda match: match.weight)
        relatives = twins.relatives(posterior, best.point)
        new = [point for point in relatives if identity(point) not in posterior.matches]
        untried = len(best.chances) < sum(
            way.ending is not Ending.BLURRED for way in posterior.ways
        )
        posterior.weigh([best.point] * untried + new, related=True)
        unlisted = sum(way.prior for way in posterior.ways) * twins.unlisted_prior(
            posterior, self.reading.y
        )
        posterior.unlisted = max(posterior.unlisted, unlisted)

    def _rows_of(self, matches: Iterable[Match], top: int, least: float) -> list[Likely]:
        """Rounding lets many starts match, so those need the share `least` of the best's weight."""
        total = self.posterior.total
        ordered = sorted(matches, key=lambda match: -match.weight)
        kept = [
            match
            for match in ordered
            if match.weight >= least * ordered[0].weight or match.arithmetic != OTHER_LOOP
        ]
        entries = [rows.described(self._problem, match, match.weight / total) for match in kept]
        return rows.by_probability(self._problem, entries, top)

    def _spread_over_candidates(self) -> tuple[Floats, list[tuple[Match, int]]]:
        """Each candidate's probability, and the matches, best first, with their candidates."""
        posterior = self.posterior
        matches = sorted(posterior.matches.values(), key=lambda match: -match.weight)
        values = posterior.domain.rounded([match.point for match in matches])
        nearest = self.preimages.candidates.nearest(values)[1]
        weights = self.preimages.shares() * posterior.unexplained
        np.add.at(weights, nearest, [match.weight for match in matches])
        return weights / posterior.total, list(zip(matches, nearest.tolist(), strict=True))

    def _candidate_entries(self, top: int) -> list[Entry]:
        """The descriptions that stand out, and the likeliest of the candidates that have none."""
        chances, matches = self._spread_over_candidates()
        entries, named, total = [], set(), self.posterior.total
        for match, index in matches:
            chance = match.weight / total
            if chance >= _STANDS_ALONE or (
                index not in named and chance >= _NAMES_CANDIDATE * chances[index]
            ):
                entries.append(rows.described(self._problem, match, chance))
                named.add(index)
        order = np.argsort(-chances, kind="stable")[: len(named) + top].tolist()
        unnamed = {index: float(chances[index]) for index in order if index not in named}
        return [*entries, *rows.undescribed(self.preimages, unnamed).values()]

    def _entries_at(self, indices: list[int]) -> dict[int, Entry]:
        """Each of these candidates, by its description if that has most of its probability."""
        chances, matches = self._spread_over_candidates()
        entries = rows.undescribed(self.preimages, {i: float(chances[i]) for i in indices})
        total = self.posterior.total
        for match, index in matches:
            if index in entries and match.weight / total > chances[index] / 2:
                entries[index] = rows.described(self._problem, match, match.weight / total)
        return entries

    def _told(self, arithmetic: ArithmeticName) -> Problem:
        """The problem as a searcher is given it."""
        told = replace(
            self.setting, observation_noise=self.reading.deviation, arithmetic=arithmetic
        )
        return problem_for(told, self.dynamics, self._observation)

    def _has_preimage(self) -> bool:
        """A large tree is not grown to find out, if a shallow one is not empty."""
        shallow = replace(self.setting, n=min(self.setting.n, 4))
        small = self.setting.nominal <= _SMALL_TREE or "preimages" in vars(self)
        return bool(self.preimages if small else Preimages(shallow, self.dynamics, self.reading))

    def _no_preimage(self) -> NoPreimage:
        return NoPreimage(
            f"y = {self.reading.text} has no preimage: no start in {self.dynamics.domain} "
            f"gets there in {self.setting.n} step(s) of {self.setting.map.label}"
        )


def _batches(guesses: Iterator[Point]) -> Iterator[list[Point]]:
    """They start small, so that a slow searcher is not read far past its first hits."""
    for read in itertools.count():
        if not (batch := list(itertools.islice(guesses, min(2 ** (read // 2), _LARGEST_BATCH)))):
            return
        yield batch
