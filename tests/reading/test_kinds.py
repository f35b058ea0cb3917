"""What `vcfast plan` makes of a table as it was downloaded."""

import numpy as np
import pandas as pd
import pytest

from vcfast.planning.design import Request, design
from vcfast.reading.remarks import option

ROWS = np.arange(200)
MIXED = np.random.default_rng(0).permutation(200)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(MIXED % 50, "D")


def read(tmp_path, name, cells, ending="csv", **options):
    frame = pd.DataFrame({name: cells, "x": np.sin(ROWS), "y": ROWS % 2})
    path = tmp_path / f"t.{ending}"
    (frame.to_csv if ending == "csv" else frame.to_excel)(path, index=False)
    table, _, question = design(path, Request(label="y", independent=True, **options), option)
    return table.inputs, question


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("a", ROWS + 1, "identifiers"),
        ("PatientID", MIXED * 7919, "identifiers"),
        ("Sample code number", MIXED * 7919, "identifiers"),
        ("rownames", MIXED * 13, "identifiers"),
        ("subject", MIXED % 10, "identifiers"),
        ("a", [f"P{i:04}" for i in MIXED], "identifiers or free text"),
        ("ticket", [f"A/{i}" if i % 4 == 0 else i * 31 for i in MIXED], "identifiers or free text"),
        ("a", [f"seen {i % 40} times and then sent home" for i in MIXED], "free text"),
        *[
            ("a", DAYS.strftime(form), "dates")
            for form in (
                "%Y-%m-%d",
                "%d/%m/%Y",
                "%d.%m.%y %H:%M",
                "%d-%b-%Y",
                "%B %d, %Y",
                "%Y%m%d",
            )
        ],
    ],
)
def test_a_column_is_left_out_by_name_and_can_be_kept(tmp_path, name, cells, reason):
    _, question = read(tmp_path, name, cells)
    said = " ".join(question.assumed)
    assert question.inputs == ["x"]
    assert f"left out as {reason}" in said and repr(name) in said and "--keep" in said
    for given in ({"keep": name}, {"features": [name, "x"]}, {"categorical": name}):
        assert read(tmp_path, name, cells, **given)[1].inputs == [name, "x"]


@pytest.mark.parametrize(
    ("name", "cells", "is_category"),
    [
        ("income", MIXED * 311, False),
        ("ID2", MIXED / 7, False),
        ("patient", MIXED % 2, False),
        ("admission_type_id", MIXED % 6, False),
        ("lipid", MIXED % 90, False),
        ("year", 1990 + MIXED % 30, False),
        ("month", DAYS.strftime("%b"), True),
        ("children", np.array(["0", "1", "2", "many"])[MIXED % 4 * (MIXED % 4 != 2)], True),
        ("age", np.array(["10-19", "20-29", "30-39"])[MIXED % 3], True),
    ],
)
def test_a_feature_stays(tmp_path, name, cells, is_category):
    _, question = read(tmp_path, name, cells)
    assert not question.assumed and question.inputs == [name, "x"]
    assert question.source["categorical"] == [name] * is_category


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_kept_date_counts_days(tmp_path, ending):
    assert "as dates" in read(tmp_path, "seen", DAYS, ending)[1].assumed[0]
    assert list(read(tmp_path, "seen", DAYS, ending, keep="seen")[0]["seen"]) == list(
        18262 + MIXED % 50
    )


def test_a_few_words_among_numbers_are_gaps(tmp_path):
    X, question = read(tmp_path, "dose", ["n.d.", "NA", *MIXED[2:] / 4])
    np.testing.assert_array_equal(X["dose"], [np.nan, np.nan, *MIXED[2:] / 4])
    assert (
        "2 missing numbers are imputed" in question.assumed[0] and "'n.d.'" in question.warnings[0]
    )


def test_a_table_of_nothing_useful_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"no column is left .* empty or constant: 'a'"):
        read(tmp_path, "a", 1, drop="x")
