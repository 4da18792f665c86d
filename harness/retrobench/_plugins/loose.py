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
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def import_file(file: Path) -> types.ModuleType:
    """Runs a plugin file afresh, as a module of its own."""
    module = types.ModuleType(FILE_MODULE_PREFIX + digest(str(file), length=12))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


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
    # Bytecode is checked by size and whole second, so a quick edit of a helper could be missed.
    sys.dont_write_bytecode |= bool(files)
    try:
        for helper in helpers:
            _check_not_hidden(helper)
        yield
    finally:
        sys.path[:] = [entry for entry in sys.path if entry not in folders]
        for name in [name for name in sys.modules if name.partition(".")[0] in imported]:
            del sys.modules[name]


def with_helpers(file: Path) -> list[Path]:
    """A module, and the modules and packages in its folder that it imports, directly or not."""
    found = [file]
    if file.parent.name in _LIBRARY_FOLDERS:
        return found  # Its neighbours there are libraries, which count by their versions.
    for path in found:
        for source in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
            for name in _imported_names(source):
                beside = (file.parent / f"{name}.py", file.parent / name)
                found += [each for each in beside if each.exists() and each not in found]
    return found


def _imported_names(source: Path) -> Iterator[str]:
    """The first part of each name that a file imports, inside its functions too."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = [node.module] if node.module else [alias.name for alias in node.names]
                yield from (name.partition(".")[0] for name in names)


def _found_for(helper: Path) -> Path | None:
    """The file or the folder that an import of the helper's name would find first."""
    with contextlib.suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(helper.stem):
            places = list(spec.submodule_search_locations or [spec.origin] * spec.has_location)
            return Path(str(places[0])).resolve() if places else None
    return None


def _is_imported_as_itself(helper: Path) -> bool:
    return _found_for(helper) == helper.resolve()


def _check_not_hidden(helper: Path) -> None:
    """A library of the helper's name is what was meant, but another project's helper is not."""
    found = _found_for(helper)
    if found is None or found.parent == helper.resolve().parent or not _is_code(helper):
        return
    standard = found.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    if not standard and not _LIBRARY_FOLDERS.intersection(found.parts):
        raise InputError(
            f"a plugin file imports {helper}, but Python would find {found} first; rename one"
        )


def _is_code(helper: Path) -> bool:
    return helper.is_file() or any(helper.glob("*.py"))
