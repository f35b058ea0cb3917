"""`Distribution` and `LearningRule` keep the promises that the built-in parts do."""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.linear_model import LogisticRegression

import vcfast
from vcfast import SVM, Distribution, Gaussian, LearningRule, LeastSquares, UnitSquare

SIZES = [5, 40, 600]


def sweep(problem, learner, sizes=SIZES, trials=4, **options):
    return vcfast.sweep(problem, learner, sizes, trials, **{"n_jobs": 1, **options})


def line(rng, n):
    X = rng.random((n, 1))
    return X, X[:, 0] >= 0.5


def noisy_line(rng, n):
    X, y = line(rng, n)
    return X, y ^ (rng.random(n) < 0.2)


def threshold_error(weights):
    return vcfast.error_volume(weights, [-0.5, 1])


def any_consistent(X, y, rng):
    return [-rng.uniform(X[y == 0].max(initial=0), X[y == 1].min(initial=1)), 1]


def nearest(X, y, rng):
    return lambda Z: y[np.abs(Z - X.T).argmin(axis=1)]


def caveat(curve, bound="vc_realizable"):
    return curve.gaps(bound)["caveat"].iloc[-1]


PAIRS = {
    "weights": (Distribution(line, error=threshold_error), LearningRule(any_consistent)),
    "function": (Distribution(noisy_line, test_size=300), LearningRule(nearest)),
}
each_pair = pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)


@each_pair
@pytest.mark.parametrize("nested", [True, False])
def test_a_fit_depends_on_the_seed_its_trial_and_its_size_alone(pair, nested):
    errors = sweep(*pair, nested=nested).errors
    assert_array_equal(sweep(*pair, trials=2, nested=nested).errors, errors[:2])
    assert_array_equal(sweep(*pair, [40], nested=nested).errors, errors[:, 1:2])
    assert not np.array_equal(sweep(*pair, seed=1, nested=nested).errors, errors)


@pytest.mark.slow
@each_pair
def test_worker_processes_give_the_same_errors(pair):
    assert_array_equal(sweep(*pair, n_jobs=2).errors, sweep(*pair).errors)


def test_samples_are_nested_and_shared_by_learners():
    curves = [sweep(Distribution(line), learner) for learner in (SVM(), LearningRule(nearest))]
    assert_array_equal(curves[0].replay(2, 600).X[:40], curves[1].replay(2, 40).X)


def test_a_sample_that_lists_one_class_first_is_shuffled():
    def sorted_line(rng, n):
        X = np.sort(rng.random((n, 1)), axis=0)
        return X, X[:, 0] >= 0.5

    ones = vcfast.Quantity("ones", lambda fit: fit.y.mean())
    curve = sweep(Distribution(sorted_line, test_size=1), SVM(), [10], 300, observe=ones)
    assert curve.values("ones").mean() == pytest.approx(0.5, abs=0.03)


@each_pair
def test_a_checkpoint_goes_on(pair, tmp_path, ran):
    expected = sweep(*pair, trials=6).errors
    sweep(*pair, trials=4, checkpoint=tmp_path)
    ran.clear()
    assert_array_equal(sweep(*pair, trials=6, checkpoint=tmp_path).errors, expected)
    assert ran[-2:] == [4, 5] and len(ran) < 6


@pytest.mark.parametrize("edit", [{"edge": 0.4}, {"shift": 0.01}, {"factor": 0.99}], ids=str)
def test_a_checkpoint_refuses_an_edit_of_any_function(tmp_path, edit):
    def run(edge=0.5, shift=0, factor=1):
        problem = Distribution(
            lambda rng, n: (X := rng.random((n, 1)), X[:, 0] > edge),
            error=lambda w: factor * abs(w[0] + edge),
        )
        rule = LearningRule(lambda X, y, rng: [shift - X[y == 1].min(initial=1), 1])
        return sweep(problem, rule, checkpoint=tmp_path)

    run()
    with pytest.raises(ValueError, match="holds a different run"):
        run(**edit)


@pytest.mark.slow
def test_the_worst_threshold_has_its_known_mean():
    def worst(X, y, rng):
        low, high = X[y == 0].max(initial=0), X[y == 1].min(initial=1)
        return [-high if low + high > 1 else -low, 1]

    curve = sweep(PAIRS["weights"][0], LearningRule(worst), [29], 3000)
    assert curve.exact and curve.errors.mean() == pytest.approx(1.5 / 30, rel=0.05)


