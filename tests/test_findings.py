"""The other chapters' findings, on records made up to lie on either side of its thresholds."""

import re

import numpy as np
import pytest
from chapters import NO, UNSURE, YES, chapter_of, finding, numbers, picture, svm, with_exceptions
from records import (
    BAYES_MEAN,
    BLUMER_LOWER,
    NOISY,
    SIZES,
    SVM,
    assert_lines,
    drawn,
    edges,
    made_up,
    swing_for,
)

from vcfast import bounds
from vcfast.bounds import average_case
from vcfast.bounds.notation import heading
from vcfast.experiments import claims
from vcfast.extrapolation import examples_needed
from vcfast.extrapolation.extension import back_test
from vcfast.extrapolation.measured import Measured
from vcfast.report.page import all_of, verdict

# What the chapters share


def test_a_failure_outweighs_all_else():
    assert [verdict(holds, fails) for holds in (0, 1) for fails in (0, 1)] == [UNSURE, NO, YES, NO]
    parts = [YES, YES], [YES, UNSURE], [YES, NO], [UNSURE, NO], []
    assert [all_of(verdicts) for verdicts in parts] == [YES, UNSURE, NO, NO, UNSURE]


def test_the_ratio_to_no_error_is_infinite():
    assert claims.ratios(0.5, np.array([0.25, 0])).tolist() == [2, np.inf]


@pytest.mark.parametrize(("trials", "worst"), [(7, [6]), (79, [39]), (100, [39, 79])])
def test_the_worst_trial_is_taken_from_each_full_set_of_40(trials, worst):
    curve = made_up(np.arange(trials)[:, None] / 100, [10], trials=trials)
    assert claims.worst_trials(curve)[:, 0] * 100 == pytest.approx(worst)


# Halfspaces

RANDOM_TARGETS = SVM | {"normal_targets"}
BAYES = RANDOM_TARGETS - {"max_margin", "exact"} | {"vote", "posterior", "normal_prior"}
LOADS = np.array([1, 2, 5])


def halfspace(**curves):
    return chapter_of("halfspace", curves, skipped=[])


def bayes(errors, facts=BAYES, **options):
    return made_up(errors, facts=facts, learner="Vote", d=2, test_size=5000, **options)


def predicted(factors, learner="Gibbs", law=average_case.gibbs, d=9, margin=0):
    mean = law(LOADS)
    options = {"facts": RANDOM_TARGETS, "vc_dim": d + 1, "learner": learner, "d": d}
    return made_up(mean * factors, LOADS * (d + 1), swing=swing_for(margin * mean), **options)


def noisy(error, train_error, trials=72, facts=NOISY):
    sizes = np.array([100, 1000, 10_000])
    options = {"trials": trials, "facts": facts, "learner": "LeastSquares", "d": 2}
    return made_up(error, sizes, mistakes=train_error * sizes, **options)


@pytest.mark.parametrize(
    ("shares", "expected", "counts"),
    [
        ([0.5, 0.8, 0.94], YES, (3, 0, 0)),
        ([0.5, 0.8, 0.96], UNSURE, (2, 0, 1)),
        ([0.5, 0.8, 1.04], UNSURE, (2, 0, 1)),
        ([0.5, 0.8, 1.06], NO, (2, 1, 0)),
    ],
)
def test_the_halved_bound_on_the_bayes_learners_mean(shares, expected, counts):
    half = BAYES_MEAN / 2
    chapter = halfspace(a=bayes(half * shares, swing=swing_for(0.05 * half)))
    found = finding(chapter, "Bayes learner's mean error (d = 2)")
    assert found.verdict == expected
    assert "below it at {} sizes, above it at {} and undecided at {};".format(*counts) in (
        found.evidence
    )
    assert numbers(found.evidence)[3:] == pytest.approx([1.25, 1 / shares[2], 2], 0.01)
    assert found.evidence.endswith("from the learner's own prior, as the theory asks.")


def test_a_halved_bound_of_one_supports_nothing():
    chapter = halfspace(a=bayes(0.1, vc_dim=400))
    assert finding(chapter, "Bayes learner's mean").verdict == UNSURE


