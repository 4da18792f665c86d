"""What several series share."""

from typing import Annotated

from pydantic import Field

Length = Annotated[int, Field(ge=1, le=10_000_000)]
