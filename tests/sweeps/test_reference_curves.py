"""Whole curves against separate implementations and against exact results."""

import numpy as np
import pytest
from oracles import read_cases

import vcfast

SQUARE = {
    "square-svm": vcfast.SVM(),
    "square-perceptron": vcfast.Perceptron(),
    "square-perceptron-random-init": vcfast.Perceptron(init="random"),
}


def reference(file, curve):
    return read_cases(file).query("curve == @curve")


def assert_same_means(errors, rows):
    spread = np.sqrt(errors.var(axis=0) / len(errors) + rows["sd"] ** 2 / rows["trials"])
    assert np.all(np.abs(errors.mean(axis=0) - rows["mean"]) <= 4 * spread)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*reached their cap")
@pytest.mark.parametrize("nested", [True, False])
@pytest.mark.parametrize("name", SQUARE)
def test_square(name, nested):
    rows = reference("square_reference.csv", name)
    curve = vcfast.sweep(vcfast.UnitSquare(), SQUARE[name], rows["n"], 10_000, nested=nested)
    assert_same_means(curve.errors, rows)
    beyond = np.mean(curve.errors > rows["quantile"].to_numpy(), axis=0)
    np.testing.assert_allclose(beyond, 0.05, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("sampling", ["balanced", "replacement"])
@pytest.mark.parametrize("degree", [2, 4, 5])
def test_vowels(vowels, degree, sampling):
    rows = reference("vowel_reference.csv", f"vowels-poly{degree}-{sampling}")
    table = vcfast.Table(*vowels, test_size=350, sampling=sampling)
    curve = vcfast.sweep(
        table, vcfast.LeastSquares(basis=vcfast.Polynomial(degree)), rows["n"], 600
    )
    assert_same_means(curve.errors, rows)
    np.testing.assert_allclose(curve.summary()["consistent"], rows["consistent"], atol=0.08)


def test_the_vowel_table():
    X, y, speakers = vcfast.load_vowels(return_groups=True)
    assert (X.shape, y.sum(), len(set(speakers))) == ((1216, 4), 608, 76)
    assert len(np.unique(X, axis=0)) == 1215


def test_the_svm_on_one_input_is_the_midpoint_rule():
    """The rule's formula takes 0 and 1 as outer ends; here one-class samples are negligible."""
    t, sizes = 0.3, np.array([50, 100, 200])
    errors = vcfast.sweep(vcfast.UnitCube(1, target=[-t, 1]), vcfast.SVM(), sizes, 100_000).errors
    m = sizes + 1
    exact = (1 - (1 - t) ** m - t**m + abs(1 - 2 * t) ** m) / (2 * m)
    assert np.all(np.abs(errors.mean(axis=0) - exact) <= 4 * errors.std(axis=0) / 100_000**0.5)
