"""What a worker keeps from one question to the next. No answer depends on what is kept."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

T = TypeVar("T")

_MOST = 256
_kept: OrderedDict[Hashable, object] = OrderedDict()


def remembered(key: Hashable, compute: Callable[[], T]) -> T:
    """The value last computed under this key, if it was used lately, or else a new one."""
    value = _kept.pop(key) if key in _kept else compute()
    _kept[key] = value
    while len(_kept) > _MOST:
        _kept.popitem(last=False)
    return cast(T, value)


def forget() -> None:
    """Called before planning, since a map may behave otherwise than in this process's last run."""
    _kept.clear()
