"""Plugin files that are not installed, and the helper modules that lie beside them."""

import ast
import contextlib
import importlib.util
import sys
import sysconfig
import types
from collections.abc import Iterator, Sequence
from pathlib import Path

from retrobench._errors import InputError
from retrobench._seeds import digest

FILE_MODULE_PREFIX = "retrobench_file_"
"""How the name of the module that is made of a plugin file begins."""
_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def import_file(file: Path) -> types.ModuleType:
    """Runs a plugin file afresh, as a module of its own."""
    module = types.ModuleType(_module_name(file))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def write_stand_ins(files: Sequence[Path], folder: Path) -> None:
    """Writes modules through which a process that a method starts can import the plugin files."""
    for file in files:
        (folder / f"{_module_name(file)}.py").write_text(
            f"from {__name__} import Path, import_file\nimport_file(Path({str(file)!a}))\n"
        )


def _module_name(file: Path) -> str:
    return FILE_MODULE_PREFIX + digest(str(file), length=12)


@contextlib.contextmanager
def helpers_importable(files: Sequence[Path]) -> Iterator[None]:
    """Lets these files import their neighbours, and forgets those afterwards.

    Otherwise a later run in the same process, on a copy of the folder, would get these helpers.
    """
    for file in files:
        if not file.is_file():
            raise InputError(f"there is no plugin file {file}")
    folders = [name for name in dict.fromkeys(str(f.parent) for f in files) if name not in sys.path]
    sys.path += folders
    helpers = [helper for file in files for helper in with_helpers(file)[1:]]
    imported = {helper.stem for helper in helpers if _is_imported_as_itself(helper)}
    imported -= sys.modules.keys()
    try:
        for helper in helpers:
            _check_not_hidden(helper)
            for source in _sources(helper):
                drop_outdated_bytecode(source)
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry not in folders]
        for name in [name for name in sys.modules if name.partition(".")[0] in imported]:
            del sys.modules[name]


def with_helpers(file: Path) -> list[Path]:
    """A module, and the modules and packages in its folder that it imports, directly or not."""
    found = [file]
    if file.parent.name in _LIBRARY_FOLDERS or file.parent.resolve() == _STANDARD:
        return found  # Its neighbours there are libraries, which count by their versions.
    for path in found:
        for name in (name for source in _sources(path) for name in _imported_names(source)):
            first, *rest = name.split(".")
            # A folder with no __init__.py is a package too, and its modules import by its name.
            places = [file.parent / first]
            places += [above / rest[0] for above in file.parents if rest and above.name == first]
            for place in places:
                beside = (place.with_name(f"{place.name}.py"), place)
                found += [each for each in beside if each.exists() and each not in found]
    return found


def is_library(path: Path) -> bool:
    """Whether a file came with Python or from an installer, so that a version stands for it."""
    return path.resolve().is_relative_to(_STANDARD) or not _LIBRARY_FOLDERS.isdisjoint(path.parts)


def drop_outdated_bytecode(file: Path) -> None:
    """Python checks bytecode by size and whole second, so it can miss a quick edit."""
    if file.suffix == ".py":
        bytecode = Path(importlib.util.cache_from_source(file))
        with contextlib.suppress(OSError):
            status = file.stat()
            if bytecode.stat().st_mtime_ns <= max(status.st_mtime_ns, status.st_ctime_ns):
                bytecode.unlink()


def _sources(path: Path) -> list[Path]:
    return sorted(path.rglob("*.py")) if path.is_dir() else [path]


def _imported_names(source: Path) -> Iterator[str]:
    """Each dotted name that a file imports, inside its functions too."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = f"{node.module}." if node.module else ""
                yield from (package + alias.name for alias in node.names)


def _found_for(helper: Path) -> Path | None:
    """The file or the folder that an import of the helper's name would find first."""
    with contextlib.suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(helper.stem):
            places = list(spec.submodule_search_locations or [str(spec.origin)] * spec.has_location)
            return Path(places[0]).resolve() if places else None
    return None


def _is_imported_as_itself(helper: Path) -> bool:
    return _found_for(helper) == helper.resolve()


def _check_not_hidden(helper: Path) -> None:
    """A library of the helper's name is what was meant, but another project's helper is not."""
    found = _found_for(helper)
    if found is None or found.parent == helper.resolve().parent or not _is_code(helper):
        return
    if not is_library(found):
        raise InputError(
            f"a plugin file imports {helper}, but Python would find {found} first; rename one"
        )


def _is_code(helper: Path) -> bool:
    return helper.is_file() or any(helper.glob("*.py"))
