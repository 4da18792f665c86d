"""What a run's numbers could depend on besides the suite and the plugins."""

import platform
import zlib
from importlib import metadata

_LIBRARIES = (
    "retrobench",
    "numpy",
    "scipy",
    "gmpy2",
    "scikit-learn",
    "statsmodels",
    "filterpy",
    "pybdm",
)


def environment() -> dict[str, str]:
    # zlib-ng answers to zlib's name, and compresses to other lengths.
    implementation = "zlib-ng" if "ng" in zlib.ZLIB_RUNTIME_VERSION else "zlib"
    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "zlib": zlib.ZLIB_RUNTIME_VERSION,
        "zlib_implementation": implementation,
    } | {name: metadata.version(name) for name in _LIBRARIES}
