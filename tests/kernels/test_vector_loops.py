"""Each build of the vector loops that this processor can run gives the widest one's numbers."""

import os
import subprocess
import sys
import warnings

import hard_tables
import numpy as np
import pytest
import tree_tables
from numpy.testing import assert_allclose, assert_array_equal
from oracles import ROOT

import vcfast
from vcfast._kernels import features

NARROWER = features.PATHS[: features.PATHS.index(features.path())]


def same_bits():
    square, gaussian = vcfast.UnitSquare(), vcfast.Gaussian(3, test_size=203)
    for problem, learner in [
        (square, vcfast.Perceptron()),
        (square, vcfast.Perceptron(init="random")),
        (square, vcfast.SVM()),
        (vcfast.UnitCube(4, target="random"), vcfast.SVM()),
        (vcfast.UnitSquare(test_size=200), vcfast.SVM(basis=vcfast.Polynomial(2))),
        (gaussian, vcfast.Gibbs()),
        (gaussian, vcfast.BayesOptimal(draws=5)),
    ]:
        yield vcfast.sweep(problem, learner, [5, 15, 150], 100).errors
    for kind in tree_tables.KINDS:
        X, y = kind(np.random.default_rng(0))
        for learner in (vcfast.Forest(trees=20), vcfast.Boosting(rounds=10)):
            yield tree_tables.probabilities(learner, X[::2].copy(), y[::2], X)
    for d in (1, 2, 3, 6, 9, 21):
        X = np.random.default_rng(d).standard_normal((203, d))
        yield from (vcfast.polynomial_features(X, 3), vcfast.imq_features(X, X[:d]))
        for train in (vcfast.train_perceptron, vcfast.train_svm):
            yield train(X, X.sum(axis=1) > 0.2).weights


def same_up_to_rounding():
    for kind in hard_tables.KINDS:
        X, y = kind(np.random.default_rng(0), 3)
        yield vcfast.train_logistic(X, y, "auto").weights
        yield vcfast.train_logistic(X, y == 1).weights
        yield vcfast.train_svm(X, y == 1, 1).weights
        for ridge in (0, 1):
            yield vcfast.train_least_squares(X, y == 1, ridge=ridge).weights
        for labels in (y, y == 1):
            table = vcfast.Table(X, labels)
            sizes = range(3, table.max_size, table.max_size // 21)
            curve = vcfast.sweep(table, vcfast.LeastSquares(), sizes, 3)
            yield from (curve.errors, curve.train_errors)
        yield vcfast.sweep(table, vcfast.Logistic(), [40], 5, metrics="auc").values("auc")
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(4000, 30)), np.eye(40)[rng.integers(40, size=4000)]])
    y = np.argmax(X[:, :3] + rng.normal(size=(4000, 3)), axis=1)
    for labels in (y, y == 1):  # with passes in single precision, and a category
        yield vcfast.train_logistic(X, labels).weights


def measure():
    with warnings.catch_warnings(action="ignore"):
        return [*same_bits()], [*same_up_to_rounding()]


@pytest.fixture(scope="module")
def widest():
    return measure()


@pytest.mark.slow
@pytest.mark.parametrize("path", NARROWER)
def test_a_narrower_path_agrees(path, widest, tmp_path):
    variables = limited_to(path) | {"PYTHONPATH": str(ROOT / "tests")}
    subprocess.check_call([sys.executable, __file__], cwd=tmp_path, env=variables)
    with np.load(tmp_path / f"{path}.npz") as stored:
        found = list(stored.values())
    exact, near = widest
    for ours, theirs in zip(exact, found[: len(exact)], strict=True):
        assert_array_equal(ours, theirs)
    for ours, theirs in zip(near, found[len(exact) :], strict=True):
        assert_allclose(ours, theirs, rtol=1e-6, atol=1e-7)


def limited_to(path):
    return os.environ | {"VCFAST_LOOPS": path}


if __name__ == "__main__":
    exact, near = measure()
    np.savez(features.path(), *exact, *near)
