"""Any array-like is taken; bad input is named; a long fit can be interrupted."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from terminals import interrupt

import vcfast
from vcfast import SVM, LeastSquares, Perceptron, Polynomial, Table, UnitSquare, sweep

X, y = [[0, 0], [1, 0], [0, 2], [3, 3]], [0, 0, 1, 1]
TRAINERS = (vcfast.train_perceptron, vcfast.train_svm, vcfast.train_least_squares)


def read_only(values):
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("train", TRAINERS)
@pytest.mark.parametrize(
    "form",
    [
        np.float32,
        np.int8,
        read_only,
        np.asfortranarray,
        pd.DataFrame,
        lambda rows: np.repeat(np.array(rows, dtype=float), 2, axis=1)[:, ::2],
        lambda rows: np.array(rows, dtype=">f8"),
    ],
)
@pytest.mark.parametrize("labels", [y, [-1, -1, 1, 1], np.array(y, bool), pd.Series(y)])
def test_any_array_like_is_taken_and_left_as_it_was(train, form, labels):
    inputs = form(X)
    assert_array_equal(train(inputs, labels).weights, train(X, y).weights)
    assert_array_equal(inputs, X)


@pytest.mark.parametrize("train", TRAINERS)
@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        ([1, 2, 3, 4], y, "X must be 2-D"),
        (np.empty((0, 2)), [], "X is empty"),
        ([[1, 2], [3]], [0, 1], "X must be an array of real numbers"),
        ([["a"], ["b"]], [0, 1], "X must be an array of real numbers"),
        ([[1j], [2]], [0, 1], "X must be an array of real numbers"),
        ([[0, 0], [1, np.nan]], [0, 1], "NaN at row 1, column 1"),
        ([[np.inf], [1]], [0, 1], "infinity at row 0, column 0"),
        ([[1e200], [1]], [0, 1], "X would overflow"),
        (X, [0, 1], r"y must have shape \(4,\)"),
        (X, [0, 1, 2, 1], "y must hold two labels.*0, 1, 2"),
        (X, [0, 1, -1, 1], "y must hold two labels"),
        (X, [0, 1, np.nan, 1], "y must be finite"),
    ],
)
def test_trainers_name_the_cause(train, inputs, labels, message):
    with pytest.raises(ValueError, match=message):
        train(inputs, labels)


BAD_CALLS = {
    "weights must have shape": lambda: vcfast.error_area([1, 2]),
    "centres must be 2-D": lambda: vcfast.imq_features(X, [[1, 2, 3]]),
    "init must have shape": lambda: vcfast.train_perceptron(X, y, init=[0]),
    "problem must be": lambda: sweep(SVM(), UnitSquare(), [5]),
    r"write SVM\(\)": lambda: sweep(UnitSquare(), SVM, [5]),
    "sizes is empty": lambda: sweep(UnitSquare(), SVM(), []),
    "sizes must increase": lambda: sweep(UnitSquare(), SVM(), [9, 5]),
    "sizes must be a whole number": lambda: sweep(UnitSquare(), SVM(), [2.5]),
    "sizes must be at least 1": lambda: sweep(UnitSquare(), SVM(), [0, 5]),
    "sizes may have at most": lambda: sweep(UnitSquare(), SVM(), range(1, 10**12)),
    "trials must be at least 1": lambda: sweep(UnitSquare(), SVM(), [5], 0),
    "seed must be at least 0": lambda: sweep(UnitSquare(), SVM(), [5], seed=-1),
    "n_jobs must not be 0": lambda: sweep(UnitSquare(), SVM(), [5], n_jobs=0),
    "vc_dim must be at least 1": lambda: sweep(UnitSquare(), SVM(), [5], vc_dim=0),
    "executor must be": lambda: sweep(UnitSquare(), SVM(), [5], executor="dask"),
    "leaves only 3 rows": lambda: sweep(Table(X, y), SVM(), [4]),
    "the result of .* GiB": lambda: sweep(UnitSquare(), SVM(), [5], 10**13),
    "degree-9 features of .* GiB": lambda: sweep(
        vcfast.Gaussian(99), SVM(basis=Polynomial(9)), [5]
    ),
    "features overflow": lambda: sweep(
        Table(np.array(X) * 1e100, y, scale="none"), SVM(basis=Polynomial(4)), [2]
    ),
    "SVM takes two classes": lambda: sweep(Table(X, ["a", "b", "c", "a"]), SVM(), [2]),
    "y must have two classes": lambda: Table(X, [1, 1, 1, 1]),
    "y has a missing .* row 2": lambda: Table(X, ["a", "b", None, "a"]),
    "positive names 'z'": lambda: Table(X, y, positive="z"),
    "test_size takes 4 of 4": lambda: Table(X, y, test_size=4),
    "sampling must be one of": lambda: Table(X, y, sampling="random"),
    "sampling must be 'shuffle' with groups": lambda: Table(X, y, groups=y, sampling="balanced"),
    "groups: .* none to train on": lambda: Table(X, y, groups=[1, 1, 1, 1]),
    "noise must be": lambda: UnitSquare(noise=0.7),
    "target must have shape": lambda: vcfast.UnitCube(3, target=[0, 1]),
    "init must be one of": lambda: Perceptron(init="ones"),
    "ridge must be": lambda: LeastSquares(ridge=-1),
    "basis must be": lambda: SVM(basis="poly2"),
    "delta must be": lambda: sweep(UnitSquare(), SVM(), [5]).summary(1),
    "n must be one of": lambda: sweep(UnitSquare(), SVM(), [5]).replay(0, 6),
    "trial must be at most 99": lambda: sweep(UnitSquare(), SVM(), [5]).replay(100, 5),
    "bounds must be one of": lambda: sweep(UnitSquare(), SVM(), [5]).gaps(["blumer"]),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_arguments_are_named(message):
    with pytest.raises(ValueError, match=message):
        BAD_CALLS[message]()


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_an_inseparable_sweep_names_its_first_trial_and_size(n_jobs):
    problem, sizes = UnitSquare(noise=0.002), [10, 20, 30]
    samples = sweep(problem, LeastSquares(), sizes, 200)

    def separable(trial, n):
        fit = samples.replay(trial, n)
        try:
            return vcfast.train_svm(fit.X, fit.y)
        except vcfast.NotSeparableError:
            return None

    trial, n = next((t, n) for t in range(200) for n in sizes if not separable(t, n))
    with pytest.raises(vcfast.NotSeparableError, match=f"trial {trial} .* n = {n}:"):
        sweep(problem, SVM(), sizes, 200, n_jobs=n_jobs)


def test_capped_perceptrons_are_counted_and_warned_of():
    with pytest.warns(UserWarning, match="fits reached their cap") as caught:
        curve = sweep(UnitSquare(), Perceptron(max_updates=20), [10, 100], 200)
    counts = curve.summary()["unfinished"]
    assert 0 < counts[0] < counts[1] < 200
    assert str(caught[0].message).startswith(f"{counts.sum()} of 400")
    assert_array_equal(curve.train_errors > 0, curve.unfinished)


ENDLESS = {
    "perceptron": lambda: vcfast.train_perceptron([[0], [0]], [0, 1], max_updates=10**18),
    "sweep": lambda: sweep(UnitSquare(noise=0.5), Perceptron(max_updates=10**18), [100]),
    "sampler": lambda: sweep(vcfast.Gaussian(300), vcfast.BayesOptimal(draws=9999), [900]),
    "forest": lambda: sweep(UnitSquare(noise=0.4), vcfast.Forest(trees=10**6), [10**5], 2),
    "boosting": lambda: sweep(UnitSquare(noise=0.4), vcfast.Boosting(rounds=10**6), [10**5], 2),
    "volume": lambda: vcfast.error_volume(
        np.random.default_rng(0).normal([-6] + [1] * 12, 0.1, (10**5, 13)), [-6] + [1] * 12
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_one_long_fit_and_its_threads(name):
    before = set(threading.enumerate())
    threading.Timer(0.4, interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[name]()
    deadline = time.monotonic() + 30
    while set(threading.enumerate()) - before:
        assert time.monotonic() < deadline
        time.sleep(0.01)
