"""Reading and checking a suite, apart from its cases, which belong to its track."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field

from retrobench import _limits
from retrobench._errors import InputError, unknown
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import format_call, typed_float
from retrobench._plugins.resolving import as_table, name_of, specs_from
from retrobench._plugins.spec import Spec
from retrobench._validation import OneOrMore, Settings, TimeLimit, Whole, at, validated, within

C = TypeVar("C", bound=Settings)
SuiteSource = str | Path | Mapping[str, Any]


class View(Settings):
    """How the suite's leaderboard is laid out unless the reader asks otherwise."""

    metrics: OneOrMore[str] | None = None
    detail: str | None = None
    by: list[str] = Field(default=["cell"])


class _Header(Settings):
    name: str | None = None
    description: str = ""
    track: str = "retrodiction"
    seed: Annotated[Whole, Field(ge=0)] = 0
    timeout: TimeLimit | None = None
    methods: OneOrMore[Any]
    cases: OneOrMore[Any]
    leaderboard: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    """A suite as it was written."""

    table: dict[str, Any]
    source: str
    """The file or name, for messages."""
    base: Path
    """What its paths are relative to."""
    added: frozenset[int] = frozenset()
    """The positions of methods that a run added, whose paths are relative to the working folder."""

    @classmethod
    def read(cls, source: SuiteSource) -> "Document":
        """From a table, a TOML file, or the name of a suite that a plugin offers."""
        if isinstance(source, Mapping):
            return cls(dict(source), "the suite", Path.cwd())
        path = Path(source).expanduser()
        if not path.is_file():
            if path.suffix == ".toml" or len(path.parts) > 1:
                raise InputError(f"there is no suite file {source}")
            path = Path(registry.current().find("suite", str(source)).loaded)
        with within(source):
            try:
                if path.stat().st_size > _limits.SUITE_BYTES:
                    raise InputError(f"a suite may have at most {_limits.SUITE_BYTES:,} bytes")
                table = tomllib.loads(path.read_text("utf-8-sig"), parse_float=_toml_float)
            except UnicodeDecodeError:
                raise InputError("it is not UTF-8 text; save it as UTF-8") from None
            except (OSError, RecursionError, ValueError) as error:
                raise InputError(str(error)) from None
        return cls({"name": path.stem} | table, str(source), path.resolve().parent)


@dataclass(frozen=True)
class Suite:
    document: Document
    name: str
    seed: int
    timeout: float | None
    view: View
    methods: list[Spec]
    added: Sequence[str] = ()
    """The labels of the methods that the caller added."""
    is_selection: bool = False
    """Whether the caller chose among the methods, so that the cases may be meant for others."""
    _namesakes: dict[str, list[str]] = field(default_factory=dict, init=False)
    """For each identity and each label, the keys of the plugins in the cases that have it."""

    @classmethod
    def resolve(
        cls,
        document: Document,
        kind: str,
        track_keys: Sequence[str],
        add: Sequence[object] = (),
        only: Sequence[str] = (),
    ) -> "Suite":
        """`track_keys` are the top-level keys that the track reads for itself."""
        own = {k: v for k, v in document.table.items() if k not in track_keys}
        with within(document.source):
            header = validated(_Header, own, also=tuple(track_keys))
            with at("leaderboard"):
                view = validated(View, header.leaderboard)
            methods = []
            for index, method in enumerate(header.methods):
                with at(f"methods[{index}]"):
                    if _may_be_among(method, only):
                        base = Path.cwd() if index in document.added else document.base
                        methods += specs_from(kind, method, base)
        added = [spec for method in add for spec in specs_from(kind, method, Path.cwd())]
        if only:
            methods = _chosen(methods, only, added, header.methods)
        present = {spec.label: spec for spec in methods}
        new = (spec for spec in added if not _is_same(spec, present.get(spec.label)))
        methods += [replace(spec, added=True) for spec in new]
        with within(document.source), at("methods"):
            _check_labels(methods)
        name, labels = header.name or "suite", [spec.label for spec in added]
        return cls(document, name, header.seed, header.timeout, view, methods, labels, bool(only))

    def cases(self, schema: type[C], section: str = "cases") -> list[C]:
        """A section's cases. A case's key at the top of the suite is a default for all."""
        table = self.document.table
        defaults = {k: v for k, v in table.items() if k in schema.model_fields}
        written = table.get(section, [])
        cases = []
        for index, case in enumerate(written if isinstance(written, list | tuple) else [written]):
            with at(f"{section}[{index}]"):
                cases.append(validated(schema, defaults | case if isinstance(case, dict) else case))
        return cases

    def specs(self, kind: str, key: str, values: Sequence[object]) -> list[Spec]:
        """The plugins listed under one key of a case."""
        with at(key):
            specs = [spec for v in values for spec in specs_from(kind, v, self.document.base)]
        return list(map(self.distinguished, specs))

    def distinguished(self, spec: Spec) -> Spec:
        """Numbers a plugin if a different one with its identity or its label came before.

        Two instances of one class, or two functions of one name, would otherwise pass for one.
        """
        if spec.is_plain:
            return spec
        namesakes, label = self._count_before(spec, f"identity {spec.identity}"), spec.label
        if label == format_call(spec.name, spec.written):
            count = self._count_before(spec, f"label {label}")
            label += f" #{count + 1}" * bool(count)
        if (label, namesakes) == (spec.label, 0):
            return spec
        return replace(spec, label=label, namesakes=namesakes)

    def _count_before(self, spec: Spec, name: str) -> int:
        keys = self._namesakes.setdefault(f"{spec.kind} {name}", [])
        if spec.key not in keys:
            keys.append(spec.key)
        return keys.index(spec.key)


def _is_same(spec: Spec, other: Spec | None) -> bool:
    if other is None:
        return False
    if spec.is_plain and other.is_plain:
        return spec.identity == other.identity
    return spec.key == other.key


def _toml_float(text: str) -> float | str:
    return text if text.lstrip("+-") in ("inf", "nan") else typed_float(text)


def _written_label(method: object) -> str:
    table = as_table(method)
    return str(table.get("label") or name_of(table["use"]))


def _may_be_among(method: object, only: Sequence[str]) -> bool:
    """Told without importing it, so that `only` can leave out a plugin that is not installed."""
    label = _written_label(method)
    return not only or any(name == label or name.startswith(f"{label}(") for name in only)


def _chosen(
    methods: list[Spec], only: Sequence[str], added: list[Spec], written: list[Any]
) -> list[Spec]:
    labels = [spec.label for spec in methods + added]
    chosen = {label for name in only for label in matching(name, labels)}
    for name in only:
        if not matching(name, labels):
            raise unknown("method", name, {*labels, *map(_written_label, written)})
    return [spec for spec in methods if spec.label in chosen]


def matching(name: str, labels: Sequence[str]) -> list[str]:
    """The label `name`, or failing that every label that is `name` with parameters."""
    exact = [label for label in labels if label.replace(", ", ",") == name.replace(", ", ",")]
    return exact or [label for label in labels if label.startswith(f"{name}(")]


def _check_labels(methods: list[Spec]) -> None:
    if len(methods) > _limits.METHODS:
        raise InputError(f"a suite may have at most {_limits.METHODS:,} methods")
    seen = set()
    for spec in methods:
        if spec.label in seen:
            raise InputError(f"two methods are labelled {spec.label!r}; give one another `label`")
        seen.add(spec.label)
