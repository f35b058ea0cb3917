"""The claims on the unit square, on records made up to lie on either side of each threshold."""

import json
from pathlib import Path

import numpy as np
import pytest
from chapters import (
    NO,
    SAMPLE,
    UNEVEN,
    UNSURE,
    YES,
    chapter_of,
    finding,
    numbers,
    picture,
    svm,
)
from records import (
    AGE,
    BAYES_MEAN,
    BLUMER_LOWER,
    SIZES,
    assert_lines,
    drawn,
    edges,
    made_up,
    run_of,
    shaded_share,
    swing_for,
)

import vcfast
from vcfast import bounds
from vcfast.experiments import Square
from vcfast.experiments.square.claims import slope


def square(**curves):
    return chapter_of("square", curves, sample=SAMPLE)


def perceptron(*args, **options):
    return made_up(*args, learner="Perceptron", init="zero", **options)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.76, 1.24, YES),
        (0.74, 1, UNSURE),
        (1, 1.26, UNSURE),
        (0.5, 0.76, UNSURE),
        (1.24, 2, UNSURE),
        (0.5, 0.74, NO),
        (1.26, 2, NO),
    ],
)
def test_close_to_the_lower_bound(low, high, expected):
    # With just 5% of the trials at one level, the percentile's interval reaches both levels.
    ratios = np.repeat([low, high], [10, 190])[:, None] * UNEVEN
    chapter = square(a=svm(BLUMER_LOWER / ratios, trials=200))
    assert finding(chapter, "lower bound").verdict == expected


def test_the_lower_bound_must_be_close_for_each_learner():
    tail = BLUMER_LOWER / (1.1 * UNEVEN)
    chapter = square(
        a=perceptron(BLUMER_LOWER / 0.4, trials=200), b=svm(0.8 * tail, swing=tail / 5, trials=200)
    )
    found = finding(chapter, "The Blumer lower bound lies close to the 95th percentile")
    assert found.verdict == NO
    expected = {
        "The perceptron": (SIZES, BLUMER_LOWER / 0.4),
        "The SVM": (SIZES, tail),
        "Blumer lower bound": (SIZES, BLUMER_LOWER),
    }
    assert_lines(ax := drawn(found.picture), expected)
    np.testing.assert_allclose(
        edges(ax.collections[-1]), [SIZES, BLUMER_LOWER / 1.25, BLUMER_LOWER / 0.75]
    )
    assert (
        "is 0.4× (from 0.4× to 0.4×) for the perceptron and 1.1× (from 0.55× to 3.3×) for the SVM."
    ) in found.evidence


@pytest.mark.parametrize(
    ("ratio", "trials", "expected"), [(2.1, 200, YES), (1.9, 200, NO), (37, 40, UNSURE)]
)
def test_the_upper_bound_is_judged_by_its_pessimism_and_not_its_nearness_to_one(
    ratio, trials, expected
):
    sizes = [150, 400, 1000]
    upper = bounds.blumer_upper(sizes, vc_dim=3)
    found = finding(square(a=svm(upper / ratio, sizes, trials=trials)), "pessimistic")
    assert found.verdict == expected
    assert found.evidence.endswith("they run from 0.68 at n = 150 to 0.15 at n = 1,000.")
    lines = {"The SVM": (sizes, upper / ratio), "Blumer upper bound": (sizes, upper)}
    assert_lines(drawn(found.picture), lines)


@pytest.mark.parametrize(
    ("ratio", "margin", "expected"),
    [(2.1, 0.04, YES), (2.1, 0.06, UNSURE), (1.9, 0.06, UNSURE), (1.9, 0.04, NO)],
)
def test_age_is_loose(ratio, margin, expected):
    mean = AGE / (ratio * UNEVEN)
    chapter = square(a=svm(mean, swing=swing_for(margin * mean)), b=perceptron(AGE / 5))
    found = finding(chapter, "is loose")
    assert found.verdict == expected
    assert numbers(found.evidence) == pytest.approx([*ratio * UNEVEN[[1, 0, 2]], 5, 5, 5], 0.01)
    lines = {
        "The SVM": (SIZES, mean),
        "The perceptron": None,
        "Gu–Takahashi estimate": (SIZES, AGE),
    }
    assert_lines(drawn(found.picture), lines)


def swinging(trials):
    """If only k of 40 trials swing, the paired t is sqrt(39k / (40 - k)), and 2.02 decides."""
    return (np.arange(40)[:, None] < trials) / 16


