"""A data file as people save it gives the numbers of a clean one, or a message with the cause."""

from pathlib import Path

import numpy as np
import pytest

import retrobench

CLEAN = [0.5, -1.25, 30, 0.004]


def read(content, name="data.csv", **parameters):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return retrobench.plugin("series", "file", path=name, **parameters).generate(None)


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n-1.25\n30\n0.004",
        "０．５\n-1.25\n30\n0.004",
        "\ufeff0.5\r\n-1.25\r\n30\r\n4e-3\r\n",
        "0.5\r−1.25\r+30\r.004\r",
        "\n\n 0.5 \n-1.25\n30\n0.004\n\n\n",
        "# run 7, laser\nintensity (mW)\n0.5\n-1.25\n30\n0.004\n# end",
        "2024 laser run\n\nintensity\n0.5\n-1.25\n30\n0.004\n",
        "intensity\n0,5\n-1,25\n30\n0,004\n",
        "0,5\n-1,25\n30\n0,004\n",
        '"intensity"\n"0,5"\n"-1,25"\n"30"\n"0,004"\n',
        "intensity,\n0.5,\n-1.25,\n30,\n0.004,\n,\n",
    ],
)
def test_one_column(text):
    assert read(text).tolist() == [[value] for value in CLEAN]


@pytest.mark.parametrize(
    "text",
    [
        "t,x\n0,0.5\n1,-1.25\n2,30\n3,0.004\n",
        "t, X \n0, 0.5\n1, -1.25\n2, 30\n3, 0.004\n",
        "t\tx\n0\t0.5\n1\t-1.25\n2\t30\n3\t0.004\n",
        "t\tx\n0\t0,5\n1\t-1,25\n2\t30\n3\t0,004\n",
        "t;x\n0;0,5\n1;-1,25\n2;30\n3;0,004\n",
        "sep=;\nt;x\n0;0.5\n1;-1.25\n2;30\n3;0.004\n",
        "Run 7, in the lab;\n;\nt;x\n0;0,5\n1;-1,25\n2;30\n3;0,004\n;\n",
        "Laser\nrate,1000\nt,x\n0,0.5\n1,-1.25\n2,30\n3,0.004\n",
        "t,x\ns,mW\n0,0.5\n1,-1.25\n2,30\n3,0.004\n",
        "# t x\n0 0.5\n1 -1.25\n2 30\n3 0.004\n",
        "t     x\n0   0.5\n1 -1.25\n2    30\n3 0.004\n",
        ",x\n0,0.5\n1,-1.25\n2,30\n3,0.004\n",
        'day,x,note\n2024-01-01,0.5,"a, b"\n2024-01-02,-1.25,\n2024-01-03,30,ok\n2024-01-04,0.004\n',
    ],
)
def test_a_named_column(text):
    assert read(text, column="x")[:, 0].tolist() == CLEAN


def test_several_columns_and_npy():
    table = np.array([CLEAN, CLEAN[::-1]]).T
    np.save("data.npy", table)
    saved = Path("data.npy").read_bytes()
    assert np.array_equal(read(saved, "data.npy"), table)
    assert np.array_equal(read(saved, "data.npy", column=1), table[:, 1:])
    text = "a,b\n" + "".join(f"{a},{b}\n" for a, b in table)
    assert np.array_equal(read(text), table)
    assert np.array_equal(read(text, column=["b", 0]), table[:, ::-1])
    with pytest.raises(retrobench.InputError, match=r"not a whole \.npy file"):
        read(saved[:-8], "data.npy")


def test_what_a_file_cannot_settle_a_parameter_does():
    assert read("1,5\n2,25\n1,5\n", decimal=",").tolist() == [[1.5], [2.25], [1.5]]
    assert read("1,5\n2,25\n1,5\n", decimal=".").tolist() == [[1, 5], [2, 25], [1, 5]]
    assert read("a;b\n1.234;5\n2.345;4\n", column="a", decimal=".").tolist() == [[1.234], [2.345]]


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("x\n1\n2\noops\n3\n", None, "line 4: 'oops' is not a finite number"),
        ("x\n1\n# a\n2\nnan\n3\n", None, "line 5: 'nan'"),
        ("x\nNA\n2\n1\n3\n", None, "line 2: 'NA'"),
        ("x\noops\n2\n1\n3\n", "x", "line 2: 'oops'"),
        ("#DIV/0!\n1\n3\n", None, "line 1: '#DIV/0!'"),
        ("about 0.5\n1.5\n3.5\n", None, "line 1"),
        ("x\n1\n#N/A\n3\n", None, "line 3: '#N/A'"),
        ('x\n1\n""\n3\n', None, "line 3: a value is missing"),
        ("x\n1\n2\n1_000\n", None, "line 4"),
        ("x\n1\n2\n1e999\n", None, "line 4"),
        ("t,x\n0,\n1,0.5\n2,0.7\n", "x", "line 2: a value is missing"),
        ("t,x\n0,oops\n1,0.5\n2,0.7\n", "x", "line 2: 'oops'"),
        ("t,x\n0,0.5\n,\n2,0.7\n", "x", "line 3: a value is missing"),
        ("t,x\n0,0.5\n1,0.6\n2\n", "x", "line 4: a value is missing"),
        ("t,x\n0,0.5\n1,0,6\n2,0.7\n", "x", "line 3 has 3 fields"),
        ("t,x\n0,0.5\n1,0.6\nTotal,1.1\n", "x", "line 4"),
        ("t;x\n0;0,5\n1;0.6\n", "x", "line 3: '0.6'"),
        ("t;x\n0;1.234\n1;2.345\n", "x", "decimals or thousands"),
        ('t,x\n0,"1,234"\n1,"2,345"\n', "x", "decimals or thousands"),
        ("1,5\n2,25\n1,5\n", None, "one number or two"),
        ("t,intensity\n0,0.5\n", "intensty", "did you mean 'intensity'"),
        ("x,x\n0,0.5\n", "x", "2 columns are named"),
        ("0.1,0.5\n", "x", "no heading"),
        ("", None, "no numbers"),
        ("x\n1\n".encode("utf-16"), None, "not UTF-8"),
    ],
)
def test_nothing_is_dropped_filled_or_guessed(content, column, message):
    with pytest.raises(retrobench.InputError, match=message):
        read(content, column=column)


def test_a_path_is_beside_the_suite_and_its_content_is_in_the_cache_key(write):
    suite = 'track = "forecast"\nmethods = ["persistence"]\n[[cases]]\nseries = { use = "file", path = "x.csv" }\nsteps = 5'
    horizons = []
    for values in (np.arange(200) % 2, np.arange(200)):
        write("lab/x.csv", "\n".join(map(str, values)))
        horizons.append({row["horizon"] for row in retrobench.run(write("lab/s.toml", suite)).rows})
    assert horizons == [{0}, {5}]
