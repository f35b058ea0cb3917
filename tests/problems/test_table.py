"""Sampling from a table, in ways that do not mislead."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import vcfast
from vcfast import LeastSquares, Table, sweep


def splits(y, n, trials, **options):
    """Give each trial's training and test rows, by their numbers."""
    table = Table(np.arange(len(y))[:, None], y, scale="none", **options)
    curve = sweep(table, LeastSquares(), [n or table.max_size], trials)
    fits = [curve.replay(trial, curve.sizes[0]) for trial in range(trials)]
    assert all((fit.X.ravel() == fit.rows).all() for fit in fits)
    return [(fit.X.ravel().astype(int), fit.X_test.ravel().astype(int)) for fit in fits]


@given(
    st.integers(8, 40), st.integers(8, 40), st.integers(1, 7),
    st.sampled_from(["shuffle", "balanced", "stratified", "replacement"]),
)  # fmt: skip
def test_test_rows_are_never_trained_on(zeros, ones, test_size, sampling):
    y, n = np.repeat([0, 1], [zeros, ones]), 200 * (sampling == "replacement")
    for train, test in splits(y, n, 3, test_size=test_size, sampling=sampling):
        assert len(test) == test_size and not set(train) & set(test)
        if sampling != "replacement":
            assert len({*train, *test}) == len(train) + len(test)
        if sampling == "balanced":
            assert np.all(np.diff(y[train]) != 0) and np.all(np.diff(y[test]) != 0)
        if sampling in ("shuffle", "stratified"):
            assert len(train) + len(test) == len(y)


@pytest.mark.parametrize("sampling", ["shuffle", "balanced", "stratified", "replacement"])
def test_every_row_is_as_likely_as_any_other(sampling):
    drawn = splits(np.arange(20) % 2, 6, 600, test_size=4, sampling=sampling)
    for rows in zip(*drawn, strict=True):
        assert stats.chisquare(np.bincount(np.concatenate(rows), minlength=20)).pvalue > 0.001


@pytest.mark.parametrize("rare", [0, 1])
def test_stratified_keeps_the_shares_in_every_prefix(rare):
    y = np.where(np.arange(400) < 40, rare, 1 - rare)
    for train, test in splits(y, 100, 20, sampling="stratified"):
        assert_array_equal(np.cumsum(y[train] == rare)[9::10], range(1, 11))
        assert np.sum(y[test] == rare) == 10


def test_no_speaker_is_on_both_sides_and_every_row_is_drawn():
    _, y, speakers = vcfast.load_vowels(return_groups=True)
    drawn = splits(y, 400, 60, groups=speakers)
    for train, test in drawn:
        assert not set(speakers[train]) & set(speakers[test])
        assert len(test) == 304
    for rows in zip(*drawn, strict=True):
        assert len(set(np.concatenate(rows))) == 1216


@given(st.lists(st.integers(1, 9), min_size=6, max_size=9), st.integers(1, 5))
def test_uneven_groups_always_leave_the_largest_size(lengths, test_size):
    groups = np.repeat(range(len(lengths)), lengths)
    for train, test in splits(np.arange(len(groups)) % 2, 0, 8, groups=groups, test_size=test_size):
        assert len(test) >= test_size
        assert len(set(train)) == len(train) and not set(groups[train]) & set(groups[test])


def test_rows_sorted_by_label_give_the_same_curve(vowels, rng):
    X, y = vowels
    one, other = (
        sweep(Table(X[order], y[order]), LeastSquares(), [8, 20, 200], 2000).errors
        for order in (np.argsort(y), rng.permutation(len(y)))
    )
    assert stats.ttest_ind(one, other).pvalue.min() > 0.001


def test_any_labels_give_the_same_errors(vowels):
    X, y = vowels

    def errors(labels, **options):
        return sweep(Table(X, labels, **options), LeastSquares(), [3, 50], 20).errors

    expected, three = errors(y), np.where(y == 1, np.where(X[:, 0] > 200, "a", "b"), "c")
    assert_array_equal(errors(np.where(y == 1, "front", "back")), expected)
    assert_array_equal(errors(7 - 3 * y, positive=4), expected)
    assert_array_equal(errors(three, positive=["a", "b"]), expected)


def test_scaling_is_z_scores_with_constant_columns_at_zero(vowels):
    X, y = vowels
    wider = np.column_stack([X * [1, 1e150, 1e-150, 1], np.full(len(X), 0.1)])
    curve = sweep(Table(wider, y), LeastSquares(), [912], 5)
    fit = curve.replay(0, 912)
    rows = np.vstack([fit.X, fit.X_test])
    assert_allclose([rows.mean(axis=0), rows.std(axis=0)], [[0] * 5, [1, 1, 1, 1, 0]], atol=1e-12)
    assert_array_equal(curve.errors, sweep(Table(X, y), LeastSquares(), [912], 5).errors)


@pytest.mark.slow
@given(st.lists(st.integers(1, 9), min_size=6, max_size=9), st.integers(1, 5), st.randoms())
def test_groups_are_recruited_whole_and_a_smaller_sample_is_a_prefix(lengths, test_size, random):
    groups = np.repeat(range(len(lengths)), lengths)
    random.shuffle(groups)
    y, options = np.arange(len(groups)) % 2, {"groups": groups, "test_size": test_size}
    whole, short = (splits(y, n, 3, sampling="groups", **options) for n in (0, 1))
    for (train, test), (first, _), (_, usual) in zip(
        whole, short, splits(y, 1, 3, **options), strict=True
    ):
        assert len(set(train)) == len(train) and not set(groups[train]) & set(groups[test])
        assert_array_equal(test, usual)
        assert_array_equal(first, train[:1])
        runs = [(group, len(list(rows))) for group, rows in itertools.groupby(groups[train])]
        assert len(dict(runs)) == len(runs)
        assert all(count == lengths[group] for group, count in runs[:-1])


def test_a_group_that_is_cut_short_gives_any_of_its_rows():
    groups = np.repeat(range(5), 4)
    drawn = splits(np.arange(20) % 2, 6, 600, groups=groups, test_size=4, sampling="groups")
    last = np.concatenate([train[4:] for train, _ in drawn])
    assert stats.chisquare(np.bincount(last, minlength=20)).pvalue > 0.001


def test_a_groups_rows_agree_in_all_its_columns():
    sites, numbers = np.repeat(["a", "b", "c"], 8), np.arange(24) % 4
    joined = [f"{site}{number}" for site, number in zip(sites, numbers, strict=True)]
    expected, *others = (
        np.hstack(splits(np.arange(24) % 2, 9, 1, groups=groups, sampling="groups")[0])
        for groups in (joined, pd.DataFrame({"site": sites, "number": numbers}), [sites, numbers])
    )
    assert_array_equal(others, [expected] * 2)


def test_labels_in_another_order_than_the_rows_are_warned_of():
    frame = pd.DataFrame({"x": range(8), "y": [0, 1] * 4})
    with pytest.warns(UserWarning, match="another order"):
        Table(frame[["x"]], frame["y"][::-1])
