"""The shipped plugins. They arrive as anyone else's do, and use only public names."""

from retrobench import hookimpl


def _within(package: str, classes: dict[str, str]) -> dict[str, str]:
    return {name: f"{__name__}.{package}.{path}" for name, path in classes.items()}


@hookimpl
def retrobench_maps() -> dict[str, str]:
    maps = {
        "logistic": "logistic:Logistic",
        "tent": "tent:Tent",
        "bernoulli": "beta:Bernoulli",
        "julia": "julia:Julia",
        "skew-tent": "tent:SkewTent",
        "beta": "beta:Beta",
        "chebyshev": "chebyshev:Chebyshev",
        "coupled-logistic": "coupled_logistic:CoupledLogistic",
        "henon": "henon:Henon",
    }
    return _within("maps", maps)


@hookimpl
def retrobench_starts() -> dict[str, str]:
    starts = {
        "decimal": "decimal:Decimals",
        "fraction": "fraction:Fractions",
        "closed-form": "closed_form:ClosedForms",
        "uniform": "uniform:Uniform",
        "box": "uniform:UniformBox",
        "disc": "uniform:UniformDisc",
        "grid": "grid:Grid",
        "burn-in": "burn_in:BurnIn",
        "control": "control:Control",
    }
    return _within("starts", starts)


@hookimpl
def retrobench_rankers() -> dict[str, str]:
    rankers = {
        "random": "random_order:RandomOrder",
        "zlib-decimal": "compression:ZlibDecimal",
        "zlib-binary": "compression:ZlibBinary",
        "bdm": "bdm:BlockDecomposition",
        "density": "density:Density",
        "high-density": "density:HighDensity",
        "stretch": "stretch:Stretch",
        "gp-beam": "gp_beam:GpBeam",
        "particle-filter": "particle_filter:ParticleFilter",
        "mdl": "mdl:Mdl",
        "levin": "levin:Levin",
        "simplest-first": "levin:SimplestFirst",
        "outlier": "outlier:Outlier",
        "gp-prior": "gp_prior:GpPrior",
        "learned": "learned:Learned",
        "ensemble": "ensemble:Ensemble",
    }
    return _within("rankers", rankers)


@hookimpl
def retrobench_series() -> dict[str, str]:
    series = {
        "sine": "sine:Sine",
        "fibonacci-mod": "fibonacci:FibonacciMod",
        "pi-digits": "pi_digits:PiDigits",
        "orbit": "orbit:Orbit",
        "henon": "orbit:HenonOrbit",
        "symbols": "symbols:Symbols",
        "file": "file:File",
    }
    return _within("series", series)


@hookimpl
def retrobench_forecasters() -> dict[str, str]:
    forecasters = {
        "persistence": "baselines:Persistence",
        "mean": "baselines:Mean",
        "fft": "fft:Fourier",
        "kalman": "kalman:Kalman",
        "ekf": "ekf:ExtendedKalman",
        "arima": "arima:Arima",
        "lstm": "lstm:Lstm",
        "analogue": "analogue:Analogue",
        "local-linear": "local_linear:LocalLinear",
        "kernel": "kernel:KernelRidge",
        "esn": "esn:EchoState",
        "sklearn": "sklearn_regressor:SklearnRegressor",
        "polynomial": "polynomial:Polynomial",
    }
    return _within("forecasters", forecasters)
