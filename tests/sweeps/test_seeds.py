"""Randomness belongs to (seed, trial)."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import vcfast
from vcfast.streams import Streams, Use
from vcfast.sweeps import job

X, y, SPEAKERS = vcfast.load_vowels(return_groups=True)
RADIAL = vcfast.LeastSquares(basis=vcfast.InverseMultiquadric(14))
FRESH = vcfast.LeastSquares(basis=vcfast.InverseMultiquadric(14, fresh=True))
PAIRS = {
    "perceptron": (vcfast.UnitSquare(), vcfast.Perceptron(init="random")),
    "svm": (vcfast.UnitCube(4, target="random"), vcfast.SVM()),
    "noise": (vcfast.Gaussian(5, noise=0.1), vcfast.LeastSquares()),
    "gibbs": (vcfast.Gaussian(3), vcfast.Gibbs()),
    "vote": (vcfast.Gaussian(3, test_size=200), vcfast.BayesOptimal(draws=5)),
    "basis": (vcfast.UnitSquare(test_size=200), vcfast.SVM(basis=vcfast.Polynomial(2))),
    "replacement": (vcfast.Table(X, y, sampling="replacement"), RADIAL),
    "fresh centres": (vcfast.Table(X, y, sampling="balanced"), FRESH),
    "groups": (vcfast.Table(X, y, groups=SPEAKERS), FRESH),
}
SIZES = [5, 15, 40]
each_pair = pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)


def test_streams_are_numpys_philox():
    key = Streams.key_for(7)
    ours = Streams(key, range(3, 6), draw=9).uniform(Use.TRAINING_NOISE, 11)
    for row, trial in zip(ours, range(3, 6), strict=True):
        bits = np.random.Philox(counter=[0, trial, 1, 9], key=np.array(key, dtype=np.uint64))
        assert_array_equal(row, np.random.Generator(bits).random(11))


def test_normal_draws_are_normal_and_independent():
    draws = Streams(Streams.key_for(0), range(50_000)).normal(Use.TRAINING, 5)
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.001
    assert_allclose(np.cov(np.hstack([draws[1:], draws[:-1]]).T), np.eye(10), atol=0.025)


@each_pair
@pytest.mark.parametrize("nested", [True, False])
def test_workers_blocks_and_length_change_nothing(pair, nested, monkeypatch):
    long = vcfast.sweep(*pair, SIZES, 60, nested=nested, n_jobs=3)
    monkeypatch.setattr(job, "BATCH_BYTES", 1)
    short = vcfast.sweep(*pair, SIZES, 25, nested=nested, n_jobs=None)
    assert_array_equal(short.errors, long.errors[:25])
    assert_array_equal(short.train_errors, long.train_errors[:25])
    assert not np.array_equal(short.errors, vcfast.sweep(*pair, SIZES, 25, seed=1).errors)


@each_pair
def test_a_size_does_not_depend_on_the_others(pair):
    alone, among = (vcfast.sweep(*pair, sizes, 20).errors for sizes in ([15], SIZES))
    assert_allclose(alone[:, 0], among[:, 1], atol=1e-9)


@each_pair
@pytest.mark.parametrize("nested", [True, False])
def test_replay_gives_the_fit_that_was_scored(pair, nested):
    curve = vcfast.sweep(*pair, SIZES, 4, nested=nested)
    fit, longer = curve.replay(3, 15), curve.replay(3, 40)
    assert np.array_equal(fit.X, longer.X[:15]) == nested
    assert np.mean(fit.predict(fit.X) != fit.y) == curve.train_errors[3, 1]
    assert curve.exact == (fit.X_test is None)
    if not curve.exact:
        assert np.mean(fit.predict(fit.X_test) != fit.y_test) == curve.errors[3, 1]
    if fit.weights is not None:
        scores = fit.weights[0] + fit.features(longer.X) @ fit.weights[1:]
        assert_array_equal(fit.predict(longer.X), scores >= 0)


@each_pair
def test_all_learners_see_the_same_samples(pair):
    problem, learner = pair
    one, other = (
        vcfast.sweep(problem, each, SIZES, 3).replay(2, 40)
        for each in (learner, vcfast.LeastSquares(ridge=1))
    )
    assert_array_equal(one.X, other.X)
    assert_array_equal(one.y, other.y)


def test_centres_come_from_the_seed_alone_unless_fresh():
    def features(name, learner, trial):
        return vcfast.sweep(PAIRS[name][0], learner, [9], 2).replay(trial, 9).features([[0] * 4])

    assert_array_equal(features("replacement", RADIAL, 0), features("groups", RADIAL, 1))
    assert not np.array_equal(features("groups", FRESH, 0), features("groups", FRESH, 1))
