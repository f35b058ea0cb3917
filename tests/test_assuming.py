"""What `vcfast plan` makes of a table as it was downloaded."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vcfast
from vcfast.problems.copies import find_copies
from vcfast.reading import table
from vcfast.reading.roles import Assuming

ROWS = np.arange(200)
MIXED = np.random.default_rng(0).permutation(200)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(MIXED % 50, "D")


def read(tmp_path, name, cells, ending="csv", **options):
    frame = pd.DataFrame({name: cells, "x": np.sin(ROWS), "y": ROWS % 2})
    path = tmp_path / f"t.{ending}"
    (frame.to_csv if ending == "csv" else frame.to_excel)(path, index=False)
    data, about = table.read(path, "y", Assuming(keep_missing=True, **options), as_codes=True)
    return data, " ".join(about["assumed"])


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
        ("a", [f"${1000 + 37 * (i % 50):,}" for i in MIXED], "numbers with units"),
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
    data, said = read(tmp_path, name, cells)
    assert list(data.X) == ["x"]
    assert f"left out as {reason}" in said and repr(name) in said and "--keep" in said
    for option in ({"keep": name}, {"features": [name, "x"]}, {"categorical": name}):
        assert list(read(tmp_path, name, cells, **option)[0].X) == [name, "x"]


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
        ("children", np.array(["0", "1", "2", "3+"])[MIXED % 4], True),
        ("age", np.array(["10-19", "20-29", "30-39"])[MIXED % 3], True),
    ],
)
def test_a_feature_stays(tmp_path, name, cells, is_category):
    data, said = read(tmp_path, name, cells)
    assert said == "" and (data.X[name].dtype == "category") == is_category


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_kept_date_counts_days(tmp_path, ending):
    assert "as dates" in read(tmp_path, "seen", DAYS, ending)[1]
    assert list(read(tmp_path, "seen", DAYS, ending, keep="seen")[0].X["seen"]) == list(
        18262 + MIXED % 50
    )


def test_a_few_words_among_numbers_are_gaps(tmp_path):
    data, said = read(tmp_path, "dose", ["<0.1", "NA", *MIXED[2:] / 4])
    np.testing.assert_array_equal(data.X["dose"], [np.nan, np.nan, *MIXED[2:] / 4])
    assert "2 missing numbers are imputed" in said and "'<0.1'" in data.warnings[0]


def test_an_identifier_that_repeats_asks_for_a_group(tmp_path):
    assert "--group patient_id" in read(tmp_path, "patient_id", MIXED % 50)[0].warnings[0]


def test_a_table_of_nothing_useful_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"no column is left .* empty or constant: 'a'"):
        read(tmp_path, "a", 1, drop="x")


def test_copies_are_told_from_chance(rng):
    X = rng.normal(size=(50, 3))
    assert find_copies(X, None) == (0, None)
    rows, groups = find_copies(np.tile(X, (3, 1)), None)
    assert rows == 100 and list(groups) == 3 * list(range(50))
    assert find_copies(np.tile(X, (3, 1)), groups) == (0, None)
    assert find_copies(rng.integers(2, size=(500, 3)), None) == (492, None)


def test_copies_join_the_groups_that_hold_them(rng):
    X = rng.normal(size=(40, 3))
    X[5] = X[0]
    assert list(find_copies(X, np.arange(40) // 4).groups[:9]) == [0] * 8 + [1]


@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans())
def test_a_stratified_split_keeps_copies_together(seed, classes, nested):
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(60), random.integers(1, 4, 60)))
    y = np.minimum(np.arange(60) // 6, classes - 1)[groups]
    split = vcfast.Table(groups[:, None] + 0.0, y, sampling="stratified").regrouped(groups)
    n = split.max_size
    curve = vcfast.sweep(split, vcfast.LeastSquares(), [n // 2, n], 2, seed=seed, nested=nested)
    fit = curve.replay(1, n)
    assert len(set(fit.rows)) == n and not set(groups[fit.rows]) & set(groups[fit.test_rows])
    assert np.isin(groups, groups[fit.test_rows]).sum() == len(fit.test_rows) >= split.test_size
    held_out = np.unique(groups[fit.test_rows])
    assert abs(np.sum(held_out < 6) - len(held_out) / 10) <= 1
