"""The claims on the vowels, on repeats made up to lie on either side of each threshold."""

import json
from pathlib import Path

import numpy as np
import pytest
from chapters import (
    NO,
    UNEVEN,
    UNSURE,
    YES,
    chapter_of,
    finding,
    picture,
    with_exceptions,
)
from records import (
    BAYES_MEAN,
    SIZES,
    assert_lines,
    dots,
    drawn,
    made_up,
    swing_for,
)
from scipy import stats

import vcfast
from vcfast.experiments import claims


def vowels(**curves):
    """Each keyword names a curve, as poly2_balanced does. Its later sets of 40 are its repeats."""
    records, repeats = {}, {}
    for name, given in curves.items():
        options = given if isinstance(given, dict) else {"errors": given, "trials": 240}
        key = "vowels-" + name.replace("_", "-")
        curve = records[key] = made_up(
            facts={"table"},
            sampling=name.split("_")[1],
            test_size=350,
            **{"learner": "LeastSquares", **options},
        )
        sets = (curve.errors[i : i + 40] for i in range(40, curve.trials - 39, 40))
        repeats[key] = [[errors.mean(axis=0), errors.max(axis=0)] for errors in sets]
    return chapter_of("vowels", records, repeats=repeats)


def with_ratios(mean, worst):
    """A repeat for each pair of the Bayes bound's ratios, to the mean and to the worst trial."""
    mean, worst = (1 / np.array(ratios, float) for ratios in np.broadcast_arrays(mean, worst))
    shares = np.column_stack([worst, *[(40 * mean - worst) / 39] * 39]).ravel()
    return {"errors": np.outer(shares, BAYES_MEAN / UNEVEN), "trials": len(shares)}


@pytest.mark.parametrize("count", range(1, 40))
def test_the_medians_interval_is_the_narrowest_that_covers_95_percent(count):
    low, median, high = claims.Interval.of_median(np.arange(count, 0, -1.0))
    rank = max(low, 0)
    assert median == (count + 1) / 2 and high == count + 1 - low
    assert stats.binom.cdf(rank - 1, count, 0.5) <= 0.025 < stats.binom.cdf(rank, count, 0.5)
    assert np.isfinite(low) == (count >= claims.FEWEST_REPEATS)


@pytest.mark.parametrize(
    ("mean", "worst", "expected"),
    [
        (9, [2.1] * 6, YES),
        (9, [1.9] * 6, NO),
        (9, [2.1] * 5, UNSURE),
        (9, [1.9] * 5, UNSURE),
        (9, [1.9] + [8] * 5, UNSURE),
        (9, [1.9] + [8] * 8, YES),  # of nine, one may stray
        (9, [1.9] * 2 + [8] * 7, UNSURE),
        (1.9, [1.8] * 6, NO),
    ],
)
def test_the_bayes_bound_overestimates(mean, worst, expected):
    found = finding(vowels(poly2_balanced=with_ratios(mean, worst)), "overestimates")
    assert found.verdict == expected
    assert ("--repeats of" in found.evidence) == (len(worst) < 6)


def test_the_ratios_are_over_all_curves_and_sizes_and_are_drawn_for_each_network():
    first, second = BAYES_MEAN / [3, 6, 9], BAYES_MEAN / [15, 18, 30]
    chapter = vowels(
        poly2_balanced={"errors": first, "swing": first / 2},
        imq70_balanced={"errors": second, "swing": second / 2},
    )
    found = finding(chapter, "overestimates")
    assert "is 12× to the mean error and 8× to the worst of 40" in found.evidence
    assert "to the mean is 6×, against 12×" in finding(chapter, "is nearer").evidence
    assert dots(drawn(found.picture)) == {
        "polynomial\n15 weights": [6, 4],
        "radial\n70 weights": [18, 12],
    }


@pytest.mark.parametrize(
    ("options", "expected", "share"),
    [
        (with_exceptions([1] * 6), YES, "5%"),
        (with_exceptions([1] * 6, sizes=19), NO, "5.26%"),
        (with_exceptions([0] * 5), UNSURE, "0%"),
        (with_exceptions([0] * 5 + [2]), UNSURE, "0%"),
        (with_exceptions([0] * 21 + [18] * 3), YES, "0%"),  # a few unlucky test sets
        (with_exceptions([0] + [2] * 23), NO, "10%"),
    ],
)
def test_the_halved_bound_has_very_few_exceptions(options, expected, share):
    found = finding(vowels(poly2_balanced=options), "is nearer")
    assert found.verdict == expected
    assert f"is above it at {share} of the sizes" in found.evidence