def test_weights_get_exact_errors_and_hebbs_rule_its_known_curve():
    hebb = LearningRule(lambda X, y, rng: np.append(0, (2 * y - 1) @ X))
    curve = sweep(Gaussian(100, target=[0] + [1] * 100), hebb, [100, 400], 100)
    expected = np.arctan(np.sqrt(np.pi / 2 / np.array([1, 4]))) / np.pi
    assert curve.exact
    assert_allclose(curve.errors.mean(axis=0), expected, rtol=0.03)


def test_a_rule_that_calls_the_svm_has_the_svms_errors():
    rule = LearningRule(lambda X, y, rng: vcfast.train_svm(X, y).weights)
    assert_allclose(sweep(UnitSquare(), rule).errors, sweep(UnitSquare(), SVM()).errors, atol=1e-12)


def test_a_function_is_tried_on_the_test_points_and_on_its_own_sample():
    curve = sweep(*PAIRS["function"])
    fit = curve.replay(3, 40)
    wrong = nearest(fit.X, fit.y, None)(fit.X_test) != fit.y_test
    assert curve.errors[3, 1] == wrong.mean() and not curve.exact and not curve.train_errors.any()


def test_a_rule_may_change_its_arguments_and_train_one_model_again():
    shared = LogisticRegression()

    def careless(X, y, rng):
        shared.fit(X, y)
        X[:], y[:] = 0, 0
        return shared

    careful = LearningRule(lambda X, y, rng: LogisticRegression().fit(X, y))
    first, second = (
        sweep(PAIRS["function"][0], rule, [20, 90]) for rule in (careful, LearningRule(careless))
    )
    assert_array_equal(first.errors, second.errors)
    assert_array_equal(first.train_errors, second.train_errors)


class Cut(NamedTuple):
    at: float

    def predict(self, X):
        return X[:, 0] >= self.at


@pytest.mark.parametrize(
    ("learner", "threshold"),
    [
        (SVM(), lambda weights: -weights[0] / weights[1]),
        (LearningRule(lambda X, y, rng: Cut(X[y == 1].min())), lambda cut: cut.at),
        (LogisticRegression(), lambda fit: -fit.intercept_[0] / fit.coef_[0, 0]),
    ],
    ids=["weights", "object", "estimator"],
)
@pytest.mark.filterwarnings("error")
def test_error_gets_what_the_learner_gave(learner, threshold):
    exact = sweep(
        Distribution(line, error=lambda model: abs(threshold(model) - 0.5)), learner, [40]
    )
    assert exact.exact
    assert_allclose(exact.errors, sweep(Distribution(line), learner, [40]).errors, atol=0.01)


def test_a_formula_that_disagrees_with_test_points_is_doubted():
    with pytest.warns(UserWarning, match="check the formula"):
        sweep(Distribution(noisy_line, error=threshold_error), LeastSquares())
    with pytest.warns(UserWarning, match="check the formula"):
        sweep(Distribution(line, error=lambda w: threshold_error(w) / 2), SVM(), [10, 5000])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, y: (X[:, 0], y),
        lambda X, y: (X[1:], y[1:]),
        lambda X, y: (X, y[1:]),
        lambda X, y: (X * np.nan, y),
        lambda X, y: (X, y * np.nan),
        lambda X, y: (X, y + 1),
        lambda X, y: X,
        lambda X, y: 1 / 0,
    ],
)
def test_a_bad_sample_is_named_with_its_trial_and_size(spoil):
    def mine(rng, n):
        return spoil(*line(rng, n))

    with pytest.raises(ValueError, match=r"sample \(.*mine\) .*trial 0 at size n = \d"):
        sweep(Distribution(mine), SVM())


@pytest.mark.parametrize("bad", [[1], [0, 1, 2], [0, np.nan], [[0, 1], [0, 1]], None, "ab", len])
def test_bad_weights_are_named_with_their_trial_and_size(bad):
    rare = sweep(Distribution(line), SVM()).replay(2, 40).X

    def mine(X, y, rng):
        return bad if np.array_equal(X, rare) else [0, 1]

    with pytest.raises(ValueError, match=r"fit \(.*mine\) .*trial 2 at size n = 40"):
        sweep(Distribution(line), LearningRule(mine))


