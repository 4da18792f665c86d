"""From a plugin as a suite or a caller wrote it, to a checked `Spec`."""

import inspect
import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cloudpickle

from retrobench import _limits
from retrobench._contract.kinds import REQUIRED
from retrobench._errors import InputError, summary
from retrobench._plugins.call_syntax import format_call, parse_call, table_of
from retrobench._plugins.origin import is_importable
from retrobench._plugins.parameters import Parameters
from retrobench._plugins.spec import Spec, conforms
from retrobench._plugins.values import (
    leaves,
    transformed,
)
from retrobench._seeds import digest
from retrobench._validation import at

_TABLE_KEYS = ("use", "label", "sweep")
_METHOD_KINDS = ("ranker", "forecaster")
_LABEL_LENGTH = 1000
"""Every row holds its method's label, so a longer one has a digest in place of the parameters."""


def specs_from(
    kind: str, value: object, base: Path, *, own_keys: tuple[str, ...] = ()
) -> list[Spec]:
    """What a suite or a caller wrote (a name, a table, a class), with any `sweep` expanded.

    Paths are relative to `base`. `own_keys` are keys that the caller has taken out.
    """
    table = as_table(value)
    use, label, sweep = table.pop("use"), table.pop("label", None), table.pop("sweep", {})
    if label is not None and not (isinstance(label, str) and label.strip()):
        raise InputError(f"a label is some text, not {label!r}")
    if not isinstance(sweep, Mapping):
        raise InputError("write a sweep like sweep = { width = [16, 64] }")
    for key, values in sweep.items():
        if not isinstance(values, list | tuple) or not values or key in table:
            raise InputError(f"sweep.{key} needs a list that is not empty, and no {key} beside it")
    if math.prod(map(len, sweep.values())) > _limits.METHODS:
        raise InputError(f"a sweep may have at most {_limits.METHODS:,} combinations")
    specs = []
    for values in itertools.product(*sweep.values()):
        swept = dict(zip(sweep, values, strict=True))
        # Methods must be told apart; maps or series that share a label share a cell.
        own = format_call(label, swept) if label and kind in _METHOD_KINDS else label
        specs.append(_checked(kind, use, own, table | swept, base, own_keys))
    return specs


def spec_from(kind: str, value: object, base: Path | None = None) -> Spec:
    first, *more = specs_from(kind, value, base or Path.cwd())
    if more:
        raise InputError(f"one {kind} is wanted here, so it cannot have a sweep")
    return first


def as_table(value: object) -> dict[str, Any]:
    table = dict(value) if isinstance(value, Mapping) else {"use": value}
    if "use" not in table:
        raise InputError(f"the key 'use' is missing beside {', '.join(map(repr, table))}")
    if not isinstance(table["use"], str):
        return table
    call = parse_call(str(table.pop("use")))
    return table_of([*table.items(), *call.items()])


def name_of(use: object) -> str:
    return use if isinstance(use, str) else getattr(use, "__name__", type(use).__name__)


def plugin(kind: str, name: object, /, **parameters: object) -> Any:
    """Builds a plugin.

    Args:
        kind: `map`, `start`, `ranker`, `series`, `forecaster` or `metric`.
        name: The name that it is offered under, or a class.
        **parameters: Keywords of its constructor, checked as they are in a suite.
    """
    return spec_from(kind, {"use": name, **parameters}).build()


def ranker(name: object, /, **parameters: object) -> Any:
    """Builds a ranker.

    Args:
        name: The name that it is offered under, or a class.
        **parameters: Keywords of its constructor, checked as they are in a suite.
    """
    return plugin("ranker", name, **parameters)


def _checked(
    kind: str, use: Any, label: str | None, given: dict[str, Any], base: Path, also: tuple[str, ...]
) -> Spec:
    if use is None or isinstance(use, int | float | list):
        raise InputError(f"expected the name of a {kind}, not {use!r}")
    name, supplied = name_of(use), None if isinstance(use, str) else use
    if (module := inspect.getmodule(supplied)) and not is_importable(module.__name__):
        cloudpickle.register_pickle_by_value(module)
    parameters = Parameters(Spec(kind, name, name, {}, supplied).factory)
    arguments = parameters.check(given, _TABLE_KEYS + also)
    try:
        for key, value in arguments.items():
            with at(key):
                arguments[key] = _resolved(value, parameters.plugin_kind(key), kind, base)
        shown = transformed(given, _shown)
    except RecursionError:
        raise InputError(f"a parameter of {name} holds itself") from None
    label = label or _label(kind, name, shown)
    spec = Spec(kind, name, label, arguments, supplied, shown)
    try:
        instance = spec._specimen
    except (Exception, SystemExit) as error:
        raise InputError(f"{spec.label}: {summary(error)}") from None
    if not conforms(kind, instance):
        wanted = ", or ".join(" and ".join(names) for names in REQUIRED[kind])
        raise InputError(f"{name} is not a {kind}: it needs the method(s) {wanted}")
    return spec


def _label(kind: str, name: str, shown: Mapping[str, object]) -> str:
    label = format_call(name, shown)
    if kind in _METHOD_KINDS and len(label) > _LABEL_LENGTH:
        return f"{name}(#{digest(label, length=8)})"
    return label


def _shown(value: object) -> object:
    """What stands for a parameter in a label. An object's default text would hold its address."""
    return name_of(value) if callable(value) or " at 0x" in str(value) else value


def _resolved(value: Any, kind: str | None, parent_kind: str, base: Path) -> Any:
    """A validated value, with its plugins as specs and its paths made absolute."""
    if isinstance(value, list | tuple):
        rebuilt = getattr(value, "_make", type(value))  # A named tuple is built by `_make`.
        return rebuilt(_resolved(item, kind, parent_kind, base) for item in value)
    if value is not None and (kind or (isinstance(value, Mapping) and "use" in value)):
        return spec_from(kind or parent_kind, value, base)
    if isinstance(value, dict) and any(isinstance(leaf, Path) for leaf in leaves(value)):
        return {key: _resolved(item, kind, parent_kind, base) for key, item in value.items()}
    return (base / value.expanduser()).resolve() if isinstance(value, Path) else value
