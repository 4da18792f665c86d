"""The shipped forecasters."""
