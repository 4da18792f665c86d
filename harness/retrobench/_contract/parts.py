"""Asking whether a plugin has one part of a contract."""

from collections.abc import Callable
from functools import cache
from typing import TypeGuard, TypeVar

Part = TypeVar("Part")


def offers(plugin: object, part: Callable[..., Part]) -> TypeGuard[Part]:
    """Whether the plugin has every method of the protocol `part`.

    Unlike `isinstance`, this sees methods that a wrapper passes on through `__getattr__`, and
    is not misled by a parameter that happens to have a method's name, such as `weights`.

    Args:
        plugin: An instance of a plugin.
        part: One of the exported protocols, such as `Searcher`.
    """
    return all(callable(getattr(plugin, name, None)) for name in _methods(part))


@cache
def _methods(part: object) -> tuple[str, ...]:
    return tuple(name for name in vars(part) if not name.startswith("_"))
