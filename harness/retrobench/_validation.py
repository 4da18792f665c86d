"""Checking a table of settings with pydantic, and saying where and what the mistake is."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from retrobench._errors import InputError, unknown

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]


OneOrMore = Annotated[list[T], BeforeValidator(_listed), Field(min_length=1)]
Whole = Annotated[int, Field(strict=True)]
WorkerCount = Annotated[Whole, Field(ge=1, le=1024)]
TimeLimit = Annotated[float, Field(gt=0, le=1e6)]
Deviation = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class _Placed(InputError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@contextlib.contextmanager
def at(key: str) -> Iterator[None]:
    """Names the key that an InputError is about. Nested keys join as `cases[0].map.mu`."""
    try:
        yield
    except _Placed as error:
        joint = "" if error.path.startswith("[") else "."
        raise _Placed(f"{key}{joint}{error.path}", error.cause) from None
    except InputError as error:
        raise _Placed(key, str(error)) from None


@contextlib.contextmanager
def within(source: object) -> Iterator[None]:
    """Names the file or option that an InputError is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def validated(model: type[M], table: object, noun: str = "key", also: tuple[str, ...] = ()) -> M:
    """`also` lists names that are valid here but were taken out before."""
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table, not {table!r}")
    names = [field.alias or name for name, field in model.model_fields.items()]
    if model.model_config.get("extra") == "forbid":
        for key in table:
            if key not in names:
                raise unknown(noun, key, [*names, *also])
    try:
        return model.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        key, *inner = first["loc"] or ("",)
        if first["type"] == "missing":
            absent = ".".join(map(str, first["loc"]))
            raise InputError(f"the {noun} {absent!r} is missing") from None
        if first["type"] == "too_short" and not first["input"]:
            cause = "the list is empty"
        elif first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
        else:
            cause = f"{first['msg'].removeprefix('Input ')}, not {str(first['input'])[:60]!r}"
        if not key:
            raise InputError(cause) from None
        many = isinstance(table.get(key), list)
        raise _Placed(f"{key}[{inner[0]}]" if many and inner else str(key), cause) from None
