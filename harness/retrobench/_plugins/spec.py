"""A plugin with its parameters: checked once, and built afresh wherever it is needed."""

import copy
import inspect
import itertools
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cloudpickle

from retrobench import _limits
from retrobench._contract.kinds import REQUIRED
from retrobench._errors import InputError, summary
from retrobench._numbers.number import Number
from retrobench._plugins import reads, registry
from retrobench._plugins.call_syntax import format_call, parse_call
from retrobench._plugins.origin import Origin, file_digest, is_importable
from retrobench._plugins.parameters import Parameters
from retrobench._seeds import digest
from retrobench._validation import at

_TABLE_KEYS = ("use", "label", "sweep")


@dataclass(frozen=True, eq=False)
class Spec:
    kind: str
    name: str
    label: str
    arguments: dict[str, Any] = field(default_factory=dict)
    """Validated; a parameter that is a plugin is a Spec."""
    supplied: object = None
    """The class, function or instance, if it was handed over rather than named."""
    written: dict[str, Any] = field(default_factory=dict)
    """The parameters as they were given, from which a results file can rebuild it."""

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (self.kind, self.name, self.label, self.arguments, self.supplied)
        return Spec, fields, {"identity": self.identity}  # a worker would work it out each time

    @cached_property
    def origin(self) -> Origin:
        if self.supplied is not None:
            return Origin.of_object(self.supplied)
        return registry.current().find(self.kind, self.name).origin

    @cached_property
    def origins(self) -> list[Origin]:
        """Its own, last, and those of the plugins among its parameters."""
        values: list[object] = []
        _transform(self.arguments, values.append)
        nested = (origin for v in values if isinstance(v, Spec) for origin in v.origins)
        return [*nested, self.origin]

    @cached_property
    def factory(self) -> Any:
        if self.supplied is not None:
            return self.supplied
        return registry.current().find(self.kind, self.name).loaded

    def build(self) -> Any:
        """A new instance."""
        factory = self.factory
        if inspect.isclass(factory):
            built = _transform(self.arguments, lambda v: v.build() if isinstance(v, Spec) else v)
            return factory(**built)
        if conforms(self.kind, factory) or not callable(factory):
            return copy.deepcopy(factory)
        searches = self.kind == "ranker" and inspect.isgeneratorfunction(factory)
        return SimpleNamespace(**{REQUIRED[self.kind][-1 if searches else 0][0]: factory})

    def offers(self, method: str) -> bool:
        return hasattr(self._specimen, method)

    @cached_property
    def _specimen(self) -> Any:
        with redirect_stdout(sys.stderr):
            return self.build()

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """Every parameter, defaults included, as JSON. A file stands as its name and digest."""
        return _transform(Parameters(self.factory).recorded(self.arguments), _plain)

    @cached_property
    def identity(self) -> str:
        """The same for the same plugin and parameters, however they were written."""
        return format_call(self.name, dict(sorted(self.parameters.items())))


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
        own = format_call(label, swept) if label and kind in ("ranker", "forecaster") else label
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
    return table | parse_call(table["use"]) if isinstance(table["use"], str) else table


def name_of(use: object) -> str:
    return use if isinstance(use, str) else getattr(use, "__name__", type(use).__name__)


def plugin(kind: str, name: object, /, **parameters: object) -> Any:
    """An instance of the plugin of this kind and name."""
    spec = spec_from(kind, {"use": name, **parameters})
    reads.note_use_of(spec.origin)
    return spec.build()


def ranker(name: object, /, **parameters: object) -> Any:
    """An instance of the ranker with this name."""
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
    for key, value in arguments.items():
        with at(key):
            arguments[key] = _resolved(value, parameters.plugin_kind(key), kind, base)
    shown = _transform(given, lambda v: name_of(v) if callable(v) else v)
    spec = Spec(kind, name, label or format_call(name, shown), arguments, supplied, shown)
    try:
        instance = spec._specimen
    except (Exception, SystemExit) as error:
        raise InputError(f"{spec.label}: {summary(error)}") from None
    if not conforms(kind, instance):
        wanted = ", or ".join(" and ".join(names) for names in REQUIRED[kind])
        raise InputError(f"{name} is not a {kind}: it needs the method(s) {wanted}")
    return spec


def _resolved(value: Any, kind: str | None, parent_kind: str, base: Path) -> Any:
    """A validated value, with its plugins as specs and its paths made absolute."""
    if isinstance(value, list | tuple):
        return type(value)(_resolved(item, kind, parent_kind, base) for item in value)
    if value is not None and (kind or (isinstance(value, Mapping) and "use" in value)):
        return spec_from(kind or parent_kind, value, base)
    return (base / value.expanduser()).resolve() if isinstance(value, Path) else value


def conforms(kind: str, instance: object) -> bool:
    return any(all(hasattr(instance, name) for name in names) for names in REQUIRED[kind])


def _transform(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of nested tables and lists, with `change` applied to all else."""
    if isinstance(value, Mapping):
        return {key: _transform(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_transform(item, change) for item in value)
    return change(value)


def _plain(value: object) -> object:
    if isinstance(value, Spec):
        return {"use": value.name, **value.parameters}
    if isinstance(value, Path):
        files = sorted(value.rglob("*")) if value.is_dir() else [value]
        return {"file": value.name, "digest": [file_digest(file) for file in files]}
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Number):
        return str(value)
    return digest(cloudpickle.dumps(value))
