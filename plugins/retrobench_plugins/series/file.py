"""A measured series."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import InputError
from retrobench_plugins.series.delimited import Column, read_delimited

_LARGEST_BYTES = 512 * 2**20


class File:
    """Numbers from a text table or a .npy file: the named `column`, or a list of columns.

    A column is named by its heading, or by its position from 0. `decimal` settles whether a
    comma or a point marks decimals, where the file cannot.
    """

    cacheable = True

    def __init__(
        self,
        path: Path,
        column: Annotated[list[Column], Field(min_length=1)] | Column | None = None,
        decimal: Literal[".", ","] | None = None,
    ) -> None:
        self.path, self.decimal = Path(path), decimal
        self.columns = column if column is None or isinstance(column, list) else [column]

    def generate(self, rng: np.random.Generator) -> NDArray[np.float64]:
        try:
            if self.path.stat().st_size > _LARGEST_BYTES:
                raise InputError(f"a data file may have at most {_LARGEST_BYTES // 2**20} MiB")
            if self.path.suffix.lower() == ".npy":
                return self._array()
            return read_delimited(self.path.read_text("utf-8-sig"), self.columns, self.decimal)
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8 text; save it as CSV in UTF-8") from None
        except OSError as error:
            raise InputError(f"cannot read {self.path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{self.path.name}: {error}") from None

    def _array(self) -> NDArray[np.float64]:
        try:
            array = np.lib.format.open_memmap(self.path, "r")
        except ValueError as error:
            raise InputError(f"it is not a whole .npy file of numbers ({error})") from None
        if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
            raise InputError(f"it holds {array.dtype} of shape {array.shape}, not real time × d")
        table = array.reshape(len(array), -1)
        for column in self.columns or ():
            if not isinstance(column, int) or not 0 <= column < table.shape[1]:
                raise InputError(
                    f"its columns are 0 to {table.shape[1] - 1}, so there is no {column!r}"
                )
        chosen: Any = self.columns or slice(None)
        return np.array(table[:, chosen], dtype=np.float64)
