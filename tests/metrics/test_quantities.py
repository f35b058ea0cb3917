"""Margins, the PAC-Bayes bound's columns, and a user's own."""

import mpmath
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import vcfast
from vcfast import SVM, Bound, Gaussian, Quantity, UnitSquare, sweep
from vcfast._kernels import margins

NOVIKOFF = Bound("mine", lambda n, margin, radius: (radius / margin) ** 2 / n, statistic="mean")
LEARNERS = [vcfast.Perceptron(), vcfast.LeastSquares(), SVM(basis=vcfast.Polynomial(2))]


def kl_limit(q, budget):
    def excess(p):
        return special.rel_entr(q, p) + special.rel_entr(1 - q, 1 - p) - budget

    return optimize.brentq(excess, q, 1 - 1e-15) if excess(1 - 1e-15) > 0 else 1


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from(LEARNERS))
def test_margin_and_radius_are_those_of_the_training_rows_features(seed, d, learner):
    problem = Gaussian(d, target=[0] + [1] * d, test_size=1)
    curve = sweep(problem, learner, [30, 41], 2, seed=seed, observe=["radius", "margin"])
    for s, n in enumerate(curve.sizes):
        fit = curve.replay(1, n)
        features, (bias, *slopes) = fit.features(fit.X), fit.weights
        distances = (2 * fit.y - 1) * (bias + features @ slopes) / np.linalg.norm(slopes)
        assert_allclose(curve.values("margin")[1, s], distances.min(), rtol=1e-9, atol=1e-13)
        assert_allclose(curve.values("radius")[1, s], np.linalg.norm(features, axis=1).max())


@pytest.mark.parametrize("scale", [1e-200, 1, 1e130])
def test_they_follow_the_scale_of_the_rows_and_not_that_of_the_weights(scale):
    problem = vcfast.Finite(scale * np.array([[3, 4], [-6, -8]]), [1, 0], scale="none")
    rule = vcfast.LearningRule(lambda X, y, rng: [0, 0.03, 0.04])
    curve = sweep(problem, rule, [50], 1, observe=["margin", "radius"], n_jobs=1)
    assert_allclose([curve.values(name).item() / scale for name in ("margin", "radius")], [5, 10])


@given(st.just(0.0) | st.floats(1e-30, 0.9), st.floats(1e-12, 1))
def test_the_divergence_is_inverted_to_nine_digits(q, budget):
    out = np.empty(1)
    margins.kl_limits(np.array([q]), np.array([budget]), out)
    with mpmath.workdps(50):
        q = mpmath.mpf(q)

        def kl(p):
            return (q and q * mpmath.log(q / p)) + (1 - q) * mpmath.log((1 - q) / (1 - p))

        p = mpmath.mpf(out.item())
        assert kl(max(p * (1 - 1e-9), q)) < budget < kl(p * (1 + 1e-9))


@pytest.mark.parametrize("learner", [SVM(), vcfast.LeastSquares()], ids=repr)
def test_the_pac_bayes_columns_are_those_of_a_nearly_best_posterior(vowels, learner):
    n = 200
    curve = sweep(vcfast.Finite(*vowels), learner, [n], 4, observe="pac_bayes_margin")
    for trial in range(4):
        fit = curve.replay(trial, n)
        A = oracles.with_ones(fit.X)
        cosines = (2 * fit.y - 1) * (A @ fit.weights) / np.linalg.norm(A, axis=1)
        cosines /= np.linalg.norm(fit.weights)

        def bound(mu, cosines=cosines):
            budget = (mu**2 / 2 + np.log((n + 1) / 0.05)) / n
            return 2 * kl_limit(stats.norm.sf(mu * cosines).mean(), budget)

        q, divergence = (
            curve.values(name)[trial, 0] for name in ("stochastic_error", "divergence")
        )
        mu = np.sqrt(2 * divergence)
        assert q == pytest.approx(stats.norm.sf(mu * cosines).mean())
        ours = vcfast.bounds.pac_bayes_margin(n, stochastic_error=q, divergence=divergence)
        assert ours == pytest.approx(bound(mu))
        assert ours < 1.0001 * min(map(bound, np.linspace(0.1, 16, 160)))


def test_the_pac_bayes_bound_has_its_known_medians_on_the_vowels(vowels):
    curve = sweep(vcfast.Finite(*vowels), SVM(), [200, 800], 100, observe="pac_bayes_margin")
    columns = {name: curve.values(name) for name in ("stochastic_error", "divergence")}
    values = vcfast.bounds.pac_bayes_margin(curve.sizes, **columns)
    assert_allclose(np.median(values, axis=0), [0.46, 0.22], atol=0.015)
    assert set(curve.gaps("pac_bayes_margin")[["verdict", "caveat"]].sum(axis=1)) == {"below"}


