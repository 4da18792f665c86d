"""Metrics of forecasts (docs/metrics.md)."""

OFFERED = {
    "smape": "pointwise:Smape",
    "valid-time": "pointwise:ValidTime",
    "kl-divergence": "climate:KlDivergence",
    "hellinger": "climate:Hellinger",
}
