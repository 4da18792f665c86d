"""Exact numbers, and the arithmetics in which a map is evaluated."""
