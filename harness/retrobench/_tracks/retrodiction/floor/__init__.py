"""The floor: the rank that an oracle gets, which knows the prior that the start was drawn from."""
