"""The hooks. A class given as text is imported only by the runs that use it."""

from pathlib import Path

import retrobench


@retrobench.hookimpl
def retrobench_rankers() -> dict[str, str]:
    return {"small-denominator": "retrobench_example.ranker:SmallDenominator"}


@retrobench.hookimpl
def retrobench_maps() -> dict[str, str]:
    return {"sine-map": "retrobench_example.sine_map:SineMap"}


@retrobench.hookimpl
def retrobench_suites() -> dict[str, Path]:
    return {"fractions": Path(__file__).with_name("fractions.toml")}
