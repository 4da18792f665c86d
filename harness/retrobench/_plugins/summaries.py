"""The first line of a plugin's docstring, read from its source where an import would be slow."""

import ast
import contextlib
import importlib.util
import inspect
from pathlib import Path

from retrobench._plugins.registry import Offer


def summary_of(offer: Offer, *, imported: bool) -> str:
    """Raises an InputError if the plugin has to be imported after all, and that fails."""
    written = None if imported else _written_docstring(offer.target)
    return (written or inspect.getdoc(offer.loaded) or "").partition("\n")[0]


def _written_docstring(target: object) -> str | None:
    """None if there is none, or if the module imports a library that is not installed."""
    if not isinstance(target, str):
        return None
    module, _, name = target.partition(":")
    with contextlib.suppress(Exception):  # The import that follows says what is wrong.
        spec = importlib.util.find_spec(module)
        statements = ast.parse(Path(str(spec and spec.origin)).read_bytes()).body
        if all(map(importlib.util.find_spec, _libraries(statements))):
            classes = (each for each in statements if isinstance(each, ast.ClassDef))
            return next(ast.get_docstring(each) for each in classes if each.name == name)
    return None


def _libraries(statements: list[ast.stmt]) -> set[str]:
    names = [
        alias.name for each in statements if isinstance(each, ast.Import) for alias in each.names
    ]
    names += [
        each.module
        for each in statements
        if isinstance(each, ast.ImportFrom) and each.module and not each.level
    ]
    return {name.partition(".")[0] for name in names}
