"""Digests of any Python value that are the same in every process."""

import enum
import hashlib
import io
import math
import numbers
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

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


def recorded(value: object) -> object:
    """A parameter's value as results record it: as JSON, or else as a digest."""
    if isinstance(value, enum.Enum) and not isinstance(value, str | int):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, Path):
        files = sorted(value.rglob("*")) if value.is_dir() else [value]
        return {"file": value.name, "digest": [file_digest(file) for file in files]}
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, set | frozenset):
        return sorted(map(recorded, value), key=repr)
    if isinstance(value, numbers.Number | np.ndarray):
        return digest(cloudpickle.dumps(value))
    return value_digest(value, with_code=False)


def value_digest(value: object, *, with_code: bool = True) -> str:
    """`with_code` also tells apart two classes of one name that no module could import."""
    try:
        return _Digester(with_code, cyclic=False).digest_of(value)
    except (ValueError, RecursionError, cloudpickle.pickle.PicklingError):
        return _Digester(with_code, cyclic=True).digest_of(value)


class _Digester(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a value without what changes from run to run, such as the order of a set."""

    def __init__(self, with_code: bool, cyclic: bool) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream)
        # Otherwise the bytes would depend on which equal values happen to be one object.
        self.fast = not cyclic
        self._with_code = with_code
        self._classes_seen: set[type] = set()

    def digest_of(self, value: object) -> str:
        self.dump(value)
        return hashlib.sha256(self._stream.getbuffer()).hexdigest()[:32]

    def persistent_id(self, value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(value_digest(item, with_code=self._with_code) for item in value)
        if isinstance(value, Path):
            return value.name
        if isinstance(value, type) and not is_named_by_its_module(value):
            unseen = self._with_code and value not in self._classes_seen
            self._classes_seen.add(value)
            return (value.__qualname__, value.__bases__, _members(value) if unseen else None)
        return None


def is_named_by_its_module(definition: object) -> bool:
    """Whether a new process would get this very class or function by importing its name."""
    module, name = getattr(definition, "__module__", ""), getattr(definition, "__qualname__", "")
    return module == "builtins" or (is_importable(module or "") and "<" not in name)


def _members(cls: type) -> dict[str, object]:
    """Its methods and attributes, without those that Python itself adds."""
    return {
        name: member
        for name, member in vars(cls).items()
        if not name.startswith(("__", "_abc_")) or name in ("__init__", "__call__")
    }
