"""A benchmark harness for retrodiction and forecasting in chaotic systems.

The public names are listed in __init__.pyi. Each is imported on first use, so that a plugin's
`import retrobench` costs nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
