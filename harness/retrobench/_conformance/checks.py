"""Running a plugin's checks in order."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from retrobench._errors import InputError, summary
from retrobench._suite.plan import Invalid, Skipped


class Failed(Exception):
    """What a check saw."""


@dataclass(frozen=True)
class Check:
    """`run` raises if the plugin fails, and `advice` then says how to fix it."""

    name: str
    run: Callable[[], object]
    advice: str
    vital: bool = False
    """Whether the later checks mean nothing if it fails."""


@dataclass(frozen=True)
class Finding:
    """`status` is passed, failed or skipped."""

    check: str
    status: str
    detail: str = ""


def findings(checks: Sequence[Check]) -> Iterator[Finding]:
    """Runs the checks in order. Those after a vital one that did not pass are skipped."""
    stopped = ""
    for check in checks:
        finding = Finding(check.name, "skipped", stopped) if stopped else _finding(check)
        if check.vital and finding.status != "passed" and not stopped:
            stopped = f"it needs {check.name!r}"
        yield finding


def _finding(check: Check) -> Finding:
    try:
        check.run()
    except Skipped as reason:
        return Finding(check.name, "skipped", str(reason))
    except (Failed, Invalid, InputError) as error:
        seen = str(error)
    except (Exception, SystemExit) as error:
        frames = [
            f
            for f in traceback.extract_tb(error.__traceback__)
            if "site-packages" not in f.filename
        ]
        place = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
        seen = f"it raised {summary(error)}{place}"
    else:
        return Finding(check.name, "passed")
    return Finding(check.name, "failed", f"{seen}. To fix it: {check.advice}.")


SAME_SEED = "same seed, same answer"
SAME_SEED_ADVICE = "draw random numbers only from {}, and keep no state between instances"
