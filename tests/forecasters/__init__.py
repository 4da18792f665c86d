"""A regular package, so that benchmarks/forecasters.py does not shadow it."""
