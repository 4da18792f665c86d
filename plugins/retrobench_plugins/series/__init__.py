"""The shipped series."""