def test_a_bound_gets_each_trials_own_values_and_says_what_to_observe():
    with pytest.raises(ValueError, match=r"observe=\[.margin., .radius.\]"):
        sweep(UnitSquare(), SVM(), [50], 2).gaps(NOVIKOFF)
    problem = vcfast.Finite([[-3], [-2], [1], [2]], [0, 0, 1, 1], weights=[1, 9, 1, 9])
    curve = sweep(problem, SVM(), [30], 50, observe=NOVIKOFF)
    values = (curve.values("radius") / curve.values("margin")) ** 2 / 30
    assert np.ptp(values) > 0 and curve.gaps(NOVIKOFF)["value"][0] == pytest.approx(values.mean())


@pytest.mark.parametrize("name", ["rare", "mistakes"])
def test_a_bound_on_the_mean_is_averaged_before_it_is_capped(name):
    rule = vcfast.LearningRule(lambda X, y, rng: [-2 if X[0, 0] < 0.02 else -0.01, 1])
    rare = Quantity("rare", lambda fit: fit.X[0, 0] < 0.02)
    curve = sweep(vcfast.UnitBox(0.01, 1), rule, [20], 500, observe=rare, n_jobs=1)
    formula = {"rare": lambda rare: 19 * rare, "mistakes": lambda mistakes: mistakes}[name]
    bound, expected = Bound("b", formula, statistic="mean"), formula(curve.values(name)).mean()
    assert 0.1 < expected < 1 and curve.gaps(bound)["value"][0] == pytest.approx(expected)
    assert curve.least_constant(bound).value == pytest.approx(curve.errors.mean() / expected)


def test_a_pipelines_margin_is_said_to_be_that_of_its_inputs(vowels):
    pipeline = make_pipeline(StandardScaler(), SVC(kernel="linear"))
    with pytest.warns(UserWarning, match="margin on the pipeline's inputs"):
        sweep(vcfast.Finite(*vowels), pipeline, [40], 1, observe="margin", n_jobs=1)


def test_a_fit_without_a_boundary_is_warned_of_and_gets_no_guarantee():
    with pytest.warns(UserWarning, match="margin is undefined for 5 of 5"):
        curve = sweep(UnitSquare(), SVM(), [1], 5, observe=NOVIKOFF)
    assert curve.gaps(NOVIKOFF)["verdict"][0] == "vacuous"


def test_a_quantity_gets_the_fit_that_replay_gives_and_is_stored(tmp_path, ran):
    norm = Quantity("norm", lambda fit: np.linalg.norm(fit.weights[1:]))
    options = {"observe": ["margin", norm], "metrics": "auc", "n_jobs": 1}
    sweep(UnitSquare(), SVM(), [30, 60], 8, checkpoint=tmp_path / "kept", **options)
    ran.clear()
    curve = sweep(UnitSquare(), SVM(), [30, 60], 9, checkpoint=tmp_path / "kept", **options)
    assert ran == [8]
    assert_allclose(curve.values("norm"), 1 / curve.values("margin"))
    curve.save(tmp_path / "curve.npz")
    loaded = vcfast.load(tmp_path / "curve.npz")
    assert loaded.metrics == curve.metrics and "norm" not in curve.metrics
    for name in ("norm", "margin", "auc"):
        assert_array_equal(loaded.values(name), curve.values(name))
    options["observe"] = ["margin", Quantity("norm", lambda fit: 1.0)]
    with pytest.raises(ValueError, match="quantity norm has changed"):
        sweep(UnitSquare(), SVM(), [30, 60], 10, checkpoint=tmp_path / "kept", **options)


@pytest.mark.parametrize("bad", [np.nan, np.inf, [1, 2], None, "1"])
def test_a_quantity_that_gives_no_number_is_named_with_its_trial_and_size(bad):
    quantity = Quantity("odd", lambda fit: bad if len(fit.y) == 9 else 0)
    with pytest.raises(ValueError, match=r"quantity odd .*trial 0 at size n = 9"):
        sweep(UnitSquare(), SVM(), [5, 9], 2, observe=quantity, n_jobs=1)


@pytest.mark.parametrize(
    ("learner", "observe", "message"),
    [
        (SVM(), "margins", "observe"),
        (SVM(), Quantity("n", len), "'n' is taken"),
        (SVM(), [Quantity("a", len), Quantity("a", id)], "'a' is taken"),
        (vcfast.BayesOptimal(), "margin", "one halfspace"),
        (vcfast.TightestBox(), "margin", "one halfspace"),
    ],
)
def test_what_cannot_be_observed_is_refused(learner, observe, message):
    with pytest.raises(ValueError, match=message):
        sweep(UnitSquare(), learner, [9], 2, observe=observe, n_jobs=1)
