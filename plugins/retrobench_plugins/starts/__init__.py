"""The shipped starts."""
