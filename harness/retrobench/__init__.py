from retrobench._errors import InputError
from retrobench._tracks.forecast.context import Context

__all__ = ["Context", "InputError"]
