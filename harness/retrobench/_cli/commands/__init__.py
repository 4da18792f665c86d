"""The commands. Each calls the function of the Python API that has its name."""
