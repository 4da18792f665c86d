"""What several series share."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import InputError, OmitDefault

Length = Annotated[int, Field(ge=1, le=10_000_000)]
Column = Annotated[int, Field(ge=0)] | None
Exponent = Annotated[float, Field(gt=0, allow_inf_nan=False)] | None
"""A stated largest Lyapunov exponent, in nats a sample."""
StatedExponent = Annotated[Exponent, OmitDefault]


def chosen_column(values: NDArray[np.float64], column: int | None) -> NDArray[np.float64]:
    """One column of a series, still as time × 1, or all of them if `column` is None."""
    if column is None:
        return values
    if column >= values.shape[1]:
        raise InputError(f"column must be under {values.shape[1]}, not {column}")
    return values[:, [column]]
