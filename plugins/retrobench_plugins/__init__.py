"""The shipped plugins. They arrive as anyone else's do, and use only public names."""

from types import ModuleType

from retrobench import hookimpl
from retrobench_plugins import forecasters, maps, metrics, rankers, series, starts


def _offered_by(package: ModuleType) -> dict[str, str]:
    return {name: f"{package.__name__}.{path}" for name, path in package.OFFERED.items()}


@hookimpl
def retrobench_maps() -> dict[str, str]:
    return _offered_by(maps)


@hookimpl
def retrobench_starts() -> dict[str, str]:
    return _offered_by(starts)


@hookimpl
def retrobench_rankers() -> dict[str, str]:
    return _offered_by(rankers)


@hookimpl
def retrobench_series() -> dict[str, str]:
    return _offered_by(series)


@hookimpl
def retrobench_forecasters() -> dict[str, str]:
    return _offered_by(forecasters)


@hookimpl
def retrobench_metrics() -> dict[str, str]:
    return _offered_by(metrics)
