"""Retrodiction: rank the preimages of y so that the true start comes early."""
