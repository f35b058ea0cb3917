"""A table's splits in time order and beside a large group, its extreme cells, and its ranges."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracles import DATA
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import vcfast
from vcfast import SVM, LeastSquares, Logistic, Perceptron, Table, sweep

CASES = DATA / "splits"


def now(table, learner="logistic", **options):
    return vcfast.plan(table, learner, **options).to_dict()["learners"][learner]["now"]


@pytest.mark.slow
@given(st.integers(0, 10**6), st.integers(3, 200), st.booleans())
def test_each_trial_trains_on_the_latest_past_and_tests_what_follows(seed, moments, nested):
    random = np.random.default_rng(seed)
    time = random.integers(moments, size=120)
    table = Table(random.normal(size=(120, 2)), np.arange(120) % 2, time=time)
    n = table.max_size
    assume(n > 4)
    curve = sweep(table, LeastSquares(), [4, n], 3, seed=seed, nested=nested)
    for trial in range(3):
        small, fit = curve.replay(trial, 4), curve.replay(trial, n)
        cut = time[fit.test_rows].min()
        assert_array_equal(np.sort(time[fit.rows]), np.sort(time[time < cut])[-n:])
        assert_array_equal(np.sort(time[fit.test_rows]), np.sort(time[time >= cut])[:12])
        assert len({*fit.rows, *fit.test_rows}) == n + len(fit.test_rows)
        assert_array_equal(small.test_rows, fit.test_rows)
        assert not nested or list(small.rows) == list(fit.rows[:4])


def test_the_cuts_cover_the_later_half_and_ties_come_in_any_order(rng):
    X, y = rng.normal(size=(200, 2)), np.arange(200) % 2
    curve = sweep(Table(X, y, time=np.arange(200)), LeastSquares(), [100], 600)
    assert {curve.replay(t, 100).test_rows[0] for t in range(600)} == set(range(100, 181))
    curve = sweep(Table(X, y, time=np.arange(200) // 100), LeastSquares(), [10], 300)
    fits = [curve.replay(t, 10) for t in range(300)]
    for rows in ([fit.rows for fit in fits], [fit.test_rows - 100 for fit in fits]):
        assert stats.chisquare(np.bincount(np.ravel(rows), minlength=100)).pvalue > 0.001


def test_dates_in_any_type_are_the_same_time(rng):
    X, y, days = rng.normal(size=(90, 2)), np.arange(90) % 2, rng.permutation(90)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    forms = days, dates, dates.to_numpy(), list(dates.date), dates.strftime("%Y-%m-%d")
    first, *others = (sweep(Table(X, y, time=t), Logistic(), [30], 5).errors for t in forms)
    assert_array_equal(others, [first] * 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": [1, 2]}, "time must have shape"),
        ({"time": [np.nan, *range(39)]}, "row 0"),
        ({"time": ["1/2/2024"] * 40}, "row 0"),
        ({"time": [7] * 40}, "only one value"),
        ({"time": range(40), "sampling": "stratified"}, "cannot go with time"),
        ({"time": range(40), "groups": np.arange(40) % 4}, "hardly any late row is new"),
    ],
)
def test_a_bad_time_is_refused(rng, options, message):
    with pytest.raises(ValueError, match=message):
        Table(rng.normal(size=(40, 2)), np.arange(40) % 2, **options)


def test_with_groups_too_only_new_ones_are_tested(rng):
    groups = np.arange(300) // 5
    time = groups + rng.integers(6, size=300)
    table = Table(rng.normal(size=(300, 2)), groups % 2, groups=groups, time=time)
    curve = sweep(table, LeastSquares(), [100], 20)
    for fit in (curve.replay(trial, 100) for trial in range(20)):
        assert time[fit.rows].max() < time[fit.test_rows].min()
        assert not set(groups[fit.rows]) & set(groups[fit.test_rows])


@pytest.mark.slow
def test_the_range_allows_for_periods_that_differ(tmp_path):
    covered = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        x, shift = random.normal(size=(800, 1)), np.repeat(random.normal(size=16), 50)
        y = x[:, 0] + shift + 0.3 * random.normal(size=800) > 0
        future = 1 - LogisticRegression().fit(x[:600], y[:600]).score(x[600:], y[600:])
        curve = sweep(Table(x[:600], y[:600], time=range(600)), Logistic(), [40, 80, 150, 300], 40)
        curve.save(tmp_path / "c.npz")
        assert vcfast.load(tmp_path / "c.npz").record.design == curve.record.design
        level = now(
            Table(x[:600], y[:600], time=range(600)), sizes=[300], trials=40, metric="error"
        )
        covered.append(level["low"] <= future <= level["high"])
    assert np.mean(covered) >= 0.9


def test_one_large_site_swallows_neither_the_test_set_nor_the_sizes():
    frame = pd.read_csv(CASES / "one_big_site.csv")
    X, y, site = frame[["dose", "age", "score"]], frame["ill"], frame["site"]
    each = 1 - cross_val_score(LogisticRegression(), X, y, groups=site, cv=LeaveOneGroupOut())
    level = now(frame, label="ill", group="site")
    assert level["n"] >= 300 and level["value"] == pytest.approx(each.mean(), abs=0.02)
    assert 0.12 < level["low"] < 0.17 and 0.26 < level["high"] < 0.31


@pytest.mark.parametrize("learner", [Logistic(), LeastSquares(), SVM(C=1)], ids=repr)
@pytest.mark.parametrize("kind", ["amount", "mostly 0", "indicator"])
@pytest.mark.parametrize("cell", [99999, -1e300])
def test_one_extreme_cell_erases_no_predictor(rng, learner, kind, cell):
    x = rng.normal(size=600)
    x = {"amount": x, "mostly 0": np.maximum(x - 1.4, 0) * 9, "indicator": 1.0 * (x > 1.4)}[kind]
    X, y = np.c_[x, rng.normal(size=600)], (x > 0) ^ (rng.random(600) < 0.03)
    clean = sweep(Table(X, y), learner, [400], 20).errors.mean()
    X[0, 0] = cell
    assert sweep(Table(X, y), learner, [400], 20).errors.mean() < clean + 0.015


def test_nor_does_a_heavy_tail(rng):
    z = rng.normal(size=(500, 2))
    X, y = np.c_[z[:, 0] / np.abs(rng.standard_cauchy(500)) ** 2, z[:, 1]], z[:, 0] > 0
    clipped, plain = (
        sweep(Table(X, y, scale=scale), Logistic(), [300], 20).errors.mean()
        for scale in ("auto", "standard")
    )
    assert clipped < 0.3 < 0.4 < plain
    assert now(CASES / "extreme_cell.csv", label="ill")["value"] == pytest.approx(0.17, abs=0.02)


@pytest.mark.parametrize("learner", [SVM(), Perceptron()], ids=repr)
def test_a_table_that_a_plane_separates_stays_so(rng, learner):
    X = np.r_[rng.normal(size=(80, 2)), [[40, -39], [39, -40], [50, -30], [30, -50]]]
    X = X[abs(X.sum(axis=1)) > 0.3]
    assert not sweep(
        Table(X, X.sum(axis=1) > 0, test_size=2), learner, [len(X) - 2], 9
    ).train_errors.any()


def test_a_forest_gets_the_cells_as_they_are():
    frame = pd.read_csv(CASES / "extreme_cell.csv")
    fit = sweep(Table(frame.iloc[:, :3], frame["ill"]), vcfast.Forest(), [150], 1).replay(0, 150)
    assert np.r_[fit.X, fit.X_test].max() == 99999


@pytest.mark.parametrize("wrong", [0, 1, 3, 20])
def test_a_range_is_never_narrower_than_the_exact_binomial_one(wrong):
    frame = pd.read_csv(CASES / "no_errors.csv")
    frame.loc[: wrong - 1, "y"] ^= 1
    found = vcfast.plan(frame, "logistic", label="y").to_dict()["learners"]["logistic"]
    level = found["now"]
    errors = 100 * level["value"]
    assert level["high"] >= stats.beta.ppf(0.975, errors + 1, 100 - errors) - 1e-12 >= 0.036
    assert not errors or level["low"] <= stats.beta.ppf(0.025, errors, 101 - errors) + 1e-12
    assert all(ahead["high"] >= 0.03 for ahead in found["ahead"])
