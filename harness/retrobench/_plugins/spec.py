"""A plugin with its parameters: checked once, and built afresh wherever it is needed."""

import contextlib
import copy
import inspect
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cloudpickle

from retrobench import _limits
from retrobench._contract.kinds import REQUIRED
from retrobench._errors import InputError, summary
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import format_call, parse_call, table_of
from retrobench._plugins.content import Content
from retrobench._plugins.origin import Origin, is_importable, source_contents
from retrobench._plugins.parameters import Parameters
from retrobench._plugins.values import (
    Examination,
    examined,
    is_named_by_its_module,
    is_plain,
    leaves,
    recorded,
    transformed,
)
from retrobench._seeds import digest
from retrobench._validation import at

_TABLE_KEYS = ("use", "label", "sweep")
_METHOD_KINDS = ("ranker", "forecaster")
_LABEL_LENGTH = 1000
"""Every row holds its method's label, so a longer one has a digest in place of the parameters."""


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
    namesakes: int = 0
    """How many other plugins in its suite came before it with the same name and parameters."""
    added: bool = False
    """Whether it is a method that a run added to its suite."""

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (self.kind, self.name, self.label, self.arguments, self.supplied)
        # A worker would otherwise work these out again for every job.
        return (
            Spec,
            fields,
            {name: getattr(self, name) for name in ("identity", "key", "_promises")},
        )

    @cached_property
    def factory(self) -> Any:
        if self.supplied is not None:
            return self.supplied
        return registry.current().find(self.kind, self.name).loaded

    def build(self) -> Any:
        """A new instance."""
        factory = self.factory
        if inspect.isclass(factory):
            built = transformed(self.arguments, lambda v: v.build() if isinstance(v, Spec) else v)
            return factory(**built)
        if conforms(self.kind, factory) or not callable(factory):
            return copy.deepcopy(factory)
        searches = self.kind == "ranker" and inspect.isgeneratorfunction(factory)
        return SimpleNamespace(**{REQUIRED[self.kind][-1 if searches else 0][0]: factory})

    def offers(self, method: str) -> bool:
        return hasattr(self._specimen, method)

    def stated(self, attribute: str) -> str | None:
        """Text that the plugin gives about itself, such as its `author`."""
        value = self._own_attribute(attribute)
        return value if isinstance(value, str) else None

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """Every parameter, defaults included, as JSON. A file stands as its name and digest."""
        values = Parameters(self.factory).recorded(self.arguments)
        with self._pickling():
            plain: dict[str, Any] = transformed(values, _recorded)
        return plain

    @cached_property
    def identity(self) -> str:
        """The plugin's name and parameters, however they were written. It seeds random numbers."""
        call = format_call(self.name, dict(sorted(self.parameters.items())))
        return f"{call} #{self.namesakes + 1}" if self.namesakes else call

    @cached_property
    def key(self) -> str:
        """A digest of the plugin's source, state, parameters and files. It names cached answers."""
        places = [] if self._promises else list(map(str, self._state.paths))
        contents = [content.digest for content in self.contents]
        return digest(self.kind, self.name, self._state.digest, places, contents)

    @cached_property
    def origin(self) -> Origin:
        """The package that offers the plugin or, if it was handed over, that defines it."""
        if self.supplied is None:
            return registry.current().find(self.kind, self.name).origin
        if is_named_by_its_module(self._definition):
            return Origin.of_module(self._definition.__module__)
        return Origin("Python", None)

    @cached_property
    def contents(self) -> list[Content]:
        """The source of the plugin and of what it is made from, and its parameters' files."""
        own = [self.origin, Origin.of_module(self._definition.__module__ or "")]
        bases = (base.__module__ for base in getattr(self._definition, "__mro__", ()))
        sources = source_contents(own, self._state.modules.union(bases))
        paths = Parameters(self.factory).paths(self.arguments)
        if self._promises:  # Otherwise a path deep in its state could be that of a whole disk.
            paths += [path.absolute() for path in self._state.paths]
            if self._definition is not self.factory:
                paths += Parameters(self._definition).paths_held(self.factory)
        return [*sources, Content(sorted(dict.fromkeys(paths), key=lambda path: path.name))]

    @cached_property
    def parts(self) -> list["Spec"]:
        """This plugin, and all those that its parameters hold."""
        inner = (value for value in leaves(self.arguments) if isinstance(value, Spec))
        return [self, *(part for spec in inner for part in spec.parts)]

    @cached_property
    def is_cacheable(self) -> bool:
        """Whether every part declares `cacheable = True`, and has source to hold it to."""
        return all(part._promises and part.origin.path for part in self.parts)

    @property
    def is_plain(self) -> bool:
        """Whether it is all names, numbers and text, so that its label tells it from any other."""
        return self.supplied is None and all(
            value.is_plain if isinstance(value, Spec) else is_plain(value)
            for value in leaves(self.arguments)
        )

    @cached_property
    def _promises(self) -> bool:
        return self._own_attribute("cacheable") is True

    @cached_property
    def _state(self) -> Examination:
        values = transformed(self.arguments, lambda v: v.key if isinstance(v, Spec) else v)
        with self._pickling():
            return examined((self.supplied, sorted(values.items())))

    @contextlib.contextmanager
    def _pickling(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # An object's own code may raise anything as it is pickled.
            raise InputError(f"cannot send {self.label} to a worker: {summary(error)}") from None

    @cached_property
    def _specimen(self) -> Any:
        with registry.contained():
            return self.build()

    @property
    def _definition(self) -> Any:
        """The plugin's class, or its function."""
        factory = self.factory
        return factory if inspect.isclass(factory) or inspect.isroutine(factory) else type(factory)

    def _own_attribute(self, name: str) -> object:
        """An attribute of the plugin, unless it is inherited from somebody else's package."""
        if not inspect.isclass(cls := self._definition):
            return getattr(cls, name, None)
        owner = next((base for base in cls.__mro__ if name in vars(base)), None)
        packages = {each.__module__.partition(".")[0] for each in (cls, owner or cls)}
        is_own = name in getattr(self._specimen, "__dict__", ()) or (owner and len(packages) == 1)
        return getattr(self._specimen, name) if is_own else None


def _recorded(value: object) -> object:
    return {"use": value.name, **value.parameters} if isinstance(value, Spec) else recorded(value)


def conforms(kind: str, instance: object) -> bool:
    return any(all(hasattr(instance, name) for name in names) for names in REQUIRED[kind])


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
