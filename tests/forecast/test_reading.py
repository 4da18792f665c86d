"""Reading a series gives the clean samples, or a refusal whose advice leads to them."""

import logging
import re
import sys
import tomllib
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retrobench
from retrobench import InputError, read_series
from retrobench._data import lines

N = 60
X = np.random.default_rng(5).uniform(0.1, 1.9, N).round(4)
Y = X[::-1].copy()
CELLS = [f"{x:.4f}" for x in X]
DAYS = pd.date_range("2021-12-20", periods=N)
MONTHS = pd.date_range("1990-03-01", periods=N, freq="MS")
HOURS = pd.date_range("2021-03-27 05:00", periods=N, freq="h")
WORKING_DAYS = pd.bdate_range("2021-12-20", periods=N)
ISO = list(DAYS.strftime("%Y-%m-%d"))


def table(heading, *columns, separator=",", flip=False):
    rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([heading] * (heading is not None) + rows[:: -1 if flip else 1]) + "\n"


def changed(cells, row, text):
    return [*cells[:row], text, *cells[row + 1 :]]


def without(row, *columns):
    return [np.delete(np.array(column), row) for column in columns]


def saved(content, name="data.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def advice(error):
    """Each set of options that a message recommends."""
    found = re.findall(r"`(\w+ = [^`]+)` \(--", str(error))
    return [tomllib.loads(f"options = {{{text}}}")["options"] for text in found]


READABLE = {
    "pandas index": table(",0", range(N), CELLS),
    "pandas index twice": table(",Unnamed: 0,x", range(N), range(N), CELLS),
    "R's row names": table('"x"', [f'"{i}"' for i in range(1, N + 1)], CELLS, separator=" "),
    "a year as heading, under a title": "Run 7, a\n" + table("date,2023", ISO, CELLS),
    "a row under a name": "x\n" + ",".join(CELLS),
    "dashes for units": table("t,x\n-,-", range(N), CELLS),
    "calendar with decimal years": table(None, MONTHS.year, MONTHS.month, MONTHS.year + MONTHS.day_of_year / 366, CELLS),
    "a year as heading": table("date,2023", ISO, CELLS),
    "end comments": table(None, changed(CELLS, 0, f"{CELLS[0]} # first, of 60")),
    "percent comments": "% gain 0.5\n% x\n" + table(None, CELLS),
    "Fortran": table(None, [f" {x:.4E}".replace("E", "D") for x in X]),
    "a row": ",".join(CELLS),
    "a row with blanks": "# x\n" + "  ".join(CELLS) + "\n",
    "a row with decimal commas": ";".join(CELLS).replace(".", ","),
    "a quoted line break": table("x,note", CELLS, changed(["ok"] * N, 7, '"two\n\n# lines"')),
    "an inch mark": table("note,x", changed(["ok"] * N, 7, '5" pipe'), CELLS),
    "double spacing": table("x", CELLS).replace("\n", "\r\r\n"),
    "a code fence": "```csv\n" + table("t,x", range(N), CELLS) + "```\n",
    "an empty row among times": table("t,x", range(N), CELLS).replace("\n9,", "\n,\n9,"),
    "export details": "Station,12\nHeight,340\n\n" + table("date,x", ISO, CELLS),
    "details like data": "Gain,1.5\nRate,2.5\n" + table("site,x", ["a"] * N, CELLS),
    "newest first": table("date,x", ISO, CELLS, flip=True),
    "newest first, under a counter": table("id,x,when", range(N, 0, -1), CELLS, ISO, flip=True),
    "shuffled": table("date,x", *(np.array(c)[np.argsort(Y)] for c in (ISO, CELLS))),
    "day first": table("d;x", DAYS.strftime("%d.%m.%Y"), CELLS, separator=";", flip=True),
    "months, day first": table("d,x", MONTHS.strftime("%d/%m/%y"), CELLS, flip=True),
    "months, month first": table("d,x", MONTHS.strftime("%m/%d/%Y"), CELLS, flip=True),
    "months by name": table("Month,x", MONTHS.strftime("%b %Y"), CELLS, flip=True),
    "month ends": table("d,x", (MONTHS + pd.offsets.BMonthEnd()).date, CELLS, flip=True),
    "quarters": table("q,x", pd.period_range("2001Q2", periods=N, freq="Q"), CELLS, flip=True),
    "weeks": table("w,x", pd.date_range("2020", periods=N, freq="W").strftime("%G-W%V"), CELLS),
    "working days": table("date,x", WORKING_DAYS.date, CELLS, flip=True),
    "a spreadsheet's days": table("date,x", (WORKING_DAYS - pd.Timestamp("1899-12-30")).days, CELLS),
    "summer time": table("t,x", HOURS.tz_localize("UTC").tz_convert("Europe/Paris"), CELLS, flip=True),
    "date and time": table("date,time,x", HOURS.date, HOURS.strftime("%H:%M"), CELLS, flip=True),
    "date and hour": table("date,hour,x", HOURS.date, HOURS.hour, CELLS, flip=True),
    "date and time with blanks": table("time x", HOURS, CELLS, separator=" ", flip=True),
    "past midnight": table("time,x", HOURS.strftime("%H:%M:%S"), CELLS),
    "yyyymmdd": table("date,x", DAYS.strftime("%Y%m%d"), CELLS, flip=True),
    "yyyymm": table("date,x", MONTHS.strftime("%Y%m"), CELLS),
    "years": table("Year,x", range(1900, 1900 + N), CELLS, flip=True),
    "decimal years": table("time,x", (MONTHS.year + MONTHS.day_of_year / 365).round(3), CELLS),
    "rounded times": table("Time (s),x", (np.arange(N) / 30).round(2), CELLS),
    "times with no heading": table(None, np.arange(N) / 100, CELLS, separator=" "),
    "calendar": table("year,month,x", MONTHS.year, MONTHS.month, CELLS, flip=True),
    "calendar with names": table("Year,Month,x", MONTHS.year, MONTHS.strftime("%B"), CELLS),
    "calendar with no heading": table(None, DAYS.year, DAYS.month, DAYS.day, CELLS, separator=" "),
    "calendar in French": table("an,mois,x", MONTHS.year, MONTHS.month, CELLS),
    "calendar beside dates": table("date,year,weekday,x", ISO, DAYS.year, DAYS.day_of_week, CELLS),
    "calendar with no year": table("day,hour,x", HOURS.day, HOURS.hour, CELLS),
}  # fmt: skip


@pytest.mark.parametrize("kind", READABLE)
def test_a_file_as_people_save_it_gives_the_clean_samples(kind):
    assert read_series(saved(READABLE[kind])).values.tolist() == X[:, None].tolist()


BIG = (X * 1000).round()
GERMAN = [f"{x:,.0f}".replace(",", ".") for x in BIG]
FILLED = np.array(changed(list(X), 30, (X[29] + X[31]) / 2))
(SHORT,) = without(30, X)
UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, N))
# The file, its message, and the samples that each piece of advice in turn leads to.
REFUSED = {
    "a heading of 0": (table("0", CELLS), "line 1: '0' could be a heading", [X, [0, *X]]),
    "a heading of 0 over counts": (table("0", BIG.astype(int) + 5000), "line 1", [BIG + 5000]),
    "a heading of 0 under a title": ("My run\n" + table("0", CELLS), "line 2: '0'", [X]),
    "a heading of 0 over scattered counts": (table("0", BIG.astype(int)), "line 1", [BIG]),
    "a heading of 0 and 1": (table("0,1", CELLS, Y), "line 1: '0,1' could be a heading", []),
    "an empty first cell": (table("x", ['""', *CELLS]), "line 2: a value is missing", [X, X, X]),
    "a code on the first line": (table(None, ["-999", *CELLS]), "line 1: -999 lies far", [X]),
    "NaN on the first line": (table(None, ["NaN", *CELLS], [7] * (N + 1)), "line 1, column 0", []),
    "bare decimal commas": (table("t,x", range(N), [c.replace(".", ",") for c in CELLS]), "3 fields under 2", []),
    "money": (table("x,y", [f"${c}" for c in CELLS], Y), "line 2: .* currency", []),
    "two long rows": (",".join(CELLS) + "\n" + ",".join(CELLS), "transpose", []),
    "a repeated tick": (table("tick,x", changed(range(N), 30, 29), CELLS), "line 32: .* repeated", [X]),
    "a year over one column": ("# run\n" + table("2023", CELLS), "line 2: '2023'", [X]),
    "a code": (table("x", changed(CELLS, 30, "-99.99")), "line 32: -99.99 lies far", [FILLED, SHORT, changed(list(X), 30, -99.99)]),
    "a large code": (table("x", changed(CELLS, 30, "1e20")), "line 32", [FILLED]),
    "a blank line": (table("x", changed(CELLS, 30, "")), "line 32: .* blank", [FILLED, SHORT, SHORT]),
    "NaN": (table("t,x", range(N), changed(CELLS, 30, "NaN")), "line 32: 'NaN'", [FILLED, SHORT]),
    "a word": (table("x", changed(CELLS, 30, "err")), "line 32: 'err'", [FILLED]),
    "an absent day": (table("d,x", *without(30, ISO, CELLS), flip=True), "line 30: .* 1 time.* absent", [SHORT, FILLED]),
    "an absent working day": (table("d,x", *without(30, WORKING_DAYS.date, CELLS)), "line 32", [SHORT, FILLED]),
    "an absent month": (table("year,month,x", *without(30, MONTHS.year, MONTHS.month, CELLS)), "line 32", [SHORT, FILLED]),
    "an absent index": (table(",x", *without(30, range(N), CELLS)), "line 32", [SHORT, FILLED]),
    "a repeated day": (table("d,x", changed(ISO, 30, ISO[29]), CELLS, flip=True), "line 31: .* repeated", [X]),
    "uneven times": (table("t,x", UNEVEN, CELLS), r"line \d+: .* uneven", [X]),
    "uneven times with no heading": (table(None, UNEVEN, CELLS), "uneven", [X]),
    "a change of rate": (table("t,x", np.cumsum([1] * 30 + [1.1] * 30), CELLS), "uneven", [X]),
    "a falling index": (table(",x", range(N), CELLS, flip=True), "line 3: .* backwards", [X, Y]),
    "a spoilt date": (table("d,x", changed(ISO, 30, "soon"), CELLS), "line 32: 'd' gives no time", [X]),
    "unreadable dates": (table("date,x", ["le premier"] * N, CELLS), "line 2: .* cannot be read", [X]),
    "a total": (table("d,x", ISO, CELLS) + "Total,60.1\n", "line 62: the row 'Total'", [X]),
    "a footer": (table("x", CELLS) + "Source: the lab\n", "line 62", [X]),
    "a wide footer": (table("d,x", ISO, CELLS) + "Source: a, b, c\n", "line 62 has 3 fields", [X]),
    "thousands points": (table("t\tx", range(N), GERMAN, separator="\t"), "line 2: .* decimals or thousands", [None, BIG]),
    "one number or two": (table(None, [f"{x + 1000:,.1f}" for x in BIG]), "one number or two", [BIG + 1000]),
    "a rising column": (table("depth,x", UNEVEN, CELLS), "'depth' only rises", [X]),
    "Windows text": (table("x,note", CELLS, changed(["a"] * N, 4, "é")).encode("cp1252"), "line 6 is not UTF-8", [X]),
    "Unicode Text": (table("x", CELLS).encode("utf-16"), "line 1 is not UTF-8", [None, X]),
}  # fmt: skip


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_names_the_line_and_its_advice_works(kind):
    content, message, results = REFUSED[kind]
    with pytest.raises(InputError, match=message) as refusal:
        read_series(saved(content))
    options = advice(refusal.value)
    assert len(options) >= len(results)
    for each, expected in zip(options, results, strict=False):
        if expected is not None:
            series = retrobench.plugin("series", "file", path="data.csv", **each)
            np.testing.assert_allclose(series.generate(None), np.array(expected)[:, None])


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_thousands_that_can_be_told_from_decimals(marks):
    cells = [f"{x:,.1f}".translate(str.maketrans(",.", marks)) for x in X * 10_000]
    for text in (table("x", cells), table("t;x", range(N), cells, separator=";")):
        np.testing.assert_allclose(read_series(saved(text)).values[:, 0], X * 10_000)


