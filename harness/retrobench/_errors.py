"""The errors that users meet, and the wording they share."""

import difflib
import re
from collections.abc import Iterable

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class InputError(ValueError):
    """Bad input. The message names the cause; the command line prints it and exits 2."""


class HarnessError(RuntimeError):
    """The harness could not produce a number that it can stand behind."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    if not names:
        return InputError(f"unknown {what} {name!r}; there are none to choose from")
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0)[0]
    return InputError(
        f"unknown {what} {name!r}; did you mean {nearest!r}? (choose from {', '.join(names)})"
    )


def summary(error: BaseException) -> str:
    """An exception as one line for a results row or a message."""
    if isinstance(error, InputError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def one_line(text: str) -> str:
    """Without line breaks, terminal codes or anything else that XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)
