"""The shipped rankers."""