def test_a_column_by_a_heading_that_is_a_number():
    path = saved(table("date,2023,2024", ISO, CELLS, Y))
    for column in ("2023", 2023, 1):
        assert read_series(path, column=column).values[:, 0].tolist() == X.tolist()
    path = saved(table("450.5,500.5", CELLS, Y))
    assert read_series(path, column="500.5").values[:, 0].tolist() == Y.tolist()


@pytest.mark.parametrize(
    ("heading", "values"),
    [("T", 20 + np.sin(np.arange(N) / 9)), ("n", BIG), ("min", BIG % 50), ("time", X), ("day", X)],
)
def test_a_heading_alone_does_not_make_a_time(heading, values):
    read = read_series(saved(table(f"{heading},x", values, CELLS)))
    assert np.array_equal(read.values, np.c_[values, X])


@pytest.mark.parametrize(
    "values",
    [np.arange(100), np.arange(N) % 2 * 99, np.exp(4 * X), np.r_[X, 9.5], np.r_[0, 0, BIG]],
)
def test_real_extremes_are_no_codes(values):
    assert read_series(saved(table("x", values))).values[:, 0].tolist() == values.tolist()


def test_codes_at_both_ends_and_codes_that_are_stated():
    spoilt = changed(changed(list(X), 10, -999), 30, 9999)
    assert (
        read_series(spoilt, missing="drop").values[:, 0].tolist() == np.delete(X, [10, 30]).tolist()
    )
    read = read_series(changed(list(X), 30, 0), missing_code=0, missing="previous")
    assert read.values[:, 0].tolist() == changed(list(X), 30, X[29])
    with pytest.raises(InputError, match="missing_code = -99"):
        read_series(X, missing=-99)


