"""The shipped forecasters."""

OFFERED = {
    "persistence": "baselines:Persistence",
    "mean": "baselines:Mean",
    "fft": "fft:Fourier",
    "kalman": "kalman:Kalman",
    "ekf": "ekf:ExtendedKalman",
    "arima": "arima:Arima",
    "ets": "ets:ExponentialSmoothing",
    "linear": "linear:Linear",
    "lstm": "lstm:Lstm",
    "analogue": "analogue:Analogue",
    "local-linear": "local_linear:LocalLinear",
    "kernel": "kernel:KernelRidge",
    "esn": "esn:EchoState",
    "sklearn": "sklearn_regressor:SklearnRegressor",
    "polynomial": "polynomial:Polynomial",
    "random-features": "random_features:RandomFeatures",
    "vector-field": "vector_field:VectorField",
    "parrot": "parrot:Parrot",
    "chronos": "chronos_model:Chronos",
    "auto": "auto:Auto",
}
"""For each name, its module in this package and its class."""
