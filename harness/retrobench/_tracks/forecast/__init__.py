"""Forecasting: given a series so far, say how it goes on."""
