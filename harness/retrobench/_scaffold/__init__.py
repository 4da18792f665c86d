"""Writing the package of a new plugin."""
