"""The shipped maps."""
