"""Tables in memory: arrays, and pandas' Series and DataFrame."""

import numpy as np
import pandas as pd
from pandas.api import types

from retrobench._data.cells import PLAIN_CHARACTERS, number_style
from retrobench._data.options import ColumnKey, ReadOptions
from retrobench._data.table import (
    Column,
    RawTable,
    check_size,
    check_upright,
    named_times,
    position_of,
)
from retrobench._errors import InputError

_SAMPLE = 1000


def read_array(data: object, options: ReadOptions) -> RawTable:
    """Time × d. A single row is taken for a series that lies on its side."""
    try:
        array = np.asanyarray(data)
        array = array.astype(float) if array.dtype == object else array
    except (ValueError, TypeError):
        raise InputError("a series is real values, time × d, and these are not") from None
    if array.dtype.names and array.ndim == 1:
        return read_frame(pd.DataFrame(array), options)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise InputError(f"a series is real values, time × d, not {array.dtype} {array.shape}")
    check_size(len(array) * len(options.column) if options.column else array.size)
    if np.ma.isMaskedArray(array):
        array = np.ma.filled(array.astype(float), np.nan)
    table = array.reshape(array.size if len(array) == 1 else len(array), -1)
    check_upright(*table.shape)
    columns = [Column(None, position, "numbers") for position in range(table.shape[1])]
    for column in columns:
        column.add_numbers(np.asarray(table[:, column.position], dtype=float))
    return _table(columns, len(table), options)


def read_frame(data: "pd.DataFrame | pd.Series[float]", options: ReadOptions) -> RawTable:
    """The index counts as a column, unless it only shows that the user reversed the rows."""
    frame = data.to_frame() if isinstance(data, pd.Series) else data
    if frame.empty:
        raise InputError("it has no numbers")
    check_size(len(frame) * len(options.column or [0]))
    unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    columns = [
        _column(None if unnamed else str(name), position, frame.iloc[:, position], options)
        for position, name in enumerate(frame.columns)
    ]
    for level, name in enumerate(frame.index.names):
        if name is not None or not isinstance(frame.index, pd.RangeIndex) or frame.index.step > 0:
            index = pd.Series(frame.index.get_level_values(level))
            columns.append(_column("" if name is None else str(name), -1, index, options))
    return _table(columns, len(frame), options)


def _column(
    name: str | None, position: int, cells: "pd.Series[float]", options: ReadOptions
) -> Column:
    if isinstance(cells.dtype, pd.PeriodDtype) or types.is_datetime64_any_dtype(cells):
        column = Column(name, position, "dates")
        index = pd.Index(cells)
        dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
        column.add_dates(pd.DatetimeIndex(dates))
    elif types.is_timedelta64_dtype(cells):
        column = Column(name, position, "times of day")
        column.add_numbers(np.asarray(pd.TimedeltaIndex(cells).total_seconds(), float))
    elif types.is_numeric_dtype(cells) and not types.is_complex_dtype(cells):
        column = Column(name, position, "numbers" if cells.notna().any() else "nothing")
        column.add_numbers(np.asarray(cells.to_numpy(float, na_value=np.nan), np.float64))
    else:
        texts = cells.astype("string").fillna("").str.translate(PLAIN_CHARACTERS).str.strip()
        sample = texts.iloc[:_SAMPLE].tolist()
        column = Column.like(name, position, sample)
        places = [f"row {row}" for row in range(len(sample))]
        numbers = [sample] if column.content == "numbers" else []
        column.add_text(texts, number_style(numbers, places, options, ",", 0), options)
    return column


def _table(columns: list[Column], length: int, options: ReadOptions) -> RawTable:
    def find(key: ColumnKey) -> Column:
        among = [column for column in columns if column.position >= 0 or isinstance(key, str)]
        return among[position_of(key, [column.name for column in among])]

    chosen, times = list(map(find, options.column or ())), list(map(find, named_times(options)))
    for column in chosen:
        if column.content not in ("numbers", "nothing"):
            raise InputError(f"column {column} holds {column.content}, not numbers")
    return RawTable(columns, chosen or None, times or None, length)
