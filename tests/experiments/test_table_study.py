"""The findings on a user's table, from made-up records."""

import numpy as np
import pytest
from chapters import chapter_of, numbers
from records import (
    heading,
    made_up,
)

from vcfast import bounds
from vcfast.extrapolation import examples_needed
from vcfast.extrapolation.extension import back_test
from vcfast.extrapolation.measured import Measured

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
        (0.15, 5, "measured", "320 rows (96 of the rarer class); the range is 220 to 320"),
        (0.104, 5, "cannot tell", "looks reachable"),
        (0.03, 5, "cannot tell", "out of reach within 26,000 rows"),
        (0.11, 41, "cannot tell", PEAK),
        (None, 40, "measured", SO_FAR),
        (None, 41, "measured", PEAK),
    ],
)
def test_each_answer(target, vc_dim, status, said):
    chapter = table(target, vc_dim=vc_dim)
    answer = chapter.findings[0]
    assert answer.verdict == status
    assert said in answer.evidence and SO_FAR in answer.evidence
    assert numbers(answer.claim) == pytest.approx([100 * target] if target else [], 0.01)


def test_an_extrapolated_answer():
    chapter, needed = table(0.11), examples_needed(curve_of_table(), 0.11)
    answer, row = chapter.findings[0], chapter.listings[0].rows[0]
    assert answer.verdict == row[3] == "extrapolated" and numbers(row[2]) == [needed.n]
    sizes = {float(f"{n:.2g}") for n in (needed.n, needed.low, needed.high)}
    assert sizes <= set(numbers(answer.evidence))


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
    assert listing.note.startswith("For VC dimension 5, and a training error that stays at 1.25%.")
    assert listing.rows[0] == ["This measurement", "mean", "320", "measured"]
    assert listing.rows[1][:3] == [
        "Gu–Takahashi estimate",
        "mean",
        "67",
    ]  # 1.25% + sqrt(5 / 67) / 2
    rows = {name: rest for name, *rest in listing.rows}
    assert not any("lower" in name or "Blumer" in name or "Bayes" in name for name in rows)
    clean = {name: rest for name, *rest in table(0.15, mistakes=0).listings[0].rows}
    assert clean["Bayes bound"][:2] == ["mean", "33"]
    assert clean["Blumer upper bound"][:2] == ["95th percentile", "1,717"]  # 40 log2(13 / e) / e
    n = bounds.hypergeometric.sample_size(0.15, vc_dim=5, delta=0.05, train_error=0.0125)
    caveat = "the draws are not independent; held-out rows only estimate the error"
    assert rows["Hypergeometric VC bound"] == ["95th percentile", f"{n:,}", caveat]


def test_a_target_below_the_training_error_is_never_reached():
    chapter = table(0.05, errors=0.12, mistakes=DOUBLING // 10)
    assert "unreachable within 26,000 rows" in chapter.findings[0].evidence
    rows = chapter.listings[0].rows
    assert rows[0] == ["This measurement", "mean", "unreachable", ""]
    never = ["age", "hypergeometric", "vapnik_additive", "vapnik_relative", "vapnik_chervonenkis"]
    never = list(map(heading, [*never, "rademacher"]))
    assert [row[0] for row in rows if row[2] == "never"] == never == [row[0] for row in rows[-6:]]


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
