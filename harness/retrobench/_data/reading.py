"""Reading a series from whatever holds it."""

import logging
import os
from pathlib import Path

import pandas as pd

from retrobench._data import binary
from retrobench._data.frames import read_array, read_frame
from retrobench._data.options import ReadOptions, say
from retrobench._data.samples import Samples, samples_of
from retrobench._data.table import RawTable
from retrobench._data.text import read_text
from retrobench._errors import InputError
from retrobench._validation import validated, within

log = logging.getLogger("retrobench")

_UNSUPPORTED = (".xls", ".ods", ".numbers", ".mat", ".h5", ".hdf5", ".nc", ".pkl", ".gz", ".zip")
_FOR_LINES = ("header", "skip", "last_line", "separator", "sheet")


def read_series(source: object, /, **options: object) -> Samples:
    """Reads a series as `file`, `diagnose` and `forecast` do.

    Args:
        source: The path of a text, .xlsx, .parquet, .npy or .npz file; an array or a list,
            time × d; or a pandas Series or DataFrame, whose index may hold the times.
        **options: Any of `ReadOptions`, such as `column`, `time` and `missing`.

    Raises:
        InputError: If the data is damaged or ambiguous. The message names the line, the cause
            and the option that settles it.
    """
    given = {key: value for key, value in options.items() if value is not None}
    checked = validated(ReadOptions, given, "option")
    if not isinstance(source, str | os.PathLike):
        _refuse_options_for_lines(checked)
        if isinstance(source, pd.DataFrame | pd.Series):
            return samples_of(read_frame(source, checked), checked)
        return samples_of(read_array(source, checked), checked)
    path = Path(source)
    with within(path.name):
        samples = samples_of(_read_file(path, checked), checked)
    log.info("%s: took %s", path.name, samples.summary)
    return samples


def _read_file(path: Path, options: ReadOptions) -> RawTable:
    suffix = path.suffix.lower()
    try:
        binary.check_bytes(path.stat().st_size)
        if suffix in _UNSUPPORTED:
            raise InputError(f"{suffix} files cannot be read; save it as .csv, .xlsx or .npy")
        if suffix in (".npy", ".npz", ".parquet"):
            _refuse_options_for_lines(options)
        if reader := binary.READERS.get(suffix):
            return reader(path, options)
        with path.open(encoding=options.encoding) as stream:
            return read_text(stream, options)
    except UnicodeError:
        raise _not_text(path, options.encoding) from None
    except OSError as error:
        raise InputError(f"cannot read it in {path.absolute().parent}: {error.strerror}") from None


def _refuse_options_for_lines(options: ReadOptions) -> None:
    for key in _FOR_LINES:
        if getattr(options, key) != ReadOptions.model_fields[key].default:
            raise InputError(f"`{key}` is for text files and workbooks")


def _not_text(path: Path, encoding: str) -> InputError:
    with path.open(encoding="utf-8", errors="replace") as stream:
        number = next((i for i, line in enumerate(stream, 1) if "\ufffd" in line), 1)
    name = "UTF-8" if encoding == "utf-8-sig" else encoding
    return InputError(
        f"line {number} is not {name} text; name its encoding, such as "
        f"{say(encoding='cp1252')} from Windows, or {say(encoding='utf-16')} for Unicode Text"
    )
