"""Where a plugin's code lives, and a digest that changes when the code does."""

import hashlib
import importlib.util
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from retrobench._seeds import digest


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
    def of_object(cls, factory: object) -> "Origin":
        """Only what a worker imports for itself has source: a copy may carry any state."""
        module, name = getattr(factory, "__module__", ""), getattr(factory, "__qualname__", "")
        imported = is_importable(module) and getattr(sys.modules.get(module), name, None) is factory
        return cls(module or "Python", _top_level(module) if imported else None)

    @cached_property
    def is_loose(self) -> bool:
        """Whether its helpers and data can be anywhere, rather than inside one package."""
        return not (self.path and self.path.is_dir() and self.distribution)

    @property
    def files(self) -> list[Path]:
        if self.path is None or not self.path.is_dir():
            return [self.path] if self.path else []
        found = (file for file in self.path.rglob("*") if "__pycache__" not in file.parts)
        return sorted(file for file in found if file.is_file())

    @cached_property
    def version(self) -> str | None:
        return metadata.version(self.distribution) if self.distribution else None

    @cached_property
    def source_digest(self) -> str | None:
        """Of every file of the package, or of the one file."""
        if self.path is None:
            return None
        root = self.path.parent
        return digest([(f.relative_to(root).as_posix(), file_digest(f)) for f in self.files])

    @cached_property
    def libraries(self) -> list[str]:
        """Installed versions of what it requires, or of everything if it does not say."""
        installed = sorted(
            folder.stem.lower() for entry in sys.path for folder in Path(entry).glob("*.dist-info")
        )
        if self.distribution is None:
            return installed
        required = {
            re.sub(r"[.-]", "_", re.split(r"[^\w.-]", requirement)[0].lower())
            for requirement in metadata.requires(self.distribution) or []
        }
        return [release for release in installed if release.partition("-")[0] in required]


def is_importable(module: str) -> bool:
    """Whether a new process would find it, unlike a script or a module loaded from a path."""
    top = module.partition(".")[0]
    return top not in ("", "__main__") and any(f.find_spec(top, None) for f in sys.meta_path)


def harness_origin() -> Origin:
    return Origin("retrobench", Path(__file__).parents[1], "retrobench")


def file_digest(file: Path) -> str | None:
    """None if it cannot be read."""
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError:
        return None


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
