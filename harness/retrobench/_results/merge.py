"""Putting together results from different people, so that nobody gains by leaving rows out."""

from collections.abc import Sequence
from typing import Any

from retrobench._errors import InputError
from retrobench._results.results import Results, completed
from retrobench._suite.plan import Row
from retrobench._validation import within

_MAY_DIFFER = {"seconds": None, "message": None, "traceback": None}


def merge(parts: Sequence[Results]) -> Results:
    first, *others = parts
    if not others:
        return first
    for other in others:
        with within(f"cannot merge {first.source} and {other.source}"):
            _check_comparable(first, other)
    source = " + ".join(part.source for part in parts)
    with within(f"cannot merge {source}"):
        methods: dict[str, dict[str, Any]] = {}
        rows: dict[tuple[str, str], Row] = {}
        for part in parts:
            for method in part.header["methods"]:
                methods.setdefault(method["label"], method)
            for row in part.rows:
                known = rows.setdefault((row["problem"], row["method"]), row)
                if known is not row and known | _MAY_DIFFER != row | _MAY_DIFFER:
                    raise InputError(
                        f"conflicting rows for {row['method']!r} on problem {row['problem']}; "
                        "leave the method out of one run, or give it another label"
                    )
        header = first.header | {
            "runs": [run for part in parts for run in part.header["runs"]],
            "methods": list(methods.values()),
        }
        return completed(header, list(rows.values()), source)


def _check_comparable(first: Results, other: Results) -> None:
    zlibs = [
        {run["environment"].get("zlib_implementation") for run in each.header["runs"]}
        for each in (first, other)
    ]
    if zlibs[0] != zlibs[1]:
        raise InputError(
            f"they used different zlib implementations ({min(zlibs[0])} and {min(zlibs[1])}), "
            "which compress to different lengths"
        )
    if found := differences(first, other):
        raise InputError(f"their cells do not match: {'; '.join(found)}")


def differences(first: Results, other: Results) -> list[str]:
    """Why two results are not of the same problems; empty if they are."""
    ours, theirs = ({c["cell"]: c for c in each.header["cells"]} for each in (first, other))
    if ours == theirs:
        return []
    found = [
        f"the {what} is {a} in one and {b} in the other"
        for what, a, b in (
            ("track", first.track, other.track),
            ("scoring version", first.header["scoring_version"], other.header["scoring_version"]),
            ("seed", first.header["runs"][0]["seed"], other.header["runs"][0]["seed"]),
        )
        if a != b
    ]
    for cells, what in (
        ([cell for cell in ours if cell not in theirs], f"only {first.source} has"),
        ([cell for cell in theirs if cell not in ours], f"only {other.source} has"),
        ([c for c in ours if c in theirs and ours[c] != theirs[c]], "the problems differ in"),
    ):
        if cells:
            more = f" and {len(cells) - 3} more" if len(cells) > 3 else ""
            found.append(f"{what} {', '.join(map(repr, cells[:3]))}{more}")
    return found
