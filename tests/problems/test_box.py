"""The tightest box, and the exact errors on a box."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import vcfast
from vcfast import Finite, TightestBox, UnitBox, sweep

RECTANGLE = UnitBox([0.2, 0.1], [0.8, 0.7])


def corners(X, y):
    return X[y == 1].min(axis=0, initial=np.inf), X[y == 1].max(axis=0, initial=-np.inf)


def inside(X, low, high):
    return ((low <= X) & (high >= X)).all(axis=1)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_each_fit_is_the_least_box_and_its_error_is_the_volume_that_it_misses(seed, d):
    rng = np.random.default_rng(seed)
    low, high = 0.3 * rng.random(d), 1 - 0.3 * rng.random(d)
    curve = sweep(UnitBox(low, high), TightestBox(), [1, 4, 60], 2, seed=seed)
    for trial, (s, n) in itertools.product(range(2), enumerate(curve.sizes)):
        fit = curve.replay(trial, n)
        assert_array_equal(fit.y, inside(fit.X, low, high))
        a, b = corners(fit.X, fit.y)
        assert_array_equal(fit.model, [a, b])
        missed = np.prod(high - low) - np.prod(np.maximum(b - a, 0))
        assert curve.errors[trial, s] == pytest.approx(missed, abs=1e-15)
        on_a_face = ((a == fit.X) | (b == fit.X)).any(axis=1)
        assert curve.values("compression_size")[trial, s] == on_a_face.sum()
    assert curve.exact and curve.vc_dim == 2 * d and not curve.train_errors.any()


@given(st.integers(0, 10**6))
def test_rows_with_ties_and_noise_are_counted_and_weighed(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 4, (25, 3)), np.arange(25) % 2, rng.random(25)
    curve = sweep(Finite(X, y, weights=weights), TightestBox(), [3, 12], 1, seed=seed)
    for s, n in enumerate(curve.sizes):
        fit = curve.replay(0, n)
        box = corners(fit.X, fit.y)
        expected = np.average(inside(X, *box) != y, weights=weights)
        assert curve.errors[0, s] == pytest.approx(expected)
        assert curve.values("mistakes")[0, s] == np.sum(inside(fit.X, *box) != fit.y)
        assert curve.values("compression_size")[0, s] <= min(6, fit.y.sum())


def test_the_mean_error_is_the_known_one():
    curve = sweep(RECTANGLE, TightestBox(), [20, 100], 100_000)
    sd = curve.errors.std(axis=0) / np.sqrt(100_000)
    assert np.all(np.abs(curve.errors.mean(axis=0) - [0.162470, 0.038495]) < 4 * sd)


def test_the_error_of_an_interval_has_the_law_that_attains_the_scenario_bound():
    curve = sweep(UnitBox(0, 1), TightestBox(), [100], 20_000)
    assert stats.kstest(curve.errors[:, 0], stats.beta(2, 99).cdf).pvalue > 0.001
    row = curve.gaps("scenario").iloc[0]
    assert (row["value"], row["caveat"]) == (pytest.approx(0.0465598, abs=1e-7), "")


@pytest.mark.parametrize("d", [1, 2, 4])
def test_a_halfspaces_error_on_a_box_is_exact_and_no_theorem_takes_it_for_the_target(d, rng):
    low, high, points = np.full(d, 0.3), np.ones(d), rng.random((400_000, d))
    curve = sweep(UnitBox(low, high), vcfast.LeastSquares(), [3, 50], 3)
    for trial, (s, n) in itertools.product(range(3), enumerate(curve.sizes)):
        wrong = curve.replay(trial, n).predict(points) != inside(points, low, high)
        assert_allclose(curve.errors[trial, s], wrong.mean(), atol=0.003)
    assert curve.exact and "may lack the target" in curve.gaps("blumer_upper")["caveat"][0]


@pytest.mark.parametrize("noise", [0, 0.1])
def test_so_is_a_boxs_error_on_a_halfspace(noise, rng):
    target, points = np.array([-1, 2, -0.5, 1]), rng.random((400_000, 3))
    curve = sweep(vcfast.UnitCube(3, target=target, noise=noise), TightestBox(), [1, 8, 200], 3)
    for trial, (s, n) in itertools.product(range(3), enumerate(curve.sizes)):
        wrong = np.mean(curve.replay(trial, n).predict(points) != (points @ target[1:] >= 1))
        assert_allclose(curve.errors[trial, s], noise + (1 - 2 * noise) * wrong, atol=0.003)
    assert curve.exact and "may lack the target" in curve.gaps("bayes_mean")["caveat"][0]


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        ([0, 0], [1], "shapes"),
        ([0, 0.6], [1, 0.5], "0.6 and 0.5 at index 1"),
        ([-1], [1], "0 <= low"),
        ([np.nan], [1], "low"),
    ],
)
def test_a_bad_box_is_named(low, high, message):
    with pytest.raises(ValueError, match=message):
        UnitBox(low, high)