def test_a_fixed_target_is_outside_the_theory():
    chapter = halfspace(a=bayes(0.001, BAYES - {"normal_targets"}))
    assert finding(chapter, "Bayes learner's mean").evidence.endswith(
        "conditions do not hold: not the Bayes learner on its own prior."
    )


@pytest.mark.parametrize(
    ("counts", "expected", "sizes", "trials"),
    [
        ([1] * 6, YES, 5, 2.5),
        ([0] * 5, UNSURE, 0, 0),
        ([0, 2] * 3, UNSURE, 5, 1.25),
        ([2] * 6, NO, 10, 2.5),
    ],
)
def test_the_halved_bound_on_the_bayes_learners_worst_trial(counts, expected, sizes, trials):
    chapter = halfspace(a=bayes(**with_exceptions(counts)), other=svm(0.5, d=2))
    found = finding(chapter, "worst trial (d = 2)")
    assert found.verdict == expected
    assert f"above it at {sizes}% of the sizes, and {trials}% of all trials" in found.evidence
    worst, bound = drawn(found.picture).lines
    above = worst.get_ydata().reshape(20, -1) > bound.get_ydata()[:, None]
    assert above.sum(axis=0).tolist() == counts


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("off", "expected"), [(0.028, YES), (0.032, UNSURE), (0.068, UNSURE), (0.072, NO)]
)
def test_the_means_match_the_predictions(sign, off, expected):
    curve = predicted([1, 1 + sign * off, 1], margin=0.02)
    found = finding(halfspace(a=curve, b=predicted(1)), "At d = 9 the mean errors are within 5%")
    assert found.verdict == expected


def test_each_learner_has_its_own_prediction_in_the_most_dimensions():
    chapter = halfspace(
        low=predicted(1.5, d=4),
        gibbs=predicted([0.99, 1.02, 1], margin=0.01),
        bayes=predicted(1.03, "BayesOptimal", average_case.bayes),
        svm=predicted(0.96, "SVM", average_case.max_margin),
        other=predicted(1.5, "Perceptron"),
    )
    found = finding(chapter, "At d = 9")
    assert found.verdict == YES
    assert (
        "by -1.0% to +2.0% for Gibbs, +3.0% to +3.0% for the Bayes vote and -4.0% to -4.0% for "
        "the SVM."
    ) in found.evidence


def test_the_lower_bound_is_judged_in_each_dimension():
    chapter = halfspace(
        far=svm(BLUMER_LOWER / 2, trials=200, d=7),
        close=svm(BLUMER_LOWER, trials=200, d=2),
        unknown=svm(0.5, d=2, vc_dim=None),
    )
    found = [(f.claim[-9:], f.verdict, f.picture.name[-1]) for f in chapter.findings]
    assert found == [("at d = 2.", YES, "2"), ("at d = 7.", NO, "7")]
    assert not chapter.listings


@pytest.mark.parametrize(
    ("error", "expected", "evidence"),
    [
        # The least of them is bayes_mean, which is 3 / 10,001 at the last size.
        (0.00029, UNSURE, "0 of the 6 pairs .* sizes. The"),
        (0.00031, YES, "1 of the 6 pairs .* the first at n = 10,000."),
        (0.1, YES, "6 of the 6 pairs .* the first at n = 100."),
    ],
)
def test_noise_breaks_the_noise_free_bounds(error, expected, evidence):
    found = finding(halfspace(a=noisy(error, 0.1)), "stop holding")
    assert found.verdict == expected
    assert re.match(evidence, found.evidence)
    lines = {line.get_label(): line.get_ydata() for line in drawn(found.picture).lines}
    assert lines["Bayes bound"] == pytest.approx(3 / np.array([101, 1001, 10_001]) / error)


