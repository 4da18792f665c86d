"""The fields that every track's rows have, and checking rows against a track's own."""

from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict

from retrobench._errors import InputError
from retrobench._results.results import Results

_CHUNK = 4096


class CommonRow(TypedDict):
    method: str
    problem: str
    cell: str
    draw: str
    status: Literal["ok", "skipped", "error", "invalid", "timeout", "crash"]
    seconds: float
    random: bool
    message: str


def check_rows(results: Results, schema: type[CommonRow]) -> None:
    adapter: TypeAdapter[Any] = TypeAdapter(list[schema])  # type: ignore[valid-type]
    for first in range(0, len(results.rows), _CHUNK):
        try:
            adapter.validate_python(results.rows[first : first + _CHUNK], strict=True)
        except ValidationError as error:
            index, key, *_ = error.errors()[0]["loc"]
            row = results.rows[first + int(index)]
            raise InputError(
                f"{results.source}: it is damaged: the row of {row['method']!r} for problem "
                f"{row['problem']} has no valid {key!r}"
            ) from None
