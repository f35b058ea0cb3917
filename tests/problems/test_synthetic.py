"""Targets, noise, estimated errors, and the estimate of a VC dimension."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

import vcfast
from vcfast import Gaussian, LeastSquares, UnitCube, UnitSquare, sweep
from vcfast.bounds.average_case import coin_flip_deviation


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem",
    [
        UnitSquare(noise=0.2, target="random", test_size=200_000),
        UnitCube(6, noise=0.1, test_size=200_000),
        Gaussian(20, noise=0.3, test_size=200_000),
    ],
)
def test_exact_errors_count_the_flips_as_test_points_do(problem):
    exact = sweep(problem, LeastSquares(), [30, 3000], 4)
    estimated = sweep(problem, LeastSquares(basis=vcfast.Polynomial(1)), [30, 3000], 4)
    assert exact.exact and not estimated.exact
    assert_allclose(exact.errors, estimated.errors, atol=0.005)
    fit = exact.replay(0, 3000)
    flipped = (fit.target[0] + fit.X @ fit.target[1:] >= 0) != fit.y
    assert flipped.mean() == pytest.approx(problem.noise, abs=0.03)


def test_the_cube_is_exact_up_to_twelve_dimensions():
    twelve, thirteen = (sweep(UnitCube(d), vcfast.SVM(), [30], 1) for d in (12, 13))
    assert twelve.exact and not thirteen.exact
    assert twelve.replay(0, 30).target.tolist() == [-6] + [1] * 12
    assert thirteen.replay(0, 30).X_test.shape == (10_000, 13)


def test_random_targets_in_the_cube_cross_the_centre_in_a_uniform_direction():
    curve = sweep(UnitCube(3, target="random"), LeastSquares(), [1], 500)
    targets = np.array([curve.replay(trial, 1).target for trial in range(500)])
    assert_allclose(targets @ [1, 0.5, 0.5, 0.5], 0, atol=1e-12)
    heights = targets[:, 1] / np.linalg.norm(targets[:, 1:], axis=1)
    assert stats.kstest(heights, "uniform", (-1, 2)).pvalue > 0.001


def test_the_law_of_coin_flips_has_its_published_values():
    values = coin_flip_deviation(np.array([0.1, 0.5, 1, 2, 5, 10]))
    assert_allclose(values, [1, 1, 0.72161, 0.49296, 0.28999, 0.19402], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weights", [10, 20, 40, 100])
@pytest.mark.parametrize("inputs", [Gaussian, UnitCube])
def test_least_squares_is_estimated_to_within_a_fifth(inputs, weights, seed):
    estimate = vcfast.estimate_vc_dim(inputs(weights - 1), LeastSquares(), seed)
    assert abs(estimate.value - weights) <= 0.2 * weights
    assert estimate.low <= estimate.value <= estimate.high <= 1.3 * weights


def test_a_bound_that_uses_an_estimate_says_so(vowels):
    tree = DecisionTreeClassifier(max_depth=2)
    estimate = vcfast.estimate_vc_dim(vcfast.Table(*vowels), tree, trials=5, n_jobs=1)
    assert estimate.plot().lines
    curve = sweep(Gaussian(4), tree, [50], 2, vc_dim=estimate, n_jobs=1)
    assert curve.vc_dim == estimate.value
    assert curve.gaps()["caveat"].str.contains("the VC dimension is an estimate").all()


@pytest.mark.parametrize(
    ("learner", "message"),
    [(vcfast.SVM(), "cannot fit random"), (DecisionTreeClassifier(), "too large, or infinite")],
)
def test_learners_without_an_estimate_are_refused(vowels, learner, message):
    with pytest.raises(ValueError, match=message):
        vcfast.estimate_vc_dim(vcfast.Table(*vowels), learner, n_jobs=1)