@pytest.mark.parametrize(
    ("curve", "expected", "count"),
    [
        (noisy(0.1, 0.1), YES, "None"),
        (noisy(0.1, 0.1, trials=71), UNSURE, "None"),  # 0.95 ** 71 is just above 2.5%
        (noisy(0.01, 0), NO, "1"),
        (noisy(0.1, 0), NO, "3"),
    ],
)
def test_the_bounds_that_allow_noise_hold(curve, expected, count):
    found = finding(halfspace(a=curve, b=noisy(0.1, 0.1)), "still hold")
    assert found.verdict == expected
    assert found.evidence.startswith(f"{count} of the 8 pairs")


def test_doubt_about_one_bound_that_allows_noise_is_enough():
    curve = noisy(0.1, 0.1)
    curve.columns["error"][:4, -1] = 0.9  # 4 of 72 is about 5%, and the smaller sizes are decided
    assert finding(halfspace(a=curve), "still hold").verdict == UNSURE


def test_doubt_about_a_noise_free_bound_leaves_the_others_decided():
    chapter = halfspace(a=noisy([3 / 101, 0, 0], 0.1))
    assert finding(chapter, "still hold").verdict == YES


def test_where_each_bound_stops_holding():
    chapter = halfspace(a=noisy(0.1, 0.1), b=noisy(0.01, 0, facts=NOISY | {"compresses"}))
    (listing,) = chapter.listings
    assert listing.header == ("bound", "allows noise", "Title of a", "Title of b")
    assert listing.rows == [
        ["Bayes bound", "no", "n = 100", "n = 1,000"],
        ["Gibbs bound", "no", "n = 100", "n = 1,000"],
        ["Haussler–Littlestone–Warmuth bound", "no", "n = 1,000", "holds"],
        ["Sample compression bound", "yes", "", "n = 1,000"],
        ["Hanneke–Kontorovich bound", "no", "", "n = 1,000"],
        ["Wait-and-judge bound", "no", "", "n = 1,000"],
        ["Blumer upper bound", "no", "n = 10,000", "holds"],
        ["Hypergeometric VC bound", "yes", "holds", "n = 10,000"],
        ["Shawe-Taylor bound", "no", "n = 1,000", "n = 10,000"],
        ["Vapnik additive bound", "yes", "holds", "holds"],
        ["Vapnik relative bound", "yes", "holds", "holds"],
        ["Realizable VC bound", "no", "n = 1,000", "n = 10,000"],
        ["Textbook VC bound", "yes", "holds", "holds"],
    ]


def test_the_halfspaces_figures():
    curves = {"a": predicted(1.1, margin=0.02), "b": noisy(0.1, 0.1), "c": bayes(0.01)}
    chapter = chapter_of("halfspace", curves, skipped=["One was skipped."])
    alpha = np.geomspace(1, 5, 24)
    expected = {
        "Title of a": (LOADS, 1.1 * average_case.gibbs(LOADS)),
        "Title of b": (curves["b"].sizes / 3, 0.1),
        "Title of c": (SIZES / 3, 0.01),
        "predicted for Gibbs": (alpha, average_case.gibbs(alpha)),
    }
    comparison = picture(chapter, "halfspace-comparison")
    assert_lines(drawn(comparison), expected)
    assert [line.get_linewidth() for line in drawn(comparison).lines[:3]] == [0, 1, 1]
    assert "Dotted" in comparison.caption
    assert "Dotted" not in picture(halfspace(b=curves["b"]), "halfspace-comparison").caption
    for name, shown in (
        ("a", ["Bayes", "Halved", "Blumer", "Hypergeometric"]),
        ("b", ["Bayes", "Hypergeometric"]),
    ):
        lines = drawn(picture(chapter, name)).lines[2:]
        assert [line.get_label().split()[0] for line in lines] == shown
    assert picture(chapter, "a").caption == "Exact errors over 40 trials."
    assert "on 5,000 fresh points in each of 40 trials" in picture(chapter, "c").caption
    assert chapter.introduction.endswith(" One was skipped.")


# A user's table