@pytest.mark.parametrize(
    ("of_svm", "of_perceptron", "expected"),
    [
        (0, swinging(4), YES),  # t = 2.08
        (0, swinging(2), UNSURE),  # t = 1.43
        (swinging(2), 0, UNSURE),
        (swinging(4), 0, NO),
        (0.125, 0.125, UNSURE),
        # The paired test and the majority of the sizes must agree.
        ([0.09, 0.09, 0.09, 0.11], 0.1, YES),
        ([0.09, 0.09, 0.09, 0.2], [0.1, 0.1, 0.1, 0.01], UNSURE),
        ([0.01, 0.01, 0.11, 0.11], 0.1, UNSURE),
        ([0.09, 0.09, 0.2, 0.2], 0.1, NO),
        # Each size counts alike, however large its errors.
        ([0.001, 0.001, 0.001, 0.2], [0.002, 0.002, 0.002, 0.1], YES),
    ],
)
def test_the_svm_is_smoother(of_svm, of_perceptron, expected):
    sizes = [10, 20, 30, 40]
    chapter = square(
        a=perceptron(0.25, sizes, swing=of_perceptron), b=svm(0.5, sizes, swing=of_svm)
    )
    assert finding(chapter, "smoothly").verdict == expected


def test_smoothness_is_told_in_standard_deviations():
    chapter = square(a=perceptron(0.3, swing=0.1), b=svm(0.2, swing=[0.025, 0.05, 0.12]))
    found = finding(chapter, "smoothly")
    assert "less than the perceptron's at 2 of 3 sizes" in found.evidence
    assert "is 0.25 at n = 49 and 1.2 at n = 199." in found.evidence
    sd = np.sqrt(40 / 39) * np.array([[0.1, 0.1, 0.1], [0.025, 0.05, 0.12]])
    assert_lines(
        drawn(found.picture), {"The perceptron": (SIZES, sd[0]), "The SVM": (SIZES, sd[1])}
    )


@pytest.mark.parametrize(
    ("trials", "both", "expected"), [(10, True, YES), (9, True, UNSURE), (40, False, UNSURE)]
)
def test_smoothness_takes_both_learners_and_ten_trials(trials, both, expected):
    other = {"b": perceptron(0.3, swing=0.1, trials=trials)} if both else {}
    chapter = square(a=svm(0.2, swing=0.01, trials=trials), **other)
    assert finding(chapter, "smoothly").verdict == expected


def test_the_squares_curve_marks_the_first_25_trials():
    errors = np.arange(41)[:, None] * BAYES_MEAN / 10
    expected = {
        "mean, with its 95% interval": (SIZES, 2 * BAYES_MEAN),
        "95th percentile": (SIZES, 3.8 * BAYES_MEAN),
        "Gu–Takahashi estimate (on the mean; not proved here)": (SIZES, AGE),
        "Blumer lower bound (on the percentile; hardest case)": (SIZES, BLUMER_LOWER),
        "mean of the first 25 trials": (SIZES, 1.2 * BAYES_MEAN),
        "percentile of the first 25 trials": (SIZES, 2.28 * BAYES_MEAN),
    }
    assert_lines(drawn(picture(square(a=svm(errors, trials=41)), "a")), expected)
    assert len(drawn(picture(square(a=svm(0.1, trials=25)), "a")).lines) == 4


def test_the_figure_of_sample_sizes():
    ax = drawn(picture(square(a=svm(0.1)), "square-sample-sizes"))
    assert_lines(
        ax, dict.fromkeys(["Blumer upper bound (sufficient)", "Blumer lower bound (necessary)"])
    )
    (h, upper), (_, lower) = (line.get_data() for line in ax.lines)
    assert upper == pytest.approx(np.ceil(8 * h / 0.05 * np.log2(13 / 0.05)))
    assert lower == pytest.approx(np.maximum(19 * np.log(100), h * 0.881), abs=1)


@pytest.mark.parametrize(("sign", "area"), [(1, 0.125), (-1, 0.875)])
def test_the_figure_of_a_sample_shades_its_error(sign, area):
    sample = SAMPLE | {"weights": sign * np.array(SAMPLE["weights"]), "error": area}
    figure = picture(chapter_of("square", {"a": svm(0.1)}, sample=sample), "square-sample")
    ax = drawn(figure)
    expected = {
        "target": None,
        "the fit": None,
        "class 1": ([0.1], [0.9]),
        "class 0": ([0.8, 0.6], [0.3, 0.2]),
    }
    assert_lines(ax, expected)
    assert shaded_share(ax) == pytest.approx(area, abs=3e-3)
    assert figure.caption.endswith(f"its error, {area}.")