def test_a_stray_quotation_mark_swallows_no_rows():
    notes = changed(changed(["ok"] * N, 7, '"odd'), 12, 'odd"')
    with pytest.raises(InputError, match="line 9: a quotation mark"):
        read_series(saved(table("x,note", CELLS, notes)))


def test_lines_keep_their_numbers_from_block_to_block(monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK", 300)
    notes = ['"a\nb"' if row % 7 == 0 else "c" for row in range(N)]
    text = "# made today\n" + table("date,x,note", ISO, CELLS, notes)
    assert read_series(saved(text)).values[:, 0].tolist() == X.tolist()
    number = text[: text.index(CELLS[50])].count("\n") + 1
    with pytest.raises(InputError, match=f"line {number}: 'oops'"):
        read_series(saved(text.replace(CELLS[50], "oops")))
    assert len(read_series("data.csv", last_line=number - 1).values) == 50


def test_every_digit_is_kept():
    values = np.random.default_rng(0).normal(size=(2000, 2))
    np.savetxt("data.txt", values)
    assert np.array_equal(read_series("data.txt").values, values)


def test_it_says_in_one_line_what_it_took(caplog):
    with caplog.at_level(logging.INFO, "retrobench"):
        read_series(saved("Laser\n" + table("date,x,note", ISO, CELLS, ["a"] * N, flip=True)))
    assert caplog.messages == [
        "data.csv: took 60 samples of column 'x', lines 3 to 62; times from 'date', 1 day apart; "
        "reversed to put the oldest first; left out 'note'"
    ]


def test_other_kinds_of_file():
    frame = pd.DataFrame({"x": X, "y": Y}, DAYS.rename("date"))[::-1]
    frame.to_parquet("data.parquet")
    frame.to_excel("data.xlsx", startrow=2, startcol=1)
    np.savez("data.npz", t=np.arange(N), x=X, y=Y, step=0.1)
    np.save("data.npy", np.c_[np.arange(N), X, Y])
    for name in ("data.parquet", "data.xlsx", "data.npz", "data.npy"):
        assert np.array_equal(read_series(name).values, np.c_[X, Y])
        column = 2 if name == "data.npy" else "y"
        assert np.array_equal(read_series(name, column=column).values[:, 0], Y)
        with pytest.raises(InputError, match="not a whole"):
            read_series(saved(Path(name).read_bytes()[:-40], f"cut-{name}"))


def test_a_file_of_several_tables_asks_which():
    with pd.ExcelWriter("data.xlsx") as book:
        pd.DataFrame({"x": X}).to_excel(book, sheet_name="first")
        pd.DataFrame({"y": Y}).to_excel(book, sheet_name="second")
    np.savez("data.npz", states=X[:, None], other=Y[:9])
    for name in ("data.xlsx", "data.npz"):
        with pytest.raises(InputError) as refusal:
            read_series(name)
        assert np.array_equal(read_series(name, **advice(refusal.value)[0]).values[:, 0], X)


def test_an_absent_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"retrobench\[files\]"):
        read_series(saved("", "data.xlsx"))


