"""Where a plugin's source is, and which versions of everything else are installed."""

import importlib.util
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from retrobench._plugins.content import Content, file_digest
from retrobench._plugins.loose import (
    FILE_MODULE_PREFIX,
    drop_outdated_bytecode,
    is_library,
    with_helpers,
)


@dataclass(frozen=True)
class Origin:
    """A package or a single file, and the distribution that installed it, if any."""

    title: str
    path: Path | None
    """None if there is no source, as for a class typed into a notebook."""
    distribution: str | None = None

    @classmethod
    def of_entry_point(cls, point: metadata.EntryPoint) -> "Origin":
        name = point.dist.name if point.dist else None
        return cls(f"{name} ({point.name} = {point.value})", _top_level(point.module), name)

    @classmethod
    def of_file(cls, file: Path) -> "Origin":
        return cls(str(file), file)

    @classmethod
    def of_module(cls, name: str) -> "Origin":
        if name.startswith(FILE_MODULE_PREFIX):
            return cls.of_file(Path(str(sys.modules[name].__file__)))
        return cls(name or "Python", _top_level(name) if is_importable(name) else None)

    @cached_property
    def version(self) -> str | None:
        return metadata.version(self.distribution) if self.distribution else None

    @cached_property
    def content(self) -> Content | None:
        """Every file of a package; or a single file, with the modules beside it that it imports."""
        if self.path is None:
            return None
        content = Content([self.path] if self.path.is_dir() else with_helpers(self.path))
        for file in content.files:
            drop_outdated_bytecode(file)
        return content

    @property
    def source_digest(self) -> str | None:
        return self.content.digest if self.content else None


def is_importable(module: str) -> bool:
    """Whether a new process would find it, unlike a script or a module loaded from a path."""
    top = module.partition(".")[0]
    if top in ("", "__main__"):
        return False
    found = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    loaded = getattr(sys.modules.get(top), "__file__", None)
    if found and found.has_location and found.origin and loaded:
        return Path(found.origin).resolve() == Path(loaded).resolve()
    return found is not None


def harness_origin() -> Origin:
    return Origin("retrobench", Path(__file__).parents[1], "retrobench")


def source_contents(own: Iterable[Origin], modules: Iterable[str]) -> list[Content]:
    """The files of these origins, and of those modules that can change with no new version."""
    others = [
        origin
        for origin in map(Origin.of_module, sorted(modules))
        if origin.path and origin.path != harness_origin().path and not is_library(origin.path)
    ]
    by_path: dict[Path | None, Origin] = {}
    for origin in (*own, *others):
        by_path.setdefault(origin.path, origin)
    return [origin.content for origin in by_path.values() if origin.content]


def installed_builds() -> dict[str, str | None]:
    """A digest of each distribution that came from git or a folder, as it may keep its version."""
    found = (url for entry in sys.path for url in Path(entry).glob("*.dist-info/direct_url.json"))
    return {
        normalised(url.parent.name.partition("-")[0]): file_digest(url.with_name("RECORD"))
        for url in found
    }


def installed_versions() -> dict[str, str]:
    """The version of each distribution, by its name in lower case with underscores."""
    versions: dict[str, str] = {}
    for entry in sys.path:
        for folder in sorted(Path(entry).glob("*.*-info")):
            # Reading the folder's name is a hundred times faster than parsing its metadata.
            name, _, version = folder.stem.lower().partition("-")
            if folder.suffix == ".dist-info" or version:
                versions.setdefault(normalised(name), version)
    return versions


def normalised(distribution: str) -> str:
    return distribution.lower().replace("-", "_").replace(".", "_")


def _top_level(module: str) -> Path | None:
    """The folder or file of the outermost regular package that holds a module."""
    parts = module.split(".")
    for depth in range(1, len(parts) + 1):
        try:
            spec = importlib.util.find_spec(".".join(parts[:depth]))
        except (ImportError, ValueError):
            return None
        if spec and spec.origin and spec.has_location:
            return (
                Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
            )
    return None
