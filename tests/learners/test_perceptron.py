import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vcfast
from vcfast.learners.perceptron import fit_perceptrons
from vcfast.samples import Examples

pytestmark = pytest.mark.filterwarnings("ignore:the perceptron reached")


def assert_textbook(X, y, **options):
    fit = vcfast.train_perceptron(X, y, **options)
    assert (fit.weights.tolist(), fit.converged, fit.updates) == oracles.perceptron(X, y, **options)
    return fit


@given(st.integers(1, 200), st.integers(1, 9), st.integers(0, 10**6), st.booleans())
def test_weights_equal_the_textbook_loops(n, d, seed, random_start):
    rng = np.random.default_rng(seed)
    init = rng.standard_normal(d + 1) if random_start else None
    assert_textbook(*oracles.separable(rng, n, d), init=init, max_updates=3000)


@given(st.integers(1, 60), st.integers(0, 500), st.integers(0, 10**6))
def test_ties_and_inseparable_labels(n, cap, seed):
    rng = np.random.default_rng(seed)
    assert_textbook(rng.integers(-2, 3, (n, 2)), rng.integers(0, 2, n), max_updates=cap)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "d"), [(150, 2), (400, 2), (1000, 1), (500, 4)])
def test_long_runs_that_skip_rows_make_the_same_updates(n, d):
    updates = 0
    for seed in range(20):
        X = np.random.default_rng(seed).random((n, d))
        updates += assert_textbook(X, X.sum(axis=1) > 0.45 * d, max_updates=8000).updates
    assert updates > 3000


@pytest.mark.slow
@pytest.mark.parametrize(("flips", "cap"), [(0, 10**6), (0.03, 401), (0.03, 3000)])
def test_a_teams_weights_and_updates_equal_the_textbook_loops(rng, flips, cap):
    X = rng.random((9, 130, 2))
    X[:3] = np.round(4 * X[:3])  # with ties
    y = (X[..., 0] > X[..., 1]) ^ (rng.random((9, 130)) < flips)
    sizes, starts = np.array([1, 2, 7, 20, 60, 130]), rng.integers(-1, 2, (9, 1, 3))
    fits = fit_perceptrons(Examples.stacked(X, y.view(np.uint8)), sizes, starts, cap)
    for t, s in np.ndindex(fits.unfinished.shape):
        found = fits.weights[t, s].tolist(), not fits.unfinished[t, s], fits.compression[t, s]
        assert found == oracles.perceptron(X[t, : sizes[s]], y[t, : sizes[s]], starts[t, 0], cap)


def test_the_cap_warns_only_if_it_cut_training_short():
    assert vcfast.train_perceptron([[0], [1]], [0, 1], max_updates=5).converged
    with pytest.warns(UserWarning, match="max_updates=4"):
        assert not vcfast.train_perceptron([[0], [1]], [0, 1], max_updates=4).converged