@pytest.mark.parametrize(
    "data",
    [
        pd.Series(X),
        pd.Series(X, DAYS)[::-1],
        pd.Series(X, MONTHS.to_period(), dtype="Float64")[::-1],
        pd.Series(X, DAYS.tz_localize("Europe/London") + pd.Timedelta(days=80)),
        pd.Series(X, pd.to_timedelta(range(N), unit="ms")),
        pd.DataFrame({"date": ISO, "x": X, "note": "a"})[::-1],
        pd.DataFrame({"year": MONTHS.year, "month": MONTHS.month, "x": X}).set_index(
            ["year", "month"]
        ),
        pd.DataFrame({"date": DAYS.date, "x": CELLS}),
    ],
)
def test_pandas_works_wherever_an_array_does(data):
    class Source:
        def generate(self, rng):
            return data

    assert np.array_equal(read_series(data).values, X[:, None])
    assert np.array_equal(retrobench.series_from(Source(), None).values, X[:, None])


def test_arrays_and_frames_are_checked_alike_and_left_unchanged():
    with pytest.raises(InputError, match="row 30: in the index, 1 time"):
        read_series(pd.Series(X, DAYS).drop(DAYS[30]))
    with pytest.raises(InputError, match="row 30: a value is missing"):
        read_series(np.ma.masked_equal(X, X[30]))
    with pytest.raises(InputError, match="its columns are 0 to 1"):
        read_series(np.c_[X, Y], column=2)
    spoilt = np.c_[Y, changed(list(X), 30, np.nan)]
    np.testing.assert_allclose(
        read_series(spoilt, column=1, missing="interpolate").values[:, 0], FILLED
    )
    assert np.isnan(spoilt[30, 1])


def test_a_value_takes_under_40_bytes(monkeypatch):
    monkeypatch.setattr(lines, "_BLOCK", 2**16)
    path = saved("x\n" + table(None, CELLS) * 5000)
    tracemalloc.start()
    length = len(read_series(path).values)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40 * length


def test_an_error_in_a_suite_names_the_file_once():
    series = {"use": "file", "path": saved("x\n1\noops\n2\n")}
    with pytest.raises(InputError, match="line 3") as refusal:
        retrobench.run(
            {"track": "forecast", "methods": ["persistence"], "cases": [{"series": series}]}
        )
    assert str(refusal.value).count("data.csv") == 1
