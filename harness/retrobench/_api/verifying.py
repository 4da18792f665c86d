"""Checking somebody else's results, by running their methods again (docs/submitting.md)."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench._analysis.flags import flags
from retrobench._analysis.reseeding import drop
from retrobench._api.arguments import PluginFiles, listed
from retrobench._api.replaying import (
    document_of,
    rows_that_differ,
    sample_of,
    with_hint,
    with_methods,
)
from retrobench._api.running import Provenance, planned, results_of
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError
from retrobench._files import check_writable
from retrobench._plugins import registry
from retrobench._plugins.content import file_digest
from retrobench._render.printable import Printable
from retrobench._results.merge import merge
from retrobench._results.results import Results
from retrobench._results.verification import record_path, write_record
from retrobench._run.runner import Resources, execute
from retrobench._suite.plan import Plan
from retrobench._suite.suite import Document, Suite, SuiteSource
from retrobench._table import Table, number_text
from retrobench._tracks.track import Track
from retrobench._validation import Settings, TimeLimit, WorkerCount, validated

FALSE_DROPS = 0.003
"""The greatest chance that an honest method is found worse on the fresh seed."""


class _Options(Settings):
    sample: Annotated[float, Field(gt=0, le=1)]
    jobs: WorkerCount | None
    timeout: TimeLimit | None


@dataclass(frozen=True)
class Evidence:
    """What one check of `verify` found.

    Attributes:
        check: The name of the check.
        passed: Whether it passed.
        detail: What was seen.
    """

    check: str
    passed: bool
    detail: str


class Verification(Printable):
    """The outcome of `verify`.

    Attributes:
        evidence: What each check found. The checks stop at the first that fails.
        failures: The evidence against the results, which is empty if they are verified.
    """

    def __init__(self, source: str, evidence: Sequence[Evidence]) -> None:
        self._source, self.evidence = source, list(evidence)
        self.failures = [each for each in evidence if not each.passed]

    def tables(self) -> list[Table]:
        title = f"{'NOT VERIFIED' if self.failures else 'VERIFIED'}: {self._source}"
        rows = [[e.check, "passed" if e.passed else "failed", e.detail] for e in self.evidence]
        return [Table(title, ["check", "result", ""], rows, prose=True)]


def verify(
    results: ResultsSource,
    *,
    plugins: PluginFiles = (),
    suite: SuiteSource | None = None,
    sample: float = 0.25,
    record: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = True,
) -> Verification:
    """Checks the facts of a run, replays some of its rows, and runs its methods on a fresh seed.

    Only the installed plugins and those in `plugins` are imported, whatever the results name.

    Args:
        results: The results of one run, or their file.
        plugins: Python files that offer the methods, if those are not installed.
        suite: The suite that the results must be of. By default it is the installed suite of
            their name or, if there is none, the one that they recorded.
        sample: The share of each cell's questions to replay.
        record: Whether to leave a record beside a file that passes, for `site` to show.
        jobs: The number of workers.
        timeout: The seconds that one call may take, in place of the suite's limit.
        progress: Whether to show progress on stderr.
    """
    validated(_Options, {"sample": sample, "jobs": jobs, "timeout": timeout})
    file = None if isinstance(results, Results) else Path(results)
    if record and file is None:
        raise InputError("a record goes beside a file, so save the results first")
    digest, claimed = file and file_digest(file), load(results)
    if record and file:
        check_writable(record_path(file))
    if len(claimed.header.runs) > 1:
        raise InputError(f"{claimed.source} holds several runs; verify each run's own file")
    with registry.with_files(listed(plugins)):
        referee = _Referee(claimed, suite, Resources(jobs, timeout, progress=progress))
        evidence = []
        for found in referee.stages(sample):
            evidence += found
            if not all(each.passed for each in found):
                break
    verification = Verification(claimed.source, evidence)
    if record and file and digest and not verification.failures:
        write_record(file, digest, claimed.methods, referee.fresh_seed)
    return verification


class _Referee:
    def __init__(self, claimed: Results, suite: SuiteSource | None, resources: Resources) -> None:
        self._claimed, self._resources = claimed, resources
        (self._run,) = claimed.header.runs
        self.fresh_seed = secrets.randbits(52)
        if suite is None and self._run.name not in registry.current().entries("suite"):
            document, self._whose = document_of(self._run), "as the file records it"
        else:
            # The name comes from the file, so it must not be taken for a path.
            named = suite or registry.current().find("suite", self._run.name).loaded
            document, self._whose = Document.read(named), "as it is here"
        self._document = with_methods(document, claimed.header.methods)

    def stages(self, share: float) -> Iterator[list[Evidence]]:
        """The evidence of each stage in turn, the cheapest first."""
        track, suite, plan = self._planned(self._run.seed)
        yield [self._facts(track, suite, plan)]
        sample = sample_of(plan, share, np.random.default_rng(self.fresh_seed))
        replayed = self._results(track, suite, sample)
        causes = rows_that_differ(self._claimed, replayed, track.scoring)
        yield [_evidence("replay", causes, f"{len(replayed.scores):,} rows gave the same scores.")]
        yield [_limits("controls and floors", self._claimed, track)]
        fresh = self._results(*self._planned(self.fresh_seed))
        yield [
            *(self._fresh_score(label, fresh, track) for label in self._claimed.methods),
            _limits("controls and floors, fresh seed", fresh, track),
        ]

    def _planned(self, seed: int) -> tuple[Track, Suite, Plan]:
        with with_hint(self._run):
            track, suite, plan = planned(
                replace(self._document, table=self._document.table | {"seed": seed}),
                only=self._claimed.methods,
            )
        if [spec.label for spec in suite.methods] != self._claimed.methods:
            raise InputError(f"{self._claimed.source}: its header does not describe its methods")
        return track, suite, plan

    def _results(self, track: Track, suite: Suite, plan: Plan) -> Results:
        return results_of(track, suite, plan, execute(suite, plan, self._resources), Provenance())

    def _facts(self, track: Track, suite: Suite, plan: Plan) -> Evidence:
        ours = self._results(track, replace(suite, methods=[]), plan)
        described = f"the suite {suite.name!r} {self._whose}"
        try:
            # From here on the checks use these facts, which an older format may lack.
            self._claimed = merge([replace(ours, source=described), self._claimed])
        except InputError as error:
            return Evidence("facts", False, str(error).removeprefix("cannot merge "))
        layouts = (each.suite.get("leaderboard") for each in (ours.header.runs[0], self._run))
        if next(layouts) != next(layouts):
            return Evidence("facts", False, f"Its leaderboard is not that of {described}.")
        detail = f"All {len(ours.problems):,} problems match {described}."
        if (own := self._document.table.get("seed", 0)) != self._run.seed:
            detail += f" Their seed is {self._run.seed}, and the suite's own is {own}."
        return Evidence("facts", True, detail)

    def _fresh_score(self, label: str, fresh: Results, track: Track) -> Evidence:
        change = drop(self._claimed, fresh, label, track.scoring, FALSE_DROPS)
        detail = (
            f"The {change.metric} of {label} is {number_text(change.claimed)} as claimed, and "
            f"{number_text(change.fresh)} at seed {self.fresh_seed}"
        )
        ending = f", which is significantly worse (p = {change.p_value:.1g})" * change.significant
        return Evidence("fresh seed", not change.significant, f"{detail}{ending}.")


def _limits(check: str, results: Results, track: Track) -> Evidence:
    causes = [cause for each in flags(results, track.scoring).values() for cause in each]
    return _evidence(check, causes, "None is beaten beyond luck.")


def _evidence(check: str, causes: Sequence[str], if_none: str) -> Evidence:
    return Evidence(check, not causes, " ".join(causes) or if_none)