@pytest.mark.parametrize(
    "predict", [lambda Z: Z[:, 0], lambda Z: [1], lambda Z: Z[:, 0] * np.nan, lambda Z: None]
)
def test_bad_predictions_are_named_with_their_trial_and_size(predict):
    with pytest.raises(ValueError, match=r"function from fit .*trial 0 at size n = 5"):
        sweep(Distribution(line), LearningRule(lambda X, y, rng: predict))


@pytest.mark.parametrize("bad", [np.nan, 1.5, -0.1, [0.1, 0.2], None])
def test_a_bad_error_is_named_with_its_trial_and_size(bad):
    with pytest.raises(ValueError, match=r"error \(.*trial 0 at size n = \d"):
        sweep(Distribution(line, error=lambda model: bad), SVM())


def test_randomness_from_elsewhere_is_noticed():
    other = np.random.default_rng(0)
    with pytest.raises(ValueError, match="all randomness from rng"):
        sweep(Distribution(lambda rng, n: line(other, n)), SVM())
    with pytest.warns(UserWarning, match="all randomness from rng"):
        sweep(Distribution(line), LearningRule(lambda X, y, rng: any_consistent(X, y, other)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Distribution(lambda n: n), "sample"),
        (lambda: Distribution(line, error=0.1), "error"),
        (lambda: Distribution(line, facts=["clean"]), "facts"),
        (lambda: LearningRule(lambda X, y: X), "fit"),
        (lambda: LearningRule(nearest, vc_dim=0.5), "vc_dim"),
        (lambda: LearningRule(nearest, class_size=0), "class_size"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_declared_facts_are_shown_as_declared_and_stored(tmp_path):
    problem = Distribution(line, error=threshold_error, facts=["noise_free"])
    assert "not always consistent" in caveat(sweep(problem, LearningRule(any_consistent, vc_dim=1)))
    facts = ["consistent", "in_class", "target_in_class"]
    curve = sweep(problem, LearningRule(any_consistent, class_size=10**30, facts=facts))
    curve.save(tmp_path / "curve.npz")
    for one in (curve, vcfast.load(tmp_path / "curve.npz")):
        kind, names = caveat(one, "finite_class").split(": ")
        assert (kind, set(names.split(", "))) == ("declared", {"independent", "noise_free", *facts})
        assert one.gaps("finite_class")["value"][2] == pytest.approx(np.log(2e31) / 600)


def fixed_classes(rng, n):
    y = np.arange(n) % 2
    return (rng.random(n) + y)[:, None], y


def new_target_each_call(rng, n):
    X = rng.random((n, 1))
    return X, X[:, 0] > rng.random()


def noisy_bits(rng, n):
    X, y = noisy_line(rng, n)
    return X.round(), y


@pytest.mark.parametrize(
    ("problem", "learner", "false"),
    [
        (Distribution(fixed_classes), LeastSquares(), "independent"),
        (Distribution(new_target_each_call), LeastSquares(), "independent"),
        (Distribution(noisy_bits, facts=["noise_free"]), LeastSquares(), "noise_free"),
        (Distribution(noisy_line, facts=["halfspace"]), LeastSquares(), "noise_free"),
        (
            Distribution(line),
            LearningRule(lambda X, y, rng: [-0.4, 1], vc_dim=1, facts=["consistent"]),
            "consistent",
        ),
    ],
)
def test_a_declaration_that_the_run_contradicts_is_flagged(problem, learner, false):
    with pytest.warns(UserWarning, match=f"contradicts what was declared .*{false}"):
        curve = sweep(problem, learner)
    assert f"contradicted by the run: {false}" in caveat(curve)


def test_least_squares_on_a_distribution_has_its_known_curve():
    d, alpha = 100, np.array([0.5, 3])

    def teacher(rng, n):
        X = stats.norm.rvs(size=(n, d), random_state=rng)
        return X, X[:, 0] > 0

    def angle(weights):
        return np.arccos(weights[1] / np.linalg.norm(weights[1:])) / np.pi

    rule = LearningRule(lambda X, y, rng: np.append(0, np.linalg.lstsq(X, 2 * y - 1, None)[0]))
    curve = sweep(Distribution(teacher, error=angle), rule, (alpha * d).astype(int), 60)
    below, above = alpha
    overlaps = (
        2 * below * (1 - below) / (np.pi - 2 * below),
        2 * (above - 1) / (np.pi + 2 * above - 4),
    )
    assert_allclose(curve.errors.mean(axis=0), np.arccos(np.sqrt(overlaps)) / np.pi, rtol=0.04)
