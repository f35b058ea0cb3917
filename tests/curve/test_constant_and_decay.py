"""`least_constant` and `decay`, on curves whose answers are known."""

import numpy as np
import pytest
from records import made_up
from scipy import stats

import vcfast
from vcfast import Bound, Curve

PER_N = Bound("1/(n+1)", lambda n: 1 / (n + 1), statistic="mean")
SIZES = np.arange(20, 401, 20)


def interval_curve(rng, sizes, trials):
    """The tightest interval's errors, whose law is Beta(2, n - 1)."""
    errors = rng.beta(2, np.array(sizes) - 1, (trials, len(sizes)))
    return Curve(made_up(errors, sizes, trials=trials))


def test_the_size_that_asks_for_most_sets_the_constant():
    found = Curve(made_up([0.02, 0.03, 0.01], swing=0.001)).least_constant(PER_N)
    assert (found.n, found.value) == (99, pytest.approx(3))
    assert found.low < 3 < found.high and found.caveat == "its assumptions are not stated"


def test_a_formula_is_multiplied_before_it_is_capped():
    huge = Bound("huge", lambda n: 1e6 / (n + 1), statistic="mean")
    assert Curve(made_up([0.02, 0.03, 0.01])).least_constant(huge).value == pytest.approx(3e-6)


@pytest.mark.parametrize("statistic", ["mean", "quantile"])
def test_at_the_constant_a_bound_that_varies_by_trial_just_holds(statistic):
    curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [40, 80], 400, observe="margin")

    def times(c):
        return Bound("b", lambda n, margin: c / (n * margin**2), statistic=statistic)

    def holds(c):
        rows = curve.gaps(times(c))
        return all(rows["gap"] >= 0 if statistic == "mean" else rows["exceeded"] <= 0.05)

    constant = curve.least_constant(times(1)).value
    assert holds(constant * (1 + 1e-9)) and not holds(constant * (1 - 1e-9))


@pytest.mark.slow
@pytest.mark.parametrize("statistic", ["mean", "quantile"])
@pytest.mark.parametrize("sizes", [[30], [10, 30, 100, 300, 1000]], ids=["one", "all attain it"])
def test_the_interval_covers_the_true_constant(rng, statistic, sizes):
    def formula(n):
        return 2 / (n + 1) if statistic == "mean" else stats.beta.isf(0.05, 2, n - 1)

    bound = Bound("attained", formula, statistic=statistic)
    found = [interval_curve(rng, sizes, 300).least_constant(bound) for _ in range(300)]
    assert np.mean([one.low <= 1 <= one.high for one in found]) > 0.92
    assert np.median([one.high / one.low for one in found]) < 1.5


def test_too_few_trials_leave_a_quantiles_constant_without_an_upper_end(rng):
    assert interval_curve(rng, [30], 40).least_constant("blumer_upper").high == np.inf


def test_a_size_without_errors_leaves_room_for_unseen_ones():
    found = Curve(made_up(0, trials=1000)).least_constant(PER_N)
    assert (found.value, found.high) == (0, pytest.approx(200 * stats.beta.isf(0.025, 1, 1000)))


def test_a_lower_bound_has_no_least_constant(svm_curve):
    with pytest.raises(ValueError, match="lower"):
        svm_curve.least_constant("blumer_lower")


def decay_of(means, rng, trials=200, sizes=SIZES):
    errors = means * rng.gamma(8, 1 / 8, (trials, len(sizes)))
    return Curve(made_up(errors, sizes, trials=trials)).decay()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("means", "kind", "exponent"),
    [
        (3 / SIZES, "power", 1),
        (0.5 / np.sqrt(SIZES), "power", 0.5),
        (40 / SIZES**2, "power", 2),
        (0.2 * np.exp(-SIZES / 50), "exponential", 0.02),
        (0.2 * np.exp(-SIZES / 200), "exponential", 0.005),
    ],
)
def test_a_law_is_told_with_its_exponent(rng, means, kind, exponent):
    found = decay_of(means, rng)
    assert (found.kind, found.exponent) == (kind, pytest.approx(exponent, rel=0.15))


@pytest.mark.parametrize(
    ("means", "trials", "reason"),
    [
        (3 / SIZES, 5, "10 trials"),
        (0.1 + 0 * SIZES, 200, "sizes|fold"),
        (0 * SIZES, 200, "clear mean"),
        (0.01 + 0.2 * np.exp(-SIZES / 40), 200, "levels off"),
    ],
)
def test_it_says_why_it_cannot_tell(rng, means, trials, reason):
    found = decay_of(means, rng, trials)
    assert (found.kind, found.exponent) == ("cannot tell", None)
    assert any(words in found.reason for words in reason.split("|"))


@pytest.mark.slow
def test_a_continuous_problem_has_a_power_law_and_a_finite_one_an_exponential(svm_curve):
    assert svm_curve.decay().exponent == pytest.approx(1, abs=0.1)
    ends = vcfast.Finite(np.arange(20)[:, None], np.ones(20))
    found = vcfast.sweep(ends, vcfast.TightestBox(), range(10, 101, 10), 20_000).decay()
    assert (found.kind, found.exponent) == ("exponential", pytest.approx(-np.log(0.95), rel=0.15))
