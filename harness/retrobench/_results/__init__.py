"""Results: a header and a row for each problem and method, in memory and on disk."""