@pytest.mark.parametrize(("power", "expected"), [(0.74, NO), (0.76, YES), (1.24, YES), (1.26, NO)])
def test_the_errors_fall_as_one_over_n(power, expected):
    found = finding(square(a=svm(1 / SIZES**power), b=perceptron(2 / SIZES)), "errors fall")
    assert found.verdict == expected
    assert f"slope of −{power} for the SVM and −1.00 for the perceptron" in found.evidence
    ax = drawn(found.picture)
    assert_lines(
        ax,
        {"The SVM": (SIZES, 1 / SIZES**power), "The perceptron": None, "a multiple of 1/n": None},
    )
    assert np.ptp(ax.lines[2].get_ydata() * SIZES) < 1e-12
    assert ax.get_xscale() == ax.get_yscale() == "log"


@pytest.mark.parametrize(
    "curve", [svm(1 / SIZES, swing=[0, 0, 0.005], trials=6), svm(0.1, [10]), svm([0.1, 0.05, 0])]
)
def test_a_slope_that_is_noisy_or_undefined_decides_nothing(curve):
    assert finding(square(a=curve), "errors fall").verdict == UNSURE


def test_the_slopes_interval_covers_a_known_slope():
    # The box's mean error is 2 / (n + 1), all but exactly.
    sizes, interval = np.array([30, 60, 120, 240]), vcfast.UnitBox(0.1, 0.9)
    known = np.polyfit(np.log(sizes), np.log(2 / (sizes + 1)), 1)[0]
    curves = (
        vcfast.sweep(interval, vcfast.TightestBox(), sizes, 200, seed=s, n_jobs=1)
        for s in range(200)
    )
    covered = [low < known < high for low, _, high in (slope(curve.record) for curve in curves)]
    assert 0.9 < np.mean(covered) < 0.99


def test_the_estimate_falls_as_the_root_of_n():
    found = finding(square(a=svm(0.1)), "estimate falls")
    assert found.verdict == NO and "is −0.50" in found.evidence and "4 times" in found.evidence
    lines = {
        "Gu–Takahashi estimate": (SIZES, AGE),
        "a multiple of 1/n": (SIZES, AGE[0] * 49 / SIZES),
    }
    assert_lines(drawn(found.picture), lines)
    assert finding(square(a=svm(0.1, [10])), "estimate falls").verdict == UNSURE


@pytest.mark.parametrize(
    ("dimensions", "expected"),
    [([1, 2, 2.9], YES), ([1, 2, 3.1], UNSURE), ([2.9, 4, 5], UNSURE), ([3.1, 4, 5], NO)],
)
def test_the_margin_lowers_the_vc_dimension(dimensions, expected):
    margins = np.column_stack([SIZES, np.sqrt(0.5 / np.outer(UNEVEN, dimensions[::-1]))])
    chapter = chapter_of("square", {"a": svm(0.1)}, sample=SAMPLE, margins=margins.tolist())
    found = finding(chapter, "margin")
    assert found.verdict == expected
    assert numbers(found.evidence)[1:] == [dimensions[1] / 2, 49, dimensions[1] * 3, 199]
    lines = {"R²/γ²": (SIZES, dimensions[1] * UNEVEN), "that of all lines: 3": (SIZES, 3)}
    assert_lines(drawn(found.picture), lines)


@pytest.mark.parametrize(
    ("curve", "said"), [(svm(0.1), "--resume"), (perceptron(0.1), "takes the SVM")]
)
def test_a_run_without_margins_says_how_to_get_them(curve, said):
    found = finding(square(a=curve), "margin")
    assert found.verdict == UNSURE and said in found.evidence


@pytest.mark.slow
def test_the_stored_margins_are_those_of_the_curves_own_fits(cli):
    cli("square --learner svm --trials 21 --sizes 1,30,90 --seed 4 --out run")
    curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [30, 90], 21, seed=4)
    weights = np.array([[curve.replay(t, n).weights for n in (30, 90)] for t in range(21)])
    medians = np.median(1 / np.linalg.norm(weights[..., 1:], axis=2), axis=0)
    n, _, stored, _ = np.transpose(json.loads(Path("run/run.json").read_text())["notes"]["margins"])
    assert n.tolist() == [30, 90] and stored == pytest.approx(medians)  # one example has no margin


def test_the_chapter_says_where_the_run_departs_from_the_paper():
    run = run_of({"a": perceptron(0.1)}, delta=0.01)
    (chapter,) = Square.chapters(run, {"sample": SAMPLE})
    assert chapter.introduction.endswith(
        "favours it. The paper speaks of δ = 0.05; we try its claims at 0.01."
    )
