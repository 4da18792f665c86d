"""Our own results in leaderboard/ are verified, and are of the suites as they are now."""

import pytest

import retrobench
from retrobench._results.verification import verified_methods
from retrobench._suite.suite import Document
from support import ROOT


@pytest.mark.parametrize("suite", ["challenge", "standard"])
def test_the_shipped_results_are_verified_and_current(suite):
    file = ROOT / "leaderboard" / suite / "shipped.jsonl.gz"
    results, written = retrobench.load(file), Document.read(suite).table
    assert verified_methods(file) == set(written.pop("methods"))
    assert results.header.runs[0].suite == written
