"""Suites: what to run, and the interface through which a track turns one into questions."""
