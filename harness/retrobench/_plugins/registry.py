"""Which plugins there are. One that is broken breaks only the runs that use it."""

import contextlib
import logging
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import pluggy

from retrobench._errors import InputError, summary, unknown
from retrobench._plugins.hooks import GROUP, KINDS, Hooks
from retrobench._plugins.loose import helpers_importable, import_file
from retrobench._plugins.origin import Origin

log = logging.getLogger("retrobench")


@dataclass(frozen=True)
class Offer:
    """A name that a hook offers."""

    kind: str
    name: str
    target: object
    origin: Origin

    @cached_property
    def loaded(self) -> Any:
        if self.kind == "suite" or not isinstance(self.target, str):
            return self.target
        try:
            with contained():
                return pkgutil.resolve_name(self.target)
        except (Exception, SystemExit) as error:
            cause = _import_failure(error, self.origin)
            raise InputError(f"the {self.kind} {self.name!r} {cause}") from None


class Registry:
    """The installed plugins, and those of `files`. Nothing is imported until it is asked for."""

    def __init__(self, files: Iterable[Path | str] = ()) -> None:
        self.files = tuple(dict.fromkeys(Path(file).expanduser().resolve() for file in files))
        self.broken: list[str] = []
        """What is wrong with each installed plugin that could not be used."""
        self._offers: dict[str, dict[str, list[Offer]]] = {kind: {} for kind in KINDS}
        self._has_loaded = False

    def entries(self, kind: str) -> dict[str, list[Offer]]:
        """For each name, every plugin that claims it."""
        if not self._has_loaded:
            self._load_installed()
        return self._offers[kind]

    def find(self, kind: str, name: str) -> Offer:
        claims = self.entries(kind).get(name, [])
        if len(claims) > 1:
            owners = " and ".join(claim.origin.title for claim in claims)
            raise InputError(f"two plugins offer a {kind} named {name!r}: {owners}; rename one")
        if not claims:
            notes = [f"it is a {other}" for other in KINDS if name in self.entries(other)]
            raise InputError(
                "; ".join([str(unknown(kind, name, self.entries(kind))), *notes, *self.broken])
            )
        return claims[0]

    @contextlib.contextmanager
    def in_use(self) -> Iterator["Registry"]:
        """Makes this the registry that names are looked up in, and reports broken plugins."""
        token = _current.set(self)
        try:
            with helpers_importable(self.files):
                for file in self.files:
                    self._add(_offers_of_file(file))
                yield self
        finally:
            _current.reset(token)

    def _load_installed(self) -> None:
        self._has_loaded = True  # A plugin that builds another as it is imported comes back here.
        for point in {each.value: each for each in metadata.entry_points(group=GROUP)}.values():
            try:
                self._add(_offers(point.load, Origin.of_entry_point(point)))
            except InputError as error:
                self.broken.append(str(error))
                log.warning("%s", error)

    def _add(self, offers: Iterable[Offer]) -> None:
        for offer in offers:
            self.entries(offer.kind).setdefault(offer.name, []).append(offer)


_current: ContextVar[Registry] = ContextVar("registry")


def current() -> Registry:
    if (registry := _current.get(None)) is None:
        _current.set(registry := Registry())
    return registry


def with_files(files: Iterable[Path | str]) -> contextlib.AbstractContextManager[Registry]:
    """A block in which the plugins of these files are known too."""
    return Registry([*current().files, *files]).in_use()


def _offers(load: Any, origin: Origin) -> list[Offer]:
    """What one module's hooks offer.

    Each module gets a manager of its own, as pluggy's loader would stop at the first bad
    import and drop a repeated entry name.
    """
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Hooks)
    try:
        with contained():
            manager.register(load())
            for hook in vars(manager.hook).keys() - KINDS.values():
                raise unknown("hook", hook, KINDS.values())
            answers = {kind: getattr(manager.hook, hook)() for kind, hook in KINDS.items()}
    except (Exception, SystemExit) as error:
        raise InputError(f"the plugin {_import_failure(error, origin)}") from None
    offers = []
    for kind, mappings in answers.items():
        for mapping in mappings:
            if not isinstance(mapping, Mapping) or not all(isinstance(k, str) for k in mapping):
                raise InputError(f"{KINDS[kind]} of {origin.title} must return {{name: class}}")
            offers += [Offer(kind, name, target, origin) for name, target in mapping.items()]
    return offers


@contextlib.contextmanager
def contained() -> Iterator[None]:
    """A block in which a plugin prints to stderr, and cannot change the working folder for good."""
    with contextlib.redirect_stdout(sys.stderr), contextlib.chdir("."):
        yield


def _offers_of_file(file: Path) -> list[Offer]:
    if offers := _offers(partial(import_file, file), Origin.of_file(file)):
        return offers
    raise InputError(
        f"{file} offers no plugin; add a function such as `retrobench_rankers`, "
        "marked @retrobench.hookimpl, that returns {name: class}"
    )


def _import_failure(error: BaseException, origin: Origin) -> str:
    if isinstance(error, ModuleNotFoundError) and origin.distribution and error.name:
        for requirement in metadata.requires(origin.distribution) or []:
            needed = re.match(r"""([\w.-]+).*extra == ["']([\w.-]+)["']""", requirement)
            if needed and needed[1].lower().replace("-", "_") == error.name.partition(".")[0]:
                command = f'pip install "{origin.distribution}[{needed[2]}]"'
                return f"needs the extra {needed[2]!r}; install it with: {command}"
    return f"from {origin.title} failed to load: {summary(error)}"