@pytest.mark.parametrize(("network", "expected"), [("imq15", YES), ("imq70", NO)])
def test_each_network_is_judged_but_the_one_that_the_authors_except(network, expected):
    curves = {f"{name}_balanced": with_exceptions([0] * 6) for name in ("poly2", "poly4", "poly5")}
    curves[f"{network}_balanced"] = with_exceptions([2, 2, 2, 2, 2, 19])
    found = finding(vowels(**curves), "is nearer")
    assert found.verdict == expected
    assert ("There the share is 10% to 95%" in found.evidence) == (network == "imq15")
    assert dots(drawn(found.picture))[f"radial\n{network[3:]} weights"] == [0.1] * 5 + [0.95]


@pytest.mark.parametrize("count", [0, 9])
def test_the_excepted_network_alone_decides_nothing(count):
    chapter = vowels(imq15_balanced=with_exceptions([count] * 6))
    assert finding(chapter, "is nearer").verdict == UNSURE


@pytest.mark.parametrize(("ratio", "expected"), [(1.42, YES), (1.41, NO)])
def test_the_halved_bound_is_nearer_up_to_the_geometric_mean_of_the_two(ratio, expected):
    # Only the excepted network can raise the mean so far, and leave the exceptions few.
    # The median of all is then halfway between the two networks' ratios.
    chapter = vowels(poly2_balanced=BAYES_MEAN / 2.1, imq15_balanced=BAYES_MEAN / (2 * ratio - 2.1))
    assert finding(chapter, "is nearer").verdict == expected


@pytest.mark.parametrize(
    ("balanced", "replacement", "trials", "expected", "said"),
    [
        (0.3, 0.4, 240, YES, "exceptions is supported under both"),
        (0.6, 0.8, 240, YES, "factor is contradicted under both"),
        (0.3, 0.6, 240, NO, "factor is supported with balanced samples and contradicted with re"),
        (0.3, [0.3, 0.3, 0.6], 240, NO, "factor is supported under both"),
        (0.3, 0.6, 200, UNSURE, "is undecided"),
    ],
)
def test_the_samplings_agree(balanced, replacement, trials, expected, said):
    chapter = vowels(
        poly2_balanced={"errors": BAYES_MEAN * balanced, "trials": trials},
        poly2_replacement={"errors": BAYES_MEAN * replacement, "trials": trials},
    )
    found = finding(chapter, "sampling")
    assert found.verdict == expected and said in found.evidence
    ratios = np.repeat([1 / balanced, 1 / np.median(replacement)], trials // 40)
    assert dots(drawn(found.picture))["polynomial\n15 weights"] == pytest.approx(ratios)


def test_one_sampling_with_fixed_centres_compares_nothing():
    chapter = vowels(imq15_balanced=0.01)
    assert finding(chapter, "sampling").verdict == UNSURE
    assert len(chapter.findings) == 4 and not chapter.listings


def test_a_planes_vc_dimension_takes_the_place_of_the_networks():
    mean = 5 / (SIZES + 1) / [0.5, 1.5, 4]
    found = finding(vowels(poly4_balanced={"errors": mean, "vc_dim": 40}), "How much of the gap")
    assert (found.verdict, found.is_of_paper) == (
        "measured",
        False,
    ) and "section 5.2" in found.source
    assert "One plane separates all 1,216 vowels" in found.evidence
    assert "from 12× to 1.5×, and the mean is above the bound at 33% of" in found.evidence
    assert dots(drawn(found.picture)) == {"polynomial\n70 weights": [12, 1.5]}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("change", "margin", "expected"),
    [(0.2, 0.04, YES), (0.2, 0.06, UNSURE), (0.3, 0.06, UNSURE), (0.3, 0.04, NO)],
)
def test_fresh_centres_change_little(sign, change, margin, expected):
    # The swing that the two curves share drops out of a paired margin.
    fresh = {"errors": 0.1 * (1 + sign * change), "swing": 0.04 + swing_for(0.1 * margin)}
    chapter = vowels(imq15_balanced={"errors": 0.1, "swing": 0.04}, imq15_balanced_fresh=fresh)
    assert finding(chapter, "fresh centres").verdict == expected


