"""The memory and CPU time that reading a series takes, beside pandas alone."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from measuring import cost, main

_MEASURE = """
import json, sys, time, pandas, psutil, retrobench
read = {reader}
held, began = psutil.Process().memory_info().rss, time.process_time()
read(sys.argv[1])
status = open("/proc/self/status").read()
peak = 1024 * int(status.partition("VmHWM:")[2].split()[0])
print(json.dumps([time.process_time() - began, peak - held]))
"""


def measured(reader, path):
    """CPU seconds, and peak bytes beyond those of the imports, in a new process on Linux."""
    return json.loads(cost(sys.executable, "-c", _MEASURE.format(reader=reader), path).output)


def files():
    """A name, the text, and the number of cells."""
    rng = np.random.default_rng(0)
    column = pd.Series(rng.random(100_000).round(6))
    yield "one column", "x\n" + column.to_csv(index=False, header=False) * 190, 19_000_000
    wide = pd.DataFrame(rng.random((20_000, 10))).to_csv(index=False, header=False)
    yield "ten columns of 17 digits", wide * 25, 5_000_000
    times = np.datetime64("2020-01-01T00:00:00") + np.arange(2_000_000)
    rows = map("{},{}\n".format, times.astype(str).tolist(), column.tolist() * 20)
    yield "dates and one column", "time,x\n" + "".join(rows), 4_000_000
    grouped = "".join(f"{value:,.2f}\n" for value in column * 1e5)
    yield "thousands separators", "x\n" + grouped.replace(",", "'") * 40, 4_000_000


def reading():
    """`pandas.read_csv` makes no checks, and leaves dates and thousands as text."""
    for name, text, cells in files():
        Path("series.csv").write_text(text)
        seconds, peak = measured("retrobench.read_series", "series.csv")
        plain, _ = measured("pandas.read_csv", "series.csv")
        yield {
            "file": name,
            "values": cells,
            "bytes a value": peak / cells,
            "CPU seconds": seconds,
            "times pandas alone": seconds / plain,
        }


if __name__ == "__main__":
    main(__doc__, reading)
