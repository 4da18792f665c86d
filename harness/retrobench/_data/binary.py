"""Files that are not text: numpy's, Parquet and Excel workbooks."""

import contextlib
import csv
import io
import itertools
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from retrobench._data.cells import kind_of
from retrobench._data.frames import read_array, read_frame
from retrobench._data.options import ReadOptions, say
from retrobench._data.table import RawTable, listing
from retrobench._data.text import read_text
from retrobench._errors import InputError, summary, unknown

LARGEST_BYTES = 512 * 2**20
"""Of a data file, and of what it unpacks to."""
_FEWEST_ROWS = 8


def check_bytes(size: int) -> None:
    if size > LARGEST_BYTES:
        raise InputError(f"a data file may have at most {LARGEST_BYTES // 2**20} MiB, unpacked")


def _npy(path: Path, options: ReadOptions) -> RawTable:
    with _opening(path):
        array = np.lib.format.open_memmap(path, "r")
    return read_array(array, options)


def _npz(path: Path, options: ReadOptions) -> RawTable:
    """Arrays of one length are the columns of a table. `column` may name an array."""
    with _opening(path):
        _check_archive(path)
        with np.load(path) as archive:
            arrays = {name: array for name, array in archive.items() if array.size > 1}
    named = [key for key in options.column or () if isinstance(key, str) and key in arrays]
    if len(arrays) == 1 and not named:
        return read_array(next(iter(arrays.values())), options)
    lengths = {len(arrays[name]) for name in named or arrays}
    if len(lengths) != 1:
        choice = say(column=max(arrays, key=lambda name: arrays[name].size, default="NAME"))
        raise InputError(f"its arrays ({listing(map(repr, arrays))}) make no table; say {choice}")
    parts = {
        name: {name: array}
        if array.ndim == 1
        else {f"{name}[{i}]": c for i, c in enumerate(array.T)}
        for name, array in arrays.items()
        if len(array) in lengths and array.ndim <= 2
    }
    frame = pd.DataFrame({name: cells for part in parts.values() for name, cells in part.items()})
    keys = [each for key in options.column or () for each in parts.get(str(key), [key])]
    return read_frame(frame, options.model_copy(update={"column": keys or None}))


def _parquet(path: Path, options: ReadOptions) -> RawTable:
    with _opening(path):
        from pyarrow import parquet

        described = parquet.read_metadata(path)
        check_bytes(8 * described.num_rows * described.num_columns)
        frame = pd.read_parquet(path)
    return read_frame(frame, options)


def _workbook(path: Path, options: ReadOptions) -> RawTable:
    """A sheet may have titles and totals like a text file, so it is read as one."""
    text = io.StringIO()
    with _opening(path), warnings.catch_warnings(action="ignore"):
        import openpyxl

        _check_archive(path)
        with contextlib.closing(openpyxl.load_workbook(path, True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            used = [sheet.title for sheet in book.worksheets if _has_numbers(sheet.values)]
            if options.sheet and options.sheet not in book.sheetnames:
                raise unknown("sheet", options.sheet, book.sheetnames)
            if len(used) > 1 and not options.sheet:
                raise InputError(
                    f"it has the sheets {listing(map(repr, used))}; say which, as in "
                    f"{say(sheet=used[0])}"
                )
            rows = book[options.sheet or [*used, *book.sheetnames][0]].values
            csv.writer(text, lineterminator="\n").writerows(
                [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row]
                for row in rows
            )
    text.seek(0)
    return read_text(text, options.model_copy(update={"separator": ","}), "row")


def _has_numbers(rows: Iterable[tuple[object, ...]]) -> bool:
    """Whether a sheet could hold a series, unlike one of notes."""
    numeric = (row for row in rows if any(kind_of(str(cell)) == "number" for cell in row))
    return len(list(itertools.islice(numeric, _FEWEST_ROWS))) == _FEWEST_ROWS


READERS: dict[str, Callable[[Path, ReadOptions], RawTable]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".parquet": _parquet,
    ".xlsx": _workbook,
    ".xlsm": _workbook,
}


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))


@contextlib.contextmanager
def _opening(path: Path) -> Iterator[None]:
    """Each library has errors of its own for a damaged file."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except ImportError:
        raise InputError(
            f"reading {path.suffix} needs an extra: pip install 'retrobench[files]'"
        ) from None
    except Exception as error:
        raise InputError(
            f"it is not a whole {path.suffix} file of numbers ({summary(error)})"
        ) from None
