"""A stack of samples gives what a loop over them gives."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import vcfast
from vcfast import train_least_squares, train_logistic, train_perceptron, train_svm

TRAINERS = {
    "perceptron": train_perceptron,
    "hard margin": train_svm,
    "soft margin": partial(train_svm, C=1),
    "logistic": train_logistic,
    "auto": partial(train_logistic, ridge="auto"),
    "least squares": train_least_squares,
    "ridge": partial(train_least_squares, ridge=1, targets="centred"),
}
pytestmark = pytest.mark.filterwarnings("ignore:.*a class is absent")
each_trainer = pytest.mark.parametrize("train", TRAINERS.values(), ids=list(TRAINERS))


def separable(rng, *shape):
    X = rng.standard_normal(shape)
    y = X[..., 0] > 0
    X[..., 0] += 0.2 * y
    return X, y


def assert_as_a_loop(train, X, y, samples=None):
    together = vars(train(X, y))
    for i in samples or range(len(X)):
        for name, expected in vars(train(X[i], y[i])).items():
            found = together[name][i]
            assert_array_equal(np.flatnonzero(found) if name == "support" else found, expected)


@each_trainer
@given(st.integers(0, 99), st.integers(1, 30), st.integers(1, 20), st.integers(1, 5))
def test_each_sample_gets_its_own_fit(train, seed, samples, rows, inputs):
    X, y = separable(np.random.default_rng(seed), samples, rows, inputs)
    assert_as_a_loop(train, X, y, {0, samples // 2, samples - 1})


@each_trainer
@pytest.mark.parametrize("shape", [(3000, 50, 2), (3, 20, 150)], ids=["long", "wide"])
def test_so_it_does_in_a_large_stack(train, shape, rng):
    X, y = separable(rng, *shape)
    assert_as_a_loop(train, X, y, range(len(X) - 1, -1, -1 - len(X) // 20))


@each_trainer
def test_any_array_like_will_do(train, rng):
    X, y = separable(rng, 4, 9, 2)
    for other in (X.tolist(), y.tolist()), (np.asfortranarray(X), np.asfortranarray(2 * y - 1)):
        assert train(*other) == train(X, y)


def test_only_the_samples_with_extreme_scales_are_rescaled(rng):
    X, y = separable(rng, 4, 30, 3)
    X[2, :, 1] = 1.7e18 + 1e15 * X[2, :, 1]
    assert_as_a_loop(train_least_squares, X, y)
    weights = train_least_squares(X, y).weights[2]
    assert np.mean((weights[0] + X[2] @ weights[1:] >= 0) == y[2]) > 0.8


def test_a_perceptron_starts_from_shared_weights_or_from_its_own(rng):
    X, y = separable(rng, 40, 9, 2)
    starts = rng.standard_normal((40, 3))
    assert_as_a_loop(partial(train_perceptron, init=starts[0]), X, y)
    found = train_perceptron(X, y, init=starts).weights
    assert_array_equal(found[39], train_perceptron(X[39], y[39], init=starts[39]).weights)
    with pytest.raises(ValueError, match="init"):
        train_perceptron(X, y, init=starts[:5])


def test_the_classes_are_those_of_the_whole_stack(rng):
    X, y = rng.standard_normal((2, 30, 2)), np.array([[*"abc"] * 10, [*"ac"] * 15])
    first, second = train_logistic(X, y).weights
    assert_array_equal(first, train_logistic(X[0], y[0]).weights)
    assert_allclose(second[2] - second[0], train_logistic(X[1], y[1]).weights)
    assert np.exp(second[1, 0]) == 0
    assert train_logistic(X, np.searchsorted([*"abc"], y) * 2.0) == train_logistic(X, y)


def test_a_sample_that_fails_is_named(rng):
    X, y = separable(rng, 5000, 20, 2)
    X[4321, 1], y[4321, :2] = X[4321, 0], [0, 1]
    with pytest.raises(vcfast.NotSeparableError, match="sample 4321"):
        train_svm(X, y)
    with pytest.warns(UserWarning, match="1 of 5,000 samples, first in sample 4321"):
        fit = train_perceptron(X, y, max_updates=10_000)
    assert np.flatnonzero(~fit.converged).tolist() == [4321]


def test_samples_that_lack_a_class_are_counted(rng):
    X, y = rng.standard_normal((5, 9, 2)), np.tile(np.arange(9) % 3, (5, 1))
    y[[1, 4]] %= 2
    with pytest.warns(UserWarning, match="2 of 5 samples, first in sample 1"):
        weights = train_logistic(X, y).weights
    assert np.argwhere(weights == -np.inf).tolist() == [[1, 2, 0], [4, 2, 0]]
    biases = train_logistic(X[:3], [[0] * 9, [1] * 9, y[1]]).weights[:, 0]
    assert biases[:2].tolist() == [-np.inf, np.inf] and np.isfinite(biases[2])


@each_trainer
def test_a_list_of_frames_is_a_stack_only_if_they_are_alike(train, rng):
    X, y = separable(rng, 3, 30, 2)
    frames = [pd.DataFrame(sample, columns=["a", "b"]) for sample in X]
    assert train(frames, list(y)) == train(X, y)
    for other in (frames[2][["b", "a"]], frames[2][1:]):
        with pytest.raises(ValueError, match="sample 2"):
            train([*frames[:2], other], y)


@each_trainer
@pytest.mark.parametrize(("kind", "gap"), [(float, np.nan), (object, None), (object, pd.NA)])
def test_a_missing_label_is_found(train, kind, gap, rng):
    X, y = separable(rng, 4, 9, 2)
    y = y.astype(kind)
    y[3, 7] = gap
    with pytest.raises(ValueError, match="sample 3, row 7"):
        train(X, y)


def test_words_are_named_where_labels_must_be_binary():
    with pytest.raises(ValueError, match="'benign', 'malignant'"):
        train_svm([[0], [1]], ["malignant", "benign"])


@each_trainer
def test_bad_input_is_named(train, rng):
    X, y = separable(rng, 4, 9, 2)
    for labels in (y[0], y.T, y[..., None]):
        with pytest.raises(ValueError, match=r"y must have shape \(4, 9\)"):
            train(X, labels)
    with pytest.raises(ValueError, match="X must be"):
        train(X[None], y[None])
    X[3, 7, 1] = np.nan
    with pytest.raises(ValueError, match="sample 3, row 7, column 1"):
        train(X, y)
