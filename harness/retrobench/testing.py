"""For a plugin's own tests."""

from retrobench._api.arguments import PluginFiles
from retrobench._api.checking import check

__all__ = ["assert_conforms"]


def assert_conforms(plugin: object, *, kind: str | None = None, plugins: PluginFiles = ()) -> None:
    """Fails, saying how to fix it, unless the plugin passes `retrobench check`."""
    __tracebackhide__ = True
    if failures := check(plugin, kind=kind, plugins=plugins).failures:
        raise AssertionError("\n".join(f"{each.check}: {each.detail}" for each in failures))