def test_fresh_centres_are_reported_apart_from_the_papers_claims():
    chapter = vowels(
        imq15_balanced={"errors": 0.005, "swing": 0.001},
        imq15_balanced_fresh={"errors": 0.006, "swing": 0.002},
        imq70_balanced={"errors": [0.02, 0.007, 0.003]},
        imq70_balanced_fresh={"errors": 0.006},
    )
    found = finding(chapter, "fresh centres")
    assert (found.verdict, found.picture.title) == (NO, "Title of vowels-imq70-balanced")
    assert "between -40% and +20%" in found.evidence
    assert "above the halved Bayes bound at 16.7% of the sizes" in found.evidence
    assert "above it at 0% of" in finding(chapter, "is nearer").evidence
    first, second = chapter.listings[0].rows
    assert dict(zip(chapter.listings[0].header, first, strict=True)) == {
        "curve": "Title of vowels-imq15-balanced",
        "mean, fixed": "0.005",
        "mean, fresh": "0.006",
        "sd, fixed": "0.00101",
        "sd, fresh": "0.00203",
        "change in the mean": "+20.0% ± 6.5%",  # 2.023 * 20% / sqrt(39)
    }
    assert second[1:3] + second[5:] == ["0.01", "0.006", "-40.0% ± 0.0%"]


def test_one_trial_gives_a_change_without_a_margin():
    chapter = vowels(
        imq15_balanced={"errors": 0.1, "trials": 1},
        imq15_balanced_fresh={"errors": 0.2, "trials": 1},
    )
    assert finding(chapter, "fresh centres").verdict == UNSURE
    assert chapter.listings[0].rows[0][-1] == "+100.0%"


def test_the_vowels_figures():
    chapter = vowels(poly2_balanced={"errors": np.arange(41)[:, None] / 100, "trials": 41})
    ax = drawn(picture(chapter, "vowels-poly2-balanced"))
    expected = {
        "mean ± standard deviation": (SIZES, 0.2),
        "worst of 41 trials": (SIZES, 0.4),
        "Bayes bound (on the mean; not proved here)": (SIZES, BAYES_MEAN),
        "Halved Bayes bound (on the mean; not proved here)": (SIZES, BAYES_MEAN / 2),
    }
    assert_lines(ax, expected)
    sd = np.sqrt(41 * 42 / 12) / 100
    bars = [[(n, 0.2 - sd), (n, 0.2 + sd)] for n in SIZES]
    np.testing.assert_allclose(ax.collections[0].get_segments(), bars)

    front, back = drawn(picture(chapter, "vowels-data")).lines
    assert front.get_label().startswith("front") and len(front.get_xdata()) == 608
    assert front.get_xdata().mean() > 2000 > 1500 > back.get_xdata().mean() > 900


def test_the_population_and_other_learners_are_judged_apart_from_the_papers_claims():
    chapter = vowels(
        poly2_balanced=BAYES_MEAN,
        poly2_population=BAYES_MEAN / 5,
        poly2_population_svm={"errors": BAYES_MEAN, "learner": "SVM", "trials": 240},
    )
    found = [one for one in chapter.findings if "overestimates" in one.claim]
    assert [(one.claim.partition("he Bayes")[0][:-1], one.verdict) for one in found] == [
        ("", NO),
        ("For least squares on the population, ", YES),
        ("For the SVM on the population, ", NO),
    ]


def test_the_linear_network_is_none_of_the_papers():
    chapter = vowels(poly1_balanced=BAYES_MEAN)
    assert [found.is_of_paper for found in chapter.findings] == [False, False]


def stored_repeats(folder):
    return json.loads(Path(folder, "run.json").read_text())["notes"]["repeats"]


@pytest.mark.slow
def test_a_repeat_is_the_study_at_another_seed_and_more_follow_where_they_disagree(cli):
    line = "vowels --network poly4,imq15 --sampling balanced --sizes 200:700:25 --seed 3 --out run"
    cli(line)
    repeats = stored_repeats("run")
    assert [len(each) for each in repeats.values()] == [5, 23]
    table = vcfast.Table(*vcfast.load_vowels(), test_size=350, sampling="balanced")
    radial = vcfast.LeastSquares(basis=vcfast.InverseMultiquadric(14))
    errors = vcfast.sweep(table, radial, range(200, 701, 25), 40, seed=3 + 2 * 2**64).errors
    np.testing.assert_allclose(repeats["vowels-imq15-balanced"][1], [errors.mean(0), errors.max(0)])

    assert "--repeats of" in " ".join(cli(f"{line} --resume --repeats 2").split())
    assert [len(each) for each in stored_repeats("run").values()] == [1, 1]


@pytest.mark.slow
def test_a_slow_learner_is_not_repeated_and_a_hard_margin_gets_centres_that_separate(cli):
    cli("vowels --network imq15 --learner svm,gibbs --sampling population --sizes 700 --out run")
    svm_repeats, gibbs_repeats = stored_repeats("run").values()
    assert len(svm_repeats) in (5, 23) and gibbs_repeats == []


@pytest.mark.slow
def test_a_run_with_few_trials_says_how_many_and_that_it_is_not_repeated(cli):
    output = " ".join(cli("vowels --network poly2 --repeats 3 --trials 5").split())
    assert "--repeats needs 40 trials" in output and "worst of 5 trials" in output
