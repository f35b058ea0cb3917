import numpy as np
import oracles
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import optimize

import vcfast

seeds = st.integers(0, 10**6)


def assert_close(weights, expected, tolerance=1e-8):
    for part in (slice(None), slice(1, None)):
        assert np.abs(weights - expected)[part].max() <= tolerance * np.abs(expected[part]).max()


@pytest.mark.parametrize("case", oracles.read_cases("svm.json"), ids=lambda case: case["kind"])
def test_cases(case):
    if case["w"] is None:
        with pytest.raises(vcfast.NotSeparableError):
            vcfast.train_svm(case["X"], case["y"])
        return
    margin = float(case["kind"][7:]) if case["kind"].startswith("margin_") else 1
    fit = vcfast.train_svm(case["X"], case["y"])
    assert_close(fit.weights, np.array(case["w"]), max(1e-8, 1e-14 / margin))


@given(
    st.integers(2, 40),
    st.integers(1, 5),
    seeds,
    st.sampled_from(["plain", "uneven", "far", "outlier", "tiny"]),
)
def test_weights_meet_the_kkt_conditions_in_exact_fractions(n, d, seed, kind):
    rng = np.random.default_rng(seed)
    X, y = oracles.separable(rng, n, d)
    assume(0 < y.sum() < n)
    if kind == "outlier":
        X[0] += 1e9 * (X[0] - X[y != y[0]][0])
    X = X * {"uneven": 10 ** rng.uniform(-5, 5, d), "tiny": 1e-200}.get(kind, 1) + 1e6 * (
        kind == "far"
    )
    fit = vcfast.train_svm(X, y)
    expected = oracles.svm(X, y, fit.support)
    assert expected is not None
    assert_close(fit.weights, expected)


@given(st.integers(2, 60), seeds, st.integers(-40, 40), st.integers(0, 6))
def test_the_planes_closed_form_is_optimal_at_any_scales_and_thin_margins(n, seed, scale, thin):
    X, y = oracles.separable(np.random.default_rng(seed), n, 2)
    assume(0 < y.sum() < n)
    w = vcfast.train_svm(X, y).weights
    X -= np.outer((1 - 10.0**-thin) * (w[0] + X @ w[1:]), w[1:] / (w[1:] @ w[1:]))
    X[:, 0] *= 10.0**scale
    fit = vcfast.train_svm(X, y)
    expected = oracles.svm(X, y, fit.support)
    assert expected is not None
    np.testing.assert_allclose(fit.weights, expected, rtol=1e-6)


@given(st.integers(2, 40), st.integers(1, 5), seeds, st.sampled_from([0, 0.1]))
def test_lattices_are_separable_just_when_a_linear_program_says_so(n, d, seed, flips):
    rng = np.random.default_rng(seed)
    X = rng.integers(-2, 3, (n, d))
    s = np.where((X @ rng.integers(-2, 3, d) > 0) ^ (rng.random(n) < flips), 1, -1)
    signed = s[:, None] * oracles.with_ones(X)
    if not optimize.linprog(np.zeros(d + 1), -signed, -np.ones(n), bounds=(None, None)).success:
        with pytest.raises(vcfast.NotSeparableError):
            vcfast.train_svm(X, s)
    elif abs(s.sum()) < n:
        fit = vcfast.train_svm(X, s)
        margins = signed @ fit.weights
        assert margins.min() == pytest.approx(1, abs=1e-10)
        assert fit.support.tolist() == np.flatnonzero(margins < 1 + 1e-8).tolist()
        assert optimize.nnls(signed[fit.support].T, [0, *fit.weights[1:]])[1] < 1e-9


@pytest.mark.parametrize(("n", "d"), [(2000, 50), (30, 200)])
def test_large_solutions_are_optimal(rng, n, d):
    X, y = oracles.separable(rng, n, d)
    fit = vcfast.train_svm(X, y)
    signed = (2 * y - 1)[:, None] * oracles.with_ones(X)
    assert (signed @ fit.weights).min() == pytest.approx(1, abs=1e-9)
    assert optimize.nnls(signed[fit.support].T, [0, *fit.weights[1:]])[1] < 1e-8


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_the_constant_classifier(label):
    fit = vcfast.train_svm([[1, 2], [3, 4]], [label, label])
    assert fit.weights.tolist() == [2 * label - 1, 0, 0]
    assert fit.support.size == 0


def test_warm_starts_equal_separate_fits(svm_curve):
    for trial in range(20):
        for s, n in enumerate(svm_curve.sizes):
            replay = svm_curve.replay(trial, n)
            fit = vcfast.train_svm(replay.X, replay.y)
            np.testing.assert_allclose(replay.weights, fit.weights, rtol=1e-9, atol=1e-11)
            assert svm_curve.values("compression_size")[trial, s] == max(1, len(fit.support))


@pytest.mark.parametrize("power", [0, 10, 19, 26, 60])
def test_features_of_any_scales_get_the_right_margin_or_a_refusal(rng, power):
    X = rng.standard_normal((50, 4))
    y = X.sum(axis=1) > 0
    X *= np.logspace(-power / 2, power / 2, 4)
    table = vcfast.Table(X, y, scale="none")
    if power < 21:
        w = vcfast.train_svm(X, y).weights
        assert np.min((w[0] + X @ w[1:]) * (2 * y - 1)) == pytest.approx(1)
        return
    with pytest.raises(ValueError, match=r"scales lie too far apart .*feature 3 .*feature 0"):
        vcfast.train_svm(X, y)
    for learner in (vcfast.SVM(), vcfast.Gibbs()):
        with pytest.raises(ValueError, match="scales lie too far apart"):
            vcfast.sweep(table, learner, [30], 1)
    population = vcfast.Finite(X, y, scale="none")
    found = vcfast.sweep(population, vcfast.LeastSquares(), [1], 1)
    assert "target" not in found.gaps("bayes_mean")["caveat"][0]
