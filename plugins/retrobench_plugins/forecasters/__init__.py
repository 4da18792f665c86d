"""The shipped forecasters, named as strings so that each is imported on first use."""

FORECASTERS = {
    "persistence": "retrobench_plugins.forecasters.baselines:Persistence",
    "mean": "retrobench_plugins.forecasters.baselines:Mean",
}
