"""Reading a user's own series, from a file or from memory.

`text`, `binary` and `frames` each give a `RawTable`: the columns as they were saved. `samples`
makes a series of it, with the help of `clocks` (which columns tell the time), `ordering` (whether
the times are even) and `missing` (gaps and their codes).
"""
