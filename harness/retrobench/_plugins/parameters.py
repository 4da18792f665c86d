"""A plugin's parameters are its constructor's keywords, validated by their annotations."""

import inspect
import os
import typing
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from retrobench._contract.kinds import KIND_OF_ANNOTATION
from retrobench._errors import InputError, summary
from retrobench._plugins.values import leaves
from retrobench._validation import validated


class OmitDefault:
    """Marks a parameter, as `Annotated[int, OmitDefault]`, that is not recorded at its default.

    Problem ids and random starts follow from a plugin's parameters. Mark a parameter that you add
    later, and results from before it was added still compare and merge with new ones.
    """


class Parameters:
    def __init__(self, factory: object) -> None:
        self.annotations: dict[str, Any] = {}
        self.defaults: dict[str, Any] = {}
        self._takes_any = False
        if not inspect.isclass(factory):
            return
        try:
            signature = inspect.signature(factory, eval_str=True)
        except (NameError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"its constructor cannot be inspected: {summary(error)}") from None
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                self._takes_any = True
            elif parameter.kind is not parameter.VAR_POSITIONAL:
                stated = parameter.annotation is not parameter.empty
                self.annotations[name] = parameter.annotation if stated else Any
                if parameter.default is not parameter.empty:
                    self.defaults[name] = parameter.default

    def plugin_kind(self, name: str) -> str | None:
        """The kind of plugin that a parameter's annotation asks for, if it asks for one."""
        kinds = (KIND_OF_ANNOTATION.get(part) for part in _classes(self.annotations.get(name)))
        return next(filter(None, kinds), None)

    def paths(self, given: Mapping[str, object]) -> list[Path]:
        """The files and folders that the parameters name, whether as a `Path` or as text."""
        return [
            Path(leaf).expanduser().absolute()
            for name, value in (self.defaults | dict(given)).items()
            for leaf in leaves(value)
            if isinstance(leaf, Path) or (isinstance(leaf, str) and leaf and self._is_path(name))
        ]

    def paths_held(self, instance: object) -> list[Path]:
        """The same for an instance that keeps its parameters under their own names."""
        return self.paths(
            {k: v for k, v in getattr(instance, "__dict__", {}).items() if self._is_path(k)}
        )

    def _is_path(self, name: str) -> bool:
        return any(issubclass(part, os.PathLike) for part in _classes(self.annotations.get(name)))

    def recorded(self, given: Mapping[str, object]) -> dict[str, object]:
        """Every parameter's value, less those that are `OmitDefault` and at their default."""
        return {
            name: value
            for name, value in (self.defaults | dict(given)).items()
            if OmitDefault not in getattr(self.annotations.get(name), "__metadata__", ())
            or name not in self.defaults
            or value != self.defaults[name]
        }

    def check(self, given: Mapping[str, object], also: tuple[str, ...]) -> dict[str, Any]:
        """The given values, converted to their annotated types."""
        if not given and len(self.defaults) == len(self.annotations):
            return {}
        model = validated(self._model, given, "parameter", also)
        values = {f.alias: getattr(model, key) for key, f in type(model).model_fields.items()}
        return {name: values.get(name, value) for name, value in given.items()}

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            f"field{index}": (  # aliases, since a parameter may be named like a model's method
                Any if self.plugin_kind(name) else annotation,
                Field(None if name in self.defaults else ..., alias=name),
            )
            for index, (name, annotation) in enumerate(self.annotations.items())
        }
        extra: Any = "allow" if self._takes_any else "forbid"
        config = ConfigDict(extra=extra, arbitrary_types_allowed=True)
        return create_model("Parameters", __config__=config, **fields)


def _classes(annotation: object) -> list[type]:
    own = [annotation] if inspect.isclass(annotation) else []
    return own + [part for inner in typing.get_args(annotation) for part in _classes(inner)]
