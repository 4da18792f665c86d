"""The shipped suites: every TOML file in this package."""

from pathlib import Path

from retrobench import hookimpl


@hookimpl
def retrobench_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
