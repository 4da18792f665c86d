"""A measured series."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictBool

import retrobench
from retrobench import OmitDefault, Series
from retrobench_plugins.series.common import Exponent

Column = int | str


class File:
    """A series from a text table, or from an .xlsx, .parquet, .npy or .npz file.

    `column` names the series' columns, by heading or by position from 0. `lyapunov` is its
    largest Lyapunov exponent in nats a sample, if that is known. The other parameters are those
    of `retrobench.ReadOptions`; a file that needs one is refused with a message that names it.
    """

    cacheable = True

    def __init__(
        self,
        path: Path,
        column: Annotated[list[Column], Field(min_length=1)] | Column | None = None,
        decimal: Literal[".", ","] | None = None,
        *,
        time: Annotated[list[Column] | StrictBool | Column | None, OmitDefault] = None,
        missing: Annotated[str | float, OmitDefault] = "refuse",
        missing_code: Annotated[list[float | str] | float | str | None, OmitDefault] = None,
        header: Annotated[StrictBool | None, OmitDefault] = None,
        skip: Annotated[int, OmitDefault] = 0,
        last_line: Annotated[int | None, OmitDefault] = None,
        separator: Annotated[str | None, OmitDefault] = None,
        thousands: Annotated[str | None, OmitDefault] = None,
        encoding: Annotated[str | None, OmitDefault] = None,
        sheet: Annotated[str | None, OmitDefault] = None,
        lyapunov: Annotated[Exponent | None, OmitDefault] = None,
    ) -> None:
        self.path, self.lyapunov = Path(path), lyapunov
        self.options = {
            "column": column,
            "decimal": decimal,
            "time": time,
            "missing": missing,
            "missing_code": missing_code,
            "header": header,
            "skip": skip,
            "last_line": last_line,
            "separator": separator,
            "thousands": thousands,
            "encoding": encoding,
            "sheet": sheet,
        }

    def generate(self, rng: np.random.Generator) -> Series | NDArray[np.float64]:
        values = retrobench.read_series(self.path, **self.options).values
        return values if self.lyapunov is None else Series(values, lyapunov=self.lyapunov)
