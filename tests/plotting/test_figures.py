"""What a fit's, a tail's and the gaps' figures show, and curves that share their axes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from records import heading, shaded_share
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

import vcfast

BOX = vcfast.UnitBox([0.2, 0.3], [0.8, 0.7])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


def line(ax, label):
    (found,) = (found for found in ax.lines if found.get_label().startswith(label))
    return found


def assert_nothing_is_clipped(ax):
    ax.figure.canvas.draw()
    for drawn in (one for one in ax.lines if one.get_transform() is ax.transData):
        for values, (low, high) in zip(
            drawn.get_xydata().T, (ax.get_xlim(), ax.get_ylim()), strict=True
        ):
            assert not np.any((values < low) | (values > high)), drawn.get_label()
    box, page = ax.get_tightbbox(), ax.figure.bbox
    assert box.x0 >= -1 and box.y0 >= -1 and box.x1 <= page.x1 + 1 and box.y1 <= page.y1 + 1


# One fit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "learner", "n"),
    [
        (vcfast.UnitSquare(), vcfast.SVM(), 20),
        (vcfast.UnitSquare(), vcfast.SVM(), 1),
        (vcfast.UnitSquare(target="random"), vcfast.Logistic(), 9),
        (vcfast.UnitSquare(), vcfast.TightestBox(), 9),
        (vcfast.UnitSquare(test_size=10**6), vcfast.LeastSquares(basis=vcfast.Polynomial(3)), 14),
        (vcfast.UnitSquare(test_size=10**6), DecisionTreeClassifier(), 14),
        (BOX, vcfast.TightestBox(), 30),
        (BOX, vcfast.TightestBox(), 1),
        (BOX, vcfast.LeastSquares(), 9),
    ],
)
def test_the_shaded_area_is_the_error(problem, learner, n):
    curve = vcfast.sweep(problem, learner, [n], 2, n_jobs=1)
    fit = curve.replay(1, n)
    ax = fit.plot()
    assert shaded_share(ax) == pytest.approx(curve.errors[1, 0], abs=4e-3)
    for code in np.unique(fit.y):
        assert_allclose(line(ax, f"class {code}").get_xydata(), fit.X[fit.y == code])
    assert_nothing_is_clipped(ax)


def test_a_votes_voters_each_separate_the_sample():
    curve = vcfast.sweep(vcfast.Gaussian(2), vcfast.BayesOptimal(draws=7), [12], 2)
    fit = curve.replay(1, 12)
    ax = fit.plot()
    assert legend(ax) == ["error", "7 voters", "target", "the fit", "class 1", "class 0"]
    for voter in ax.collections[1:8]:
        start, end = voter.get_paths()[0].vertices[[0, -1]]
        side = (fit.X - start) @ (end - start)[::-1].dot([[1, 0], [0, -1]]) > 0
        assert len(set(side == fit.y)) == 1


@pytest.mark.parametrize(
    ("learner", "scaled"), [(vcfast.Logistic(), ", z-scored"), (DecisionTreeClassifier(), "")]
)
def test_a_table_shows_its_names_and_the_test_rows_that_are_wrong(vowels, learner, scaled):
    X = pd.DataFrame(vowels[0][:, 1:3], columns=["$f_1", "f2"])
    y = np.array(["low", "mid", "high"])[np.digitize(vowels[0][:, 3], [2500, 3000])]
    curve = vcfast.sweep(vcfast.Table(X, y, test_size=200), learner, [60], 1, n_jobs=1)
    ax = curve.replay(0, 60).plot()
    wrong = round(200 * curve.errors.item())
    classes = ["class mid", "class low", "class high"]
    assert legend(ax) == ["the fit", f"wrong: {wrong} of 200", *classes]
    assert len(line(ax, "wrong").get_xdata()) == wrong and ax.get_xlabel() == f"$f_1{scaled}"
    assert_nothing_is_clipped(ax)


def test_a_learner_that_knows_only_its_rows_has_no_boundary(rng):
    points = rng.random((12, 2))
    concepts = points[:, 0] >= np.r_[points[:, 0], 2][:, None]
    problem = vcfast.Finite(points, concepts[3])
    curve = vcfast.sweep(problem, vcfast.OneInclusion(concepts), [3], 1)
    assert legend(curve.replay(0, 3).plot())[0] == f"wrong: {round(12 * curve.errors.item())} of 12"


def test_a_fit_of_other_than_two_inputs_is_refused_before_a_figure_opens():
    with pytest.raises(ValueError, match="two inputs, and this problem has 3"):
        vcfast.sweep(vcfast.UnitCube(3), vcfast.SVM(), [9], 1).replay(0, 9).plot()
    assert not plt.get_fignums()


# The tail and the gaps


def test_the_tail_is_the_share_of_trials_and_a_bound_is_its_value_at_each_delta():
    curve = vcfast.sweep(BOX, vcfast.TightestBox(), [20, 90], 500)
    ax = curve.plot_tail(90, bounds=["scenario"])
    x, share = line(ax, "measured: 500 trials at n = 90").get_data()
    assert_allclose(share, (curve.errors[:, 1] >= x[:, None]).mean(axis=1))
    value, delta = line(ax, "Scenario bound").get_data()
    assert_allclose(stats.binom.cdf(3, 90, value), delta, rtol=1e-6)
    assert delta.min() == pytest.approx(1 / 500)
    assert_nothing_is_clipped(ax)


@pytest.mark.slow
def test_by_default_a_tail_has_each_bound_on_a_quantile_that_applies(svm_curve):
    rows = svm_curve.gaps().query("n == 150 and statistic == 'quantile' and caveat == ''")
    ax = svm_curve.plot_tail(150)
    assert sorted(legend(ax)[1:]) == sorted(map(heading, rows["bound"]))
    assert_nothing_is_clipped(ax)


def test_a_tail_without_errors_or_bounds_is_still_drawn():
    problem = vcfast.Finite([[0], [1]], [0, 1])
    curve = vcfast.sweep(problem, DecisionTreeClassifier(), [60], 3, n_jobs=1)
    ax = curve.plot_tail(60)
    assert legend(ax) == ["measured: 3 trials at n = 60"]
    assert_nothing_is_clipped(ax)
    with pytest.raises(ValueError, match="no gaps to draw: its VC dimension is unknown"):
        curve.plot_gaps()


@pytest.mark.parametrize(
    ("n", "bounds", "message"),
    [(151, None, "n must be one of the curve's sizes"), (150, "bayes_mean", "bounds the mean")],
)
def test_a_tail_refuses(svm_curve, n, bounds, message):
    with pytest.raises(ValueError, match=message):
        svm_curve.plot_tail(n, bounds=bounds)


@pytest.mark.parametrize("own_axes", [False, True])
def test_the_gaps_figure_draws_each_ratio_in_its_own_colour(svm_curve, own_axes):
    ax = svm_curve.plot_gaps(plt.subplots()[1] if own_axes else None, delta=0.1)
    colours = set()
    for name, rows in (groups := svm_curve.gaps(delta=0.1).groupby("bound")):
        assert_allclose(line(ax, heading(name)).get_xydata(), rows[["n", "ratio"]])
        colours.add(to_hex(line(ax, heading(name)).get_color()))
    assert len(colours) == len(groups) == len(legend(ax))
    assert_nothing_is_clipped(ax)


def test_a_legend_says_how_far_a_bound_applies_and_keeps_a_users_own_name():
    rule = vcfast.LearningRule(
        lambda X, y, rng: vcfast.train_svm(X, y).weights, vc_dim=3, facts=["consistent"]
    )
    curve = vcfast.sweep(vcfast.UnitSquare(), rule, [200], 3, n_jobs=1)
    mine = vcfast.Bound("scenario", lambda n: 0.1 / n, statistic="mean", side="lower")
    assert legend(
        curve.plot_gaps(bounds=["bayes_mean", "blumer_upper", "vapnik_additive", mine])
    ) == [
        "Blumer upper bound (on declared facts)",
        "Vapnik additive bound",
        "Bayes bound (not proved here)",
        "scenario (a lower bound)",
    ]


@pytest.mark.parametrize("bounds", [None, [], ["blumer_upper", "scenario"]])
def test_a_legend_hides_no_point_of_a_line(svm_curve, bounds):
    ax = svm_curve.plot(bounds=bounds)
    ax.figure.canvas.draw()
    box = ax.get_legend().get_window_extent()
    points = np.vstack([drawn.get_xydata() for drawn in ax.lines])
    assert box.count_contains(ax.transData.transform(points)) == 0 and box.x1 <= ax.figure.bbox.x1


# Shared axes


def gaussian(d, learner=None, sizes=(20, 200), **options):
    return vcfast.sweep(vcfast.Gaussian(d), learner or vcfast.SVM(), sizes, 20, **options)


def test_curves_on_one_axes_get_their_own_colours_and_labels_and_none_is_clipped():
    ax = None
    for d in range(1, 10):
        ax = gaussian(d, sizes=[10 * d, 2000 // d]).plot(ax, bounds=[])
    assert legend(ax)[:3] == ["SVM, d=1", "SVM, d=1, 95th percentile", "SVM, d=2"]
    assert len(set(legend(ax))) == 18
    colours = [to_hex(drawn.get_color()) for drawn in ax.lines]
    assert colours[::2] == colours[1::2] and len(set(colours)) == 9
    assert_nothing_is_clipped(ax)


def test_a_bound_that_the_curves_share_is_drawn_once_and_any_other_with_its_curve():
    ax = gaussian(2).plot(bounds=["blumer_upper", "bayes_mean"])
    gaussian(2, vcfast.Gibbs()).plot(ax, bounds=["blumer_upper", "gibbs_mean"])
    assert legend(ax) == [
        "SVM",
        "SVM, 95th percentile",
        "Blumer upper bound (on the percentile)",
        "SVM: Bayes bound (on the mean)",
        "Gibbs",
        "Gibbs, 95th percentile",
        "Gibbs: Gibbs bound (on the mean)",
    ]
    assert line(ax, "Gibbs:").get_color() == line(ax, "Gibbs,").get_color() != "black"
    assert len({(drawn.get_color(), drawn.get_linestyle()) for drawn in ax.lines}) == 7


def test_given_labels_and_colours_stay_and_no_other_line_takes_them():
    curve, ax = gaussian(2), plt.subplots()[1]
    ax.plot([20, 200], [0.9, 1e-3], color="#d55e00", label="my own")
    curve.plot(ax, bounds=[])
    curve.plot(ax, bounds=[], label="mine", color="#0072B2")
    curve.plot(ax, bounds=[])
    assert legend(ax)[1::2] == ["SVM (1)", "mine", "SVM (2)"]
    assert len({to_hex(drawn.get_color()) for drawn in ax.lines}) == 4
    assert ax.lines[3].get_color() == "#0072B2"
    assert_nothing_is_clipped(ax)
    ax.clear()
    assert legend(curve.plot(ax, bounds=[])) == ["mean, with its 95% interval", "95th percentile"]


def test_subplots_that_share_an_axis_hold_both_curves():
    left, right = plt.subplots(1, 2, sharex=True, sharey=True, layout="constrained")[1]
    gaussian(30, sizes=[10, 40]).plot(left, bounds=[])
    gaussian(1, sizes=[500, 900]).plot(right, bounds=[])
    assert_nothing_is_clipped(left)
    assert_nothing_is_clipped(right)


def test_one_size_shows_its_interval_and_its_bounds():
    curve = gaussian(2, sizes=[50])
    ax = curve.plot()
    (bar,) = ax.collections[0].get_segments()
    assert_allclose(bar[:, 1], curve.summary()[["mean_low", "mean_high"]].iloc[0])
    assert all(drawn.get_marker() not in ("None", None) for drawn in ax.lines)
    assert ax.get_xticks().tolist() == [50]
    assert_nothing_is_clipped(ax)


def test_a_comparison_shows_the_slopes_median_as_its_report_does(vowels):
    table = vcfast.Table(vowels[0][:, :2], vowels[1])
    found = vcfast.compare(
        table, {"a": vcfast.Logistic()}, [20, 90], 9, metrics="calibration_slope"
    )
    medians = np.median(found.curves["a"].values("calibration_slope"), axis=0)
    assert_allclose(found.plot(metric="calibration_slope").lines[0].get_ydata(), medians)


@pytest.mark.slow
def test_two_curves_tails_or_gaps_on_one_axes_get_their_own_colours_and_names():
    first, second = gaussian(2), gaussian(5)
    gaps = second.plot_gaps(first.plot_gaps(bounds="bayes_mean"), bounds="bayes_mean")
    assert legend(gaps) == ["SVM, d=2: Bayes bound", "SVM, d=5: Bayes bound"]
    assert line(gaps, "SVM, d=2").get_color() != line(gaps, "SVM, d=5").get_color()
    tails = first.plot_tail(200, first.plot_tail(20, bounds="scenario"), bounds="scenario")
    assert legend(tails)[1::2] == ["SVM, n=20: Scenario bound", "SVM, n=200: Scenario bound"]
    assert len({(drawn.get_color(), drawn.get_linestyle()) for drawn in tails.lines}) == 4
    assert_nothing_is_clipped(tails)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tail", "gaps", "fit"])
@pytest.mark.parametrize("sizes", [(10, 300), (300, 10)])
def test_any_figures_on_subplots_that_share_their_axes_are_whole(vowels, kind, sizes):
    table = vcfast.Table(vowels[0][:, 1:3], vowels[1], test_size=5)
    axes = plt.subplots(1, 2, sharex=True, sharey=True, figsize=(12, 4), layout="compressed")[1]
    for n, ax in zip(sizes, axes, strict=True):
        if kind == "fit":
            vcfast.sweep(table, vcfast.Logistic(), [n], 1).replay(0, n).plot(ax)
        elif kind == "tail":
            gaussian(2, sizes=[n]).plot_tail(n, ax, "scenario")
        else:
            gaussian(2, sizes=[n, 2 * n]).plot_gaps(ax, bounds="blumer_upper")
    for ax in axes:
        assert_nothing_is_clipped(ax)


def test_noise_is_no_part_of_the_shaded_region():
    curve = vcfast.sweep(vcfast.UnitSquare(noise=0.2), vcfast.Logistic(), [30], 1)
    ax = curve.replay(0, 30).plot()
    assert legend(ax)[0] == "error, but for the noise"
    assert 0.2 + 0.6 * shaded_share(ax) == pytest.approx(curve.errors.item(), abs=3e-3)


def test_a_ratio_to_a_mean_that_may_be_zero_is_left_out():
    bound = vcfast.Bound("gap", lambda n: 6 / n, statistic="mean", of="generalization_gap")
    work = vcfast.TwoGaussians(5, 2), vcfast.Logistic(), [10, 50, 2000]
    for trials, expected in ((100, [True, False]), (5000, [True, True])):
        ax = vcfast.sweep(*work, trials).plot_gaps(bounds=[bound, "age"])
        for name in ("gap", "Gu"):
            assert np.isfinite(line(ax, name).get_ydata()[[0, -1]]).tolist() == expected


def test_a_tail_refuses_a_bound_on_another_column(svm_curve):
    bound = vcfast.Bound("gap", lambda n: 6 / n, statistic="quantile", of="generalization_gap")
    with pytest.raises(ValueError, match="only for the error"):
        svm_curve.plot_tail(150, bounds=[bound])
