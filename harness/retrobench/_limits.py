"""Every stated limit. Input past one is refused before work starts (docs/suites.md)."""

CANDIDATES = 2**24
"""The most preimages that are enumerated; past it only searchers run."""
DEPTH = 1000
DIGITS = 1000
"""Decimal places to which candidates are told apart."""
WORKING_DIGITS = 40_000
"""Decimal places of y, which an orbit that contracts needs in order to be retraced."""
MAGNITUDE_DIGITS = 3_000_000
"""Digits before the point of a y whose orbit escapes."""
PROBLEMS = 1_000_000
METHODS = 1000
GUESSES = 100_000
"""Guesses read from a searcher for one question."""
EXPRESSION_LENGTH = 4000
EXPRESSION_DEPTH = 50
EXPRESSION_DIGITS = 10_000
"""Digits, before or after the point, of any value inside a number expression."""
SERIES_VALUES = 20_000_000
STEPPED_ORBIT = 100_000
"""Points of a true orbit, whose cost grows as their square."""
LEAPT_ORBIT = 2_000_000
"""The same for a map that has a `leap`."""
STEPS = 10_000
ORIGINS = 100_000
SUITE_BYTES = 10 * 2**20
CACHE_BYTES = 512 * 2**20
"""Past this size, the cache drops what was used longest ago."""
RESULTS_BYTES = 4 * 2**30
"""Size of a results file once it is unpacked."""
