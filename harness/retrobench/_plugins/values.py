"""Digests of any Python value that are the same in every process."""

import enum
import hashlib
import inspect
import io
import math
import pickle
import sys
import types
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import cloudpickle

from retrobench._numbers.number import Number
from retrobench._plugins.content import file_digest
from retrobench._plugins.origin import is_importable
from retrobench._seeds import digest


def transformed(value: Any, change: Callable[[Any], object]) -> Any:
    """A copy of nested tables and lists, with `change` applied to all else."""
    if isinstance(value, Mapping):
        return {key: transformed(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(transformed(item, change) for item in value)
    return change(value)


def leaves(value: object) -> list[object]:
    """All that is in nested tables, lists and sets."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def is_plain(value: object) -> bool:
    """Whether a suite's file could hold this value, so that its text says all there is to it."""
    return value is None or isinstance(value, bool | int | float | str | Number | Path)


def recorded(value: object) -> object:
    """A parameter's value as results record it: as JSON, or else as a digest."""
    if isinstance(value, Path):
        files = sorted(value.rglob("*")) if value.is_dir() else [value]
        return {"file": value.name, "digest": [file_digest(file) for file in files]}
    if isinstance(value, Number) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if is_plain(value):
        return value
    if (found := examined(value, with_code=False)).pickles_alike:
        return digest(cloudpickle.dumps(value))  # Problem ids in saved results follow from this.
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, set | frozenset):
        return sorted(map(recorded, value), key=repr)
    return found.digest


@dataclass
class Examination:
    """A value's digest, and what the value refers to that the digest does not cover."""

    digest: str = ""
    paths: list[Path] = field(default_factory=list)
    modules: set[str] = field(default_factory=set)
    """Where its classes, their bases and its functions are defined."""
    pickles_alike: bool = True
    """Whether an ordinary pickle of the value is the same in every process and folder."""


def examined(value: object, *, with_code: bool = True) -> Examination:
    """`with_code` also tells apart two definitions of one name that no module could import."""
    try:
        return _Digester(with_code, cyclic=False).examine(value)
    except (ValueError, RecursionError, pickle.PicklingError):
        return _Digester(with_code, cyclic=True).examine(value)


class _Digester(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a value without what changes from run to run, such as the order of a set."""

    def __init__(self, with_code: bool, cyclic: bool) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream)
        # Otherwise the bytes would depend on which equal values happen to be one object.
        self.fast = not cyclic
        self._with_code = with_code
        self._seen: set[object] = set()
        self._found = Examination()

    def examine(self, value: object) -> Examination:
        self.dump(value)
        self._found.digest = hashlib.sha256(self._stream.getbuffer()).hexdigest()[:32]
        return self._found

    def persistent_id(self, value: object) -> object:
        match value:
            case set() | frozenset():
                self._found.pickles_alike &= all(type(item) in (int, float) for item in value)
                return sorted(value, key=lambda item: examined(item, with_code=False).digest)
            case Path():
                self._found.paths.append(value)
                self._found.pickles_alike &= not value.is_absolute()
                return value.name
            case types.CodeType():  # A notebook's cell gets a new file name in each session.
                return value.co_code, value.co_consts, value.co_names, value.co_varnames
            case types.ModuleType():
                self._found.modules.add(value.__name__)
            case type() | types.FunctionType():
                return self._definition(value)
        return None

    def _definition(self, value: type | types.FunctionType) -> object:
        is_new = value not in self._seen
        self._seen.add(value)
        family = value.__mro__ if isinstance(value, type) else [value]
        self._found.modules.update(each.__module__ or "" for each in family)
        if is_named_by_its_module(value):
            return None
        self._found.pickles_alike = False
        if isinstance(value, type):
            members = _members(value) if is_new and self._with_code else None
            return value.__qualname__, value.__bases__, members
        if self._with_code:
            return None
        return value.__qualname__, (value.__defaults__, value.__closure__) if is_new else None


def is_named_by_its_module(definition: object) -> bool:
    """Whether a new process would get this very class or function by importing its name."""
    module, name = getattr(definition, "__module__", ""), getattr(definition, "__qualname__", "")
    if module == "builtins":
        return True
    try:
        named = attrgetter(name)(sys.modules[module])
    except (KeyError, AttributeError):
        return False
    return (named is definition or inspect.ismethod(definition)) and is_importable(module)


def _members(cls: type) -> dict[str, object]:
    """Its methods and attributes, without those that Python itself adds."""
    return {
        name: member
        for name, member in vars(cls).items()
        if not name.startswith(("__", "_abc_")) or name in ("__init__", "__call__", "__post_init__")
    }
