"""A plugin with its parameters: checked once, and built afresh wherever it is needed."""

import contextlib
import copy
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from retrobench._contract.kinds import REQUIRED
from retrobench._errors import InputError, summary
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import format_call
from retrobench._plugins.content import Content
from retrobench._plugins.origin import Origin, source_contents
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
