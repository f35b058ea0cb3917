"""Every line of a text file is accounted for, however it is written and however it is damaged."""

import csv
import gzip
import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import vcfast

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TITLES = ["Trial 7", "", "y", "Doses; and what y is, y", "# a, b, y", "# y of 3", 'The 15" screen']
NOTES = ["plain", "a, b", "semi;colon", 'say "hi"', "#7", "two\nlines", "y", "a|b"]
ROW = st.tuples(
    st.one_of(st.integers(-999, 9999).map(lambda n: n / 100), st.none()),
    st.sampled_from(NOTES),
    st.sampled_from(["y", "n"]),  # one label is the column's own name
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    lines=st.lists(st.one_of(ROW, ROW, ROW, st.none()), max_size=12),
    titles=st.lists(st.sampled_from(TITLES), max_size=3, unique=True),
    separator=st.sampled_from(",;\t| "),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    index=st.sampled_from([None, "pandas", "R"]),
    last_end=st.booleans(),
    packed=st.booleans(),
)
def test_every_line_is_accounted_for(
    tmp_path_factory, lines, titles, separator, end, quoting, index, last_end, packed
):
    lines = [*lines, (0.5, "plain", "y"), (1.5, "plain", "n"), (2.5, "plain", "n")]
    text = io.StringIO("".join(f"{title}\n" for title in titles))
    text.seek(0, io.SEEK_END)
    write = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerow
    corner = "i" if separator == " " else ""
    write([corner, "a", "note", "y"] if index == "pandas" else ["a", "note", "y"])
    used, left_out = [], {"title": list(range(1, len(titles) + 1)), "empty": [], "missing": []}
    for number, row in enumerate(lines, len(titles) + 2):
        if row is None:
            write([])
            left_out["empty"].append(number)
        else:
            write([*([number] if index else []), "NA" if row[0] is None else row[0], *row[1:]])
            left_out["missing"].append(number) if row[0] is None else used.append(row)
    content = text.getvalue()[: None if last_end else -1].replace("\n", end).encode()
    path = tmp_path_factory.getbasetemp() / ("lines.gz" if packed else "lines.txt")
    path.write_bytes(gzip.compress(content) if packed else content)

    table = vcfast.read_table(path, "y", features="a", categorical="note", drop_missing=True)
    notes = [note.replace("\r", "") for note in table.X["note"]]
    assert list(zip(table.X["a"], notes, table.y, strict=True)) == used
    assert table.left_out == {reason: rows for reason, rows in left_out.items() if rows}


@pytest.mark.slow
@pytest.mark.parametrize("separator", ",;\t ")
def test_a_damaged_file_is_refused_or_loses_no_row(tmp_path, separator):
    chance, accepted = random.Random(separator), 0
    rows = [["a", "b", "y"], *([f"{i}.5", str(i * 7 % 5), "ny"[i % 2]] for i in range(12))]
    junk = [*"\"',;\t #%.-\n\r\0\ufeff\x0c\x1a\u2028", "NA", "y", "\n# ", "\n\n", "e999", "a,b,y\n"]
    for _ in range(100):
        text = list("".join(separator.join(row) + "\n" for row in rows))
        for _ in range(changes := chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text[at : at + chance.randint(0, 1)] = chance.choice(junk)
        (path := tmp_path / "t.csv").write_bytes(content := "".join(text).encode())
        try:
            table = vcfast.read_table(path, "y", drop_missing=True)
        except ValueError as error:
            assert isinstance(error.__context__, ValueError | None)  # no mistake of ours is inside
            continue
        accepted += 1
        assert np.isfinite(table.X.select_dtypes(float)).all(axis=None)
        if not any("several lines" in warning for warning in table.warnings):
            counted = 1 + len(table.y) + sum(map(len, table.left_out.values()))
            assert counted == len(content.splitlines())
        assert len(table.y) >= 12 - 2 * changes
    assert accepted > 10


def test_a_file_that_pandas_reads_in_parallel(tmp_path, rng):
    X = rng.integers(0, 10**6, (4000, 1)) / 8
    notes = np.where(np.arange(4000) % 999, "n" * 3000, '"two\nlines"')
    rows = (f"{x},{note},{i % 2}\n" for i, (x, note) in enumerate(zip(X[:, 0], notes, strict=True)))
    (path := tmp_path / "t.csv").write_text('Title\n"a","note","y"\n' + "\n".join(rows))
    table = vcfast.read_table(path, "y", drop="note")
    assert_array_equal(table.X, X)
    assert table.left_out["empty"] == list(range(4, 8002, 2))
    assert "5 quoted cells, the first in row 3, take several lines" in table.warnings[0]
