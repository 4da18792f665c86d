"""The shipped forecasters, named as strings so that each is imported on first use."""

FORECASTERS = {
    "persistence": "retrobench_plugins.forecasters.baselines:Persistence",
    "mean": "retrobench_plugins.forecasters.baselines:Mean",
    "fft": "retrobench_plugins.forecasters.fft:Fourier",
    "kalman": "retrobench_plugins.forecasters.kalman:Kalman",
    "ekf": "retrobench_plugins.forecasters.ekf:ExtendedKalman",
    "arima": "retrobench_plugins.forecasters.arima:Arima",
    "lstm": "retrobench_plugins.forecasters.lstm:Lstm",
    "analogue": "retrobench_plugins.forecasters.analogue:Analogue",
    "local-linear": "retrobench_plugins.forecasters.local_linear:LocalLinear",
    "esn": "retrobench_plugins.forecasters.esn:EchoState",
    "sklearn": "retrobench_plugins.forecasters.sklearn_regressor:SklearnRegressor",
    "polynomial": "retrobench_plugins.forecasters.polynomial:Polynomial",
}
