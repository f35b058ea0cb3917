"""The extension of a curve, its range, and the examples that a target needs."""

import numpy as np
import pytest
import records
from hypothesis import given
from hypothesis import strategies as st

import vcfast
from vcfast import LeastSquares, Logistic, Table, sweep
from vcfast.curve import Curve

SIZES = np.array([20, 40, 80, 160, 320, 640])


def made_up(means, sizes=SIZES, vc_dim=5, facts=(), **table):
    errors = means + np.linspace(-1e-3, 1e-3, 50)[:, None]
    return Curve(records.made_up(errors, sizes, trials=50, facts=facts, vc_dim=vc_dim, **table))


def pilot(rows, columns=5, signal=2.0, bias=0.0, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    return X, (bias + signal * X[:, 0] + random.logistic(size=rows) > 0).astype(int)


def half_width(curve, metric="error"):
    here = curve.extrapolate(curve.sizes[-1], metric)
    return (here.high - here.low) / 2


@pytest.mark.parametrize("exponent", [0.5, 1.0, 1.7])
def test_an_exact_law_is_recovered(exponent):
    ahead = made_up(0.05 + SIZES**-exponent).extrapolate([[2560], [9999]])
    np.testing.assert_allclose(ahead.mean, 0.05 + np.array([[2560], [9999]]) ** -exponent)
    assert np.all((ahead.low < ahead.mean) & (ahead.mean < ahead.high))
    np.testing.assert_allclose(ahead.gain, 0.05 + 640**-exponent - ahead.mean)


@pytest.mark.parametrize(
    ("target", "status", "n"),
    [
        (0.076, "measured", 160),
        (0.052, "extrapolated", 2000),
        (0.0502, "cannot tell", None),
        (0.04, "unreachable", None),
    ],
)
def test_each_status(target, status, n):
    needed = made_up(0.05 + 4 / SIZES).examples_needed(target)
    assert needed.status == status
    assert needed.n == (n and pytest.approx(n, rel=0.01))
    assert n is None or needed.low <= n <= needed.high


def test_three_sizes_beyond_a_peak_cannot_tell():
    assert made_up(0.05 + 4 / SIZES, vc_dim=50).examples_needed(0.052).status == "extrapolated"
    curve = made_up(0.05 + 4 / SIZES, vc_dim=50, facts={"peaks"})
    assert curve.examples_needed(0.052).status == "cannot tell"
    with pytest.raises(ValueError, match="cannot tell"):
        curve.extrapolate(1000)


@pytest.mark.parametrize("vc_dim", [None, 40])
def test_a_dip_before_the_peak_is_not_reached(vc_dim):
    sizes = np.array([10, 20, 40, 80, 160, 320, 640])
    curve = made_up([0.2, 0.05, 0.4, *(0.02 + 10 / sizes[3:])], sizes, vc_dim)
    assert curve.examples_needed(0.06).n == 320
    assert curve.extrapolate(2000).mean == pytest.approx(0.025)


def test_a_curve_that_ends_before_its_peak_has_reached_nothing(vowels):
    curve = sweep(Table(*vowels), LeastSquares(basis=vcfast.Polynomial(5)), [20, 30, 40, 50], 20)
    assert curve.examples_needed(0.3).status == "cannot tell"


@pytest.mark.slow
@pytest.mark.parametrize(("d", "noise", "rows"), [(5, 0.1, 200), (15, 0.05, 400), (8, 0.0, 300)])
def test_the_range_covers_the_truth_from_simulated_pilots(d, noise, rows):
    world = vcfast.Gaussian(d, target=[0.3] + [1] * d, noise=noise)
    sizes = np.geomspace(2 * (d + 1), 0.75 * rows, 10).astype(int)
    truth = sweep(world, LeastSquares(), [4 * sizes[-1]], 1000, seed=1).errors.mean()
    pilots, covered, widths = sweep(world, LeastSquares(), [rows], 150), [], []
    for trial in range(150):
        pilot = pilots.replay(trial, rows)
        curve = sweep(Table(pilot.X, pilot.y), LeastSquares(), sizes, 60, n_jobs=1)
        ahead = curve.extrapolate(4 * sizes[-1])
        covered.append(ahead.low <= truth <= ahead.high)
        widths.append(ahead.high - ahead.low)
    assert np.mean(covered) >= 0.9
    assert np.median(widths) < 0.135


def test_a_learner_that_fits_every_example_keeps_falling():
    curve = made_up(SIZES**-0.25, vc_dim=None, table_rows=10**6)
    ahead = curve.extrapolate(6400)
    assert ahead.mean == pytest.approx(6400**-0.25, rel=0.15)
    assert ahead.low < 6400**-0.25 < ahead.high  # a law with a floor would stay above it
    assert curve.examples_needed(6400**-0.25).outlook == "likely"


def test_a_limited_learner_gains_less_than_its_gap():
    sizes = 100 * SIZES
    curve = made_up(0.2 + 640 / sizes, sizes, mistakes=0.2 * sizes - 320, table_rows=10**6)
    ahead = curve.extrapolate(20 * sizes[-1])
    assert 0.005 < ahead.gain < 0.015 and ahead.gain_low < 0.0095 < ahead.gain_high
    assert curve.examples_needed(0.13).status == "unreachable"


def test_an_erratic_or_underfitted_curve_has_a_wider_gain():
    def width(means, training):
        curve = made_up(means, vc_dim=None, mistakes=training * SIZES, table_rows=10**4)
        ahead = curve.extrapolate(6400)
        assert ahead.gain == pytest.approx(0, abs=1e-3)
        return ahead.gain_high - ahead.gain_low

    level, zigzag = np.full(6, 0.05), np.array([0, 0, 0, 0.005, -0.012, 0.005])
    assert min(width(level, 0.05), width(level + zigzag, 0)) > 1.1 * width(level, 0)


@given(
    st.lists(st.floats(0.001, 0.999), min_size=6, max_size=6).map(sorted),
    st.integers(1, 10**7),
    st.sampled_from([None, 900, 10**5]),
)
def test_each_prediction_lies_in_its_range(means, n, rows):
    found = made_up(means[::-1], table_rows=rows).extrapolate(n)
    assert 0 <= found.low <= found.mean + 1e-12 and found.mean - 1e-12 <= found.high <= 1
    assert found.gain_low - 1e-12 <= found.gain <= found.gain_high + 1e-12


def test_a_measured_size_gives_its_measurement():
    curve = sweep(Table(*pilot(400)), Logistic(), trials=30, metrics=["auc"])
    found = curve.extrapolate(curve.sizes, "auc")
    np.testing.assert_allclose(found.mean, curve.values("auc").mean(axis=0))
    np.testing.assert_allclose(found.gain, found.mean - found.mean[-1], atol=1e-12)
    further = curve.extrapolate(3000, "auc")
    assert further.gain == pytest.approx(further.mean - found.mean[-1]) and further.gain > 0


def test_a_regularized_learner_has_no_peak_to_wait_for():
    X, y = pilot(120, 300, seed=1)
    table = Table(X + y[:, None] / 4, y)
    assert sweep(table, Logistic(), trials=20).extrapolate(500).gain > 0
    for labels in (y, y + (X[:, 1] > 1) * (2 - y)):
        with pytest.raises(ValueError, match="a ridge removes that peak"):
            sweep(Table(table.matrix, labels), LeastSquares(), trials=20).extrapolate(500)


def test_a_rising_curve_is_not_extended():
    with pytest.raises(ValueError, match="the curve rises"):
        made_up(np.linspace(0.1, 0.3, 6), table_rows=1000).extrapolate(2000)


def test_pure_noise_promises_nothing():
    promises = 0
    for seed in range(30):
        table = Table(*pilot(300, 50, signal=0, seed=seed))
        curve = sweep(table, Logistic(), [30, 60, 110, 160, 225], 30, metrics=["auc"], n_jobs=1)
        promises += curve.extrapolate(2250, "auc").gain_low > 0 or bool(
            curve.examples_needed(0.6, "auc").n
        )
    assert promises <= 3


def test_a_pool_that_runs_out_is_not_extended():
    table = Table(*pilot(1000), sampling="replacement")
    assert sweep(table, Logistic(), [20, 40, 80, 160]).extrapolate(640).gain > 0
    curve = sweep(table, Logistic(), [100, 200, 400, 800], 20)
    assert curve.examples_needed(0.01).status == "cannot tell"
    with pytest.raises(ValueError, match="run out of new rows"):
        curve.extrapolate(3000)


@pytest.mark.parametrize(("sampling", "metric"), [("stratified", "auc"), ("balanced", "error")])
def test_luck_is_counted_in_events(sampling, metric):
    """The range is as wide as whole tables differ."""
    means, halves = [], []
    for seed in range(40):
        table = Table(*pilot(2000, bias=-4, signal=1.2, seed=seed), sampling=sampling, test_size=30)
        if sampling == "stratified":
            table = Table(table.matrix, table.labels, sampling=sampling)
        sizes = np.array([20, 30, 40, 50]) * (20 if sampling == "stratified" else 1)
        curve = sweep(table, Logistic(), sizes, 40, metrics=[metric], n_jobs=1)
        means.append(curve.values(metric)[:, -1].mean())
        halves.append(half_width(curve, metric))
    assert 0.85 < np.mean(halves) / (1.96 * np.std(means)) < 1.8


def test_luck_is_counted_in_groups():
    X, y = pilot(100)
    groups = np.repeat(np.arange(100), 8)
    alone = sweep(Table(X, y), Logistic(), trials=200)
    copied = sweep(
        Table(X[groups], y[groups], groups=groups, sampling="groups"), Logistic(), trials=200
    )
    assert half_width(copied) == pytest.approx(half_width(alone), rel=0.25)


def test_a_stored_curve_keeps_its_luck(tmp_path):
    curve = sweep(Table(*pilot(500, bias=-3)), Logistic(), [50, 100, 200, 300], 20, metrics=["auc"])
    curve.save(tmp_path / "c.npz")
    assert vcfast.load(tmp_path / "c.npz").extrapolate(900, "auc") == curve.extrapolate(900, "auc")


def test_other_metrics_are_only_read_off_the_curve():
    metrics = ["log_loss", "calibration_slope"]
    curve = sweep(Table(*pilot(1000, 10)), Logistic(), [50, 100, 200, 400, 750], metrics=metrics)
    needed = curve.examples_needed(0.8, "calibration_slope")
    assert (needed.n, needed.outlook) == (None, "likely")  # small test sets scatter the slope
    assert curve.examples_needed(1.2, "calibration_slope") == needed
    assert curve.examples_needed(0.1, "log_loss").status == "cannot tell"
    with pytest.raises(ValueError, match="no law is known to extend log_loss"):
        curve.extrapolate(2000, "log_loss")


def test_a_table_gives_a_size_only_where_its_curve_falls_by_more_than_its_luck():
    def of_table(rows):
        return made_up(0.1 + 12.8 / SIZES, mistakes=SIZES // 10 - 2, table_rows=rows)

    small, large = of_table(900), of_table(10**6)
    assert small.examples_needed(0.27).n == large.examples_needed(0.27).n == 80
    assert large.examples_needed(0.125).n == 640
    near = small.examples_needed(0.125)
    assert (near.n, near.status, near.outlook) == (None, "cannot tell", "likely")
    assert of_table(near.pilot).examples_needed(0.125).n == 640
    easy = small.examples_needed(0.9)
    assert (easy.n, easy.high, easy.pilot) == (None, 20, None)


@pytest.mark.slow
def test_a_lucky_pilot_gets_no_size_for_a_level_far_beyond_it():
    world = Table(*pilot(30_000, 10, signal=1), test_size=10_000)
    level = sweep(world, Logistic(), [600], 50).errors.mean()
    for seed in range(1, 31):
        curve = sweep(Table(*pilot(200, 10, signal=1, seed=seed)), Logistic(), trials=40, n_jobs=1)
        needed = curve.examples_needed(level)
        assert needed.status != "unreachable" and 300 <= (needed.n or 600) <= 1200


def test_assurance_is_a_quantile_of_exact_errors(svm_curve):
    meets = (svm_curve.errors <= 0.02).mean(axis=0) >= 0.8
    assert svm_curve.examples_needed(0.02, assurance=0.8).n == svm_curve.sizes[meets][0]
    assert svm_curve.examples_needed(0.02).n < svm_curve.sizes[meets][0]
    needed = svm_curve.examples_needed(target=0.003, assurance=0.8)
    errors = sweep(vcfast.UnitSquare(), vcfast.SVM(), [needed.n], 4000).errors
    assert (errors <= 0.003).mean() == pytest.approx(0.8, abs=0.05)


def test_assurance_leaves_out_the_luck_of_small_test_sets():
    world, sizes = vcfast.Gaussian(10, noise=0.1), [25, 50, 100, 140, 200, 280, 400]
    drawn = sweep(world, LeastSquares(), [4000], 1).replay(0, 4000)
    curve = sweep(Table(drawn.X, drawn.y, test_size=50), Logistic(), sizes, 1000)
    target = curve.errors[:, -2].mean() + 0.02
    assert (curve.errors[:, -1] <= target).mean() < 0.8
    assert curve.examples_needed(target).n < curve.examples_needed(target, assurance=0.8).n <= 400


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": 1.5}, "the target error"),
        ({"target": 0.1, "metric": "auc"}, "give it to the sweep"),
        ({"target": 0.1, "assurance": 80}, "assurance"),
        ({"target": 0.1, "assurance": 0.99}, "takes 100 trials"),
    ],
)
def test_a_bad_question_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        made_up(0.05 + 4 / SIZES).examples_needed(**arguments)


def test_an_answer_that_means_little_comes_with_a_warning():
    curve = sweep(Table(*pilot(400, bias=-5)), Logistic(), trials=10)
    with pytest.warns(UserWarning, match="guessing already meets"):
        curve.examples_needed(0.2)
    with pytest.warns(UserWarning, match="above 8,000"):
        curve.extrapolate([100, 10**6])
