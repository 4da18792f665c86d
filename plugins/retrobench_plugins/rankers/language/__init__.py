"""One language of short descriptions of numbers, with its prior.

`mdl` reads it from a number to its descriptions, and `levin` from the shortest description on.
"""