DOUBLING = np.array([20, 40, 80, 160, 320, 640])
LAW = 0.1 + 12.8 / DOUBLING  # from 74% down to 12%
NOTES = {
    "file": "pets.csv",
    "sha256": "abc123",
    "label": "kind",
    "positive": ["cat", "lynx"],
    "class_rows": [7000, 3000],
    "dropped": 12,
    "columns": ["mass", "coat"],
    "categorical": ["coat"],
    "group": None,
    "warnings": ["Some rows repeat."],
}


def curve_of_table(errors=LAW, vc_dim=5, mistakes=0, sampling="random"):
    """All trials agree, so a range is the luck of 10,000 rows and of 40 test sets."""
    known = {"facts": {"table", "in_class", "peaks"}, "vc_dim": vc_dim, "table_rows": 10_000}
    return made_up(errors, DOUBLING, mistakes=mistakes, sampling=sampling, test_size=2500, **known)


def table(target=None, errors=LAW, vc_dim=5, mistakes=0, sampling="random", **notes):
    curve = curve_of_table(errors, vc_dim, mistakes, sampling)
    return chapter_of("table", {"a": curve}, **NOTES | notes, target_error=target)


SO_FAR = "an error rate of 12.0% (95% range: 11.3% to 12.7%) with 640 training rows"
PEAK = "fewer than 4 sizes lie beyond the curve's peak, from 82 examples on"


@pytest.mark.parametrize(
    ("target", "vc_dim", "status", "said"),
    [
        (0.15, 5, "measured", "320 rows (96 events), measured. The range runs from 223 to 320"),
        (0.104, 5, "extrapolated", "extrapolated"),
        (0.03, 5, "cannot tell", "25,600 rows"),
        (0.11, 41, "cannot tell", PEAK),
        (None, 40, "measured", SO_FAR),
        (None, 41, "measured", PEAK),
    ],
)
def test_each_answer(target, vc_dim, status, said):
    chapter = table(target, vc_dim=vc_dim)
    answer = chapter.findings[0]
    assert chapter.answers and answer.verdict == status
    assert said in answer.evidence and SO_FAR in answer.evidence
    assert numbers(answer.claim) == pytest.approx([100 * target] if target else [], 0.01)


def test_an_extrapolated_answer():
    chapter, needed = table(0.11), examples_needed(curve_of_table(), 0.11)
    answer, row = chapter.findings[0], chapter.listings[0].rows[0]
    assert answer.verdict == row[3] == "extrapolated" and numbers(row[2]) == [needed.n]
    assert {needed.n, needed.low, needed.high} <= set(numbers(answer.evidence))


def test_a_target_that_guessing_meets_gets_no_number():
    chapter = table(0.35)
    assert "already meets the target" in chapter.findings[0].evidence
    assert "For an error" not in chapter.findings[0].evidence and len(chapter.listings) == 1


@pytest.mark.parametrize(
    ("class_rows", "sampling", "guess", "said"),
    [
        ([8730, 1270], "random", 12.7, ""),
        ([1260, 8740], "random", 12.6, "is not certain to beat guessing"),
        ([8860, 1140], "random", 11.4, "does not beat guessing"),
        ([8870, 1130], "balanced", 50, ""),
    ],
)
def test_the_learner_beats_guessing(class_rows, sampling, guess, said):
    answer = table(class_rows=class_rows, sampling=sampling).findings[0].evidence
    assert f"Guessing gives {guess:.1f}%" in answer
    assert said in answer and ("beat guessing" in answer) == bool(said)


@pytest.mark.parametrize(("last", "holds"), [(12, True), (17, False)])
def test_the_back_test(last, holds):
    test = back_test(Measured(curve_of_table([*LAW[:-1], last / 100]), "error"))
    assert (test.used, test.measured, test.holds) == (160, pytest.approx(last / 100), holds)


@pytest.mark.parametrize(("vc_dim", "is_possible"), [(20, True), (21, False)])
def test_the_back_test_takes_five_sizes(vc_dim, is_possible):
    assert (back_test(Measured(curve_of_table(vc_dim=vc_dim), "error")) is not None) == is_possible


