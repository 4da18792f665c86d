"""For a plugin's own tests."""

from retrobench._api.arguments import PluginFiles
from retrobench._api.checking import check

__all__ = ["assert_conforms"]


def assert_conforms(plugin: object, *, kind: str | None = None, plugins: PluginFiles = ()) -> None:
    """Fails, saying how to fix it, unless the plugin passes `retrobench check`.

    Args:
        plugin: A plugin's name, a table with `use`, a class or a function.
        kind: The kind of plugin, if plugins of several kinds have this name.
        plugins: Python files that offer plugins which are not installed.
    """
    __tracebackhide__ = True
    if failures := check(plugin, kind=kind, plugins=plugins).failures:
        raise AssertionError("\n".join(f"{each.check}: {each.detail}" for each in failures))
