"""Copies of a row stay on one side of each split, and rows that are equal by chance do not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from vcfast import Forest, LeastSquares, Table, sweep

FORMS = {
    "array": np.array,
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "text": lambda X: pd.DataFrame(X).astype(str).add_prefix("x").radd("v"),
    "sparse": sparse.csr_array,
    "images": lambda X: X.reshape(len(X), 2, -1),
}


def flips(rng, rows=200, again=200):
    order = np.r_[:rows, :again]
    return rng.normal(size=(rows, 4))[order], rng.integers(2, size=rows)[order]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("again", [0, 3, 60, 200])
def test_copies_are_counted_in_any_kind_of_table(rng, form, again):
    X, y = flips(rng, again=again)
    assert Table(FORMS[form](X), y).duplicates == again


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("sampling", [None, "stratified", "balanced", "replacement"])
def test_copied_coin_flips_cannot_be_learnt(rng, form, sampling):
    X, y = flips(rng)
    assert sweep(Table(form(X), y, sampling=sampling), Forest(), [260], 20).errors.mean() > 0.42


def test_nor_can_copied_documents(rng):
    texts = [" ".join(f"w{word}" for word in rng.integers(500, size=9)) for _ in range(120)]
    y, model = rng.integers(2, size=120), make_pipeline(CountVectorizer(), DecisionTreeClassifier())
    table = Table(texts + texts[:100], np.r_[y, y[:100]])
    assert sweep(table, model, [160], 8, n_jobs=1).errors.mean() > 0.38


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pd.get_dummies, lambda X: sparse.csr_array(pd.get_dummies(X))]
)
def test_a_categorys_indicators_count_as_one_column(rng, form):
    many, few = (pd.DataFrame(rng.integers(k, size=(400, 3))).astype("category") for k in (30, 8))
    y, order = rng.integers(2, size=400), np.r_[:250, :150]
    assert Table(form(many.iloc[order]), y[order]).duplicates >= 150
    assert Table(form(few), y).duplicates == 0


def test_a_table_that_was_pasted_twice_is_known_by_that(rng):
    X, y = rng.integers(2, size=(150, 8)), rng.integers(2, size=150)
    assert (
        Table(X, y).duplicates == 0 and Table(np.tile(X, (2, 1)), np.tile(y, 2)).duplicates >= 150
    )


def test_a_common_row_is_no_copy_and_hides_none(rng):
    X, y = flips(rng, again=40)
    assert Table(np.r_[X, np.zeros((100, 4))], np.r_[y, y[:100]]).duplicates == 40


def test_copies_join_the_groups_that_hold_them(rng):
    X, groups = rng.normal(size=(80, 3)), np.arange(80) // 4
    X[5] = X[0]
    curve = sweep(Table(X, np.arange(80) % 2, groups=groups), LeastSquares(), [20], 30)
    held_out = [np.isin([0, 1], groups[curve.replay(t, 20).test_rows]) for t in range(30)]
    assert {int(both.sum()) for both in held_out} == {0, 2}


@given(
    st.integers(0, 10**6), st.integers(2, 4), st.booleans(),
    st.sampled_from(["shuffle", "stratified", "balanced", "replacement"]),
)  # fmt: skip
def test_no_sampling_parts_copies_or_costs_training_rows(seed, classes, nested, sampling):
    random = np.random.default_rng(seed)
    units = random.permutation(np.repeat(np.arange(90), random.integers(1, 4, 90)))
    y = np.minimum(np.arange(90) // 18, classes - 1)[units]
    table = Table(random.normal(size=(90, 2))[units], y, sampling=sampling, test_size=24)
    n = table.max_size or 200
    curve = sweep(table, LeastSquares(), [n // 2, n], 2, seed=seed, nested=nested)
    fit = curve.replay(1, n)
    assert not set(units[fit.rows]) & set(units[fit.test_rows])
    assert 24 - 2 * classes <= len(fit.test_rows) <= 26
    assert len(set(fit.rows)) == n or sampling == "replacement"
    if sampling in ("shuffle", "stratified"):
        assert n >= len(y) - 24 - classes
    if sampling == "balanced":
        assert np.ptp(np.bincount(y[fit.rows])) <= 1