def test_what_the_bounds_ask_for():
    listing, _ = table(0.15, mistakes=8).listings
    assert listing.note == "For VC dimension 5, and a training error that stays at 1.25%."
    assert listing.rows[0] == ["This measurement", "mean", "320", "measured"]
    assert [row[:3] for row in listing.rows[1:5]] == [
        ["Halved Bayes bound", "mean", "16"],  # 5 / (2 * 17) is below 15%
        ["Bayes bound", "mean", "33"],
        ["Gibbs bound", "mean", "66"],
        ["Gu–Takahashi estimate", "mean", "67"],  # 1.25% + sqrt(5 / 67) / 2
    ]
    rows = {name: rest for name, *rest in listing.rows}
    assert not any("lower" in name for name in rows)
    assert rows["Blumer upper bound"][:2] == [
        "95th percentile",
        "1,717",
    ]  # 40 log2(13 / 0.15) / 0.15
    n = bounds.hypergeometric.sample_size(0.15, vc_dim=5, delta=0.05, train_error=0.0125)
    caveat = "the draws are not independent; held-out rows only estimate the error"
    assert rows["Hypergeometric VC bound"] == ["95th percentile", f"{n:,}", caveat]


def test_a_target_below_the_training_error_is_never_reached():
    chapter = table(0.05, errors=0.12, mistakes=DOUBLING // 10)
    assert "unreachable within 25,600 rows" in chapter.findings[0].evidence
    rows = chapter.listings[0].rows
    assert rows[0] == ["This measurement", "mean", "unreachable", ""]
    never = ["age", "hypergeometric", "vapnik_additive", "vapnik_relative", "vapnik_chervonenkis"]
    never = list(map(heading, never))
    assert [row[0] for row in rows if row[2] == "never"] == never == [row[0] for row in rows[-5:]]


@pytest.mark.parametrize(("target", "vc_dim"), [(None, 5), (0.15, None)])
def test_the_data_are_listed(target, vc_dim):
    chapter = table(target, vc_dim=vc_dim)
    (listing,) = chapter.listings
    assert chapter.introduction.startswith("Predicting kind from 2 columns of 10,000 rows.")
    assert ("VC dimension is unknown" in chapter.introduction) == (vc_dim is None)
    assert dict(listing.rows) == {
        "file": "pets.csv",
        "SHA-256": "abc123",
        "label": "kind",
        "rows": "10,000",
        "classes (and rows)": "the others (7,000), cat, lynx (3,000)",
        "columns (2)": "mass, coat",
        "categories": "coat",
        "assumed": "dropped 12 rows for a missing value",
        "warning": "Some rows repeat.",
    }


def test_the_target_and_the_groups_are_listed():
    asked, data = table(0.15, group="owner").listings
    assert "for an error of 15%:" in asked.title
    assert dict(data.rows)["groups"] == "owner"


# Capacity

ESTIMATE = {"value": 40, "low": 35, "high": 48, "sizes": [20, 400], "deviations": [0.9, 0.3]}


@pytest.mark.parametrize(("weights", "said"), [(45, " The learner has 45 weights."), (None, "")])
def test_the_estimated_capacity(weights, said):
    chapter = chapter_of("capacity", {"a": made_up(0.1)}, estimate=ESTIMATE, weights=weights)
    (found,) = chapter.findings
    assert chapter.answers and found.verdict == "estimated"
    assert f"about 40 (95% interval: 35 to 48).{said} It is an estimate" in found.evidence


def test_the_figure_of_the_capacity():
    chapter = chapter_of("capacity", {"a": made_up(0.1)}, estimate=ESTIMATE, weights=0)
    fit, (curve,) = chapter.findings[0].picture, chapter.pictures
    ax, n, law = drawn(fit), np.geomspace(20, 400, 200), average_case.coin_flip_deviation
    expected = {
        "measured": ([20, 400], [0.9, 0.3]),
        "the law for VC dimension 40": (n, law(n / 40)),
    }
    assert_lines(ax, expected)
    np.testing.assert_allclose(edges(ax.collections[0]), [n, law(n / 35), law(n / 48)])
    assert curve.name == "a"
