"""How many examples a user's own table needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast import extrapolation
from vcfast.bounds import CATALOGUE
from vcfast.extrapolation import FEWEST_SIZES, HORIZON, ExamplesNeeded
from vcfast.report import demands, style, words
from vcfast.report.content import UNDECIDED, Chapter, Finding, Listing, Picture, Result, verdict
from vcfast.report.words import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AHEAD = 4  #: how many times the largest size a curve is extended, at least


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Answer the question, test the extension, and set the bounds' demands beside the answer."""
    (result,), target = results, notes["target_error"]
    balanced = result.record.settings["sampling"] == "balanced"
    guess = 0.5 if balanced else min(notes["class_rows"]) / sum(notes["class_rows"])
    needed = None if target is None else extrapolation.examples_needed(result.record, target)
    picture = Picture(
        result.name,
        result.title,
        "The band is a 95% range. It allows for the luck of this table, which more trials do not "
        "average away, and for doubt about the fitted law.",
        partial(_draw, result=result, guess=guess, target=target, needed=needed),
    )
    bounds = Picture(
        f"{result.name}-bounds",
        f"{result.title}, with bounds",
        result.picture().caption,
        result.picture().draw,
    )
    if needed is None:
        answer = Finding(
            "What would more examples bring?", "measured", _outlook(result), picture.name
        )
    else:
        question = f"How many examples bring the error down to {percent(target)}?"
        answer = Finding(question, needed.status, _answer(result, target, needed), picture.name)
    listings = (
        [] if needed is None or not result.record.vc_dim else [_demands(result, target, needed)]
    )
    chapter = Chapter(
        notes["file"],
        f"Predicting {notes['label']} from {len(notes['columns']):,} columns of "
        f"{sum(notes['class_rows']):,} rows. Errors are measured on held-out rows.",
        results,
        [answer, _beats_guessing(result, guess), _back_test(result)],
        [picture, bounds],
        [*listings, _data(result, notes)],
        answers=True,
    )
    return [chapter]


def _trend(result: Result) -> extrapolation.Trend | None:
    columns = extrapolation.usable(result.record)
    return extrapolation.Trend(result.record, columns) if len(columns) >= FEWEST_SIZES else None


def _ranged(band: extrapolation.Extrapolation) -> str:
    mean, low, high = (percent(np.ravel(part)[0]) for part in (band.mean, band.low, band.high))
    return f"{mean} (95% range: {low} to {high})"


def _so_far(result: Result) -> str:
    mean, n = result.summary["mean"].iloc[-1], result.record.sizes[-1]
    return f"the measured error is {percent(mean)} with {n:,} examples"


def _outlook(result: Result) -> str:
    trend, n = _trend(result), AHEAD * result.record.sizes[-1]
    ahead = (
        "too few sizes lie beyond the curve's peak to say what more would bring"
        if trend is None
        else f"{n:,} would give about {_ranged(trend.at(np.array([n])))}"
    )
    return f"So far {_so_far(result)}; {ahead}."


def _range(needed: ExamplesNeeded, smallest: int) -> str:
    low = f"{needed.low:,} or fewer" if needed.low == smallest else f"{needed.low:,}"
    return f"{low} to {needed.high:,}" if needed.high else f"from {low}, with no upper limit"


def _answer(result: Result, target: float, needed: ExamplesNeeded) -> str:
    goal, trend, sizes = f"an error of {percent(target)}", _trend(result), result.record.sizes
    if needed.n is not None:
        return (
            f"About {needed.n:,} training examples give {goal} ({needed.status}; 95% range: "
            f"{_range(needed, sizes[0])})."
        )
    if trend is None:
        return (
            f"We cannot tell how many examples give {goal}: {_so_far(result)}, and fewer than "
            f"{FEWEST_SIZES} sizes lie beyond the curve's peak."
        )
    floor = _ranged(trend.at(np.array([np.inf])))
    if needed.status == "unreachable":
        return f"With this learner {goal} is unreachable: the curve levels off at {floor}."
    return (
        f"We cannot tell how many examples give {goal}: {_so_far(result)}, and its extension is "
        f"still above the target at {HORIZON} times as many. The curve levels off at {floor}."
    )


def _beats_guessing(result: Result, guess: float) -> Finding:
    last, band = result.summary.iloc[-1], extrapolation.measured_band(result.record)
    return Finding(
        "The learner does better than always guessing the larger class.",
        verdict(band.high[-1] < guess, band.low[-1] >= guess),
        f"Always guessing the larger class is wrong on {percent(guess)} of the test rows. With "
        f"{int(last['n']):,} examples the learner is wrong on {percent(last['mean'])} (95% range: "
        f"{percent(band.low[-1])} to {percent(band.high[-1])}).",
    )


def _back_test(result: Result) -> Finding:
    claim = "Back-test: the smaller sizes predict the largest."
    test = extrapolation.back_test(result.record)
    if test is None:
        return Finding(
            claim, UNDECIDED, f"It takes {FEWEST_SIZES + 1} sizes beyond the curve's peak."
        )
    used, band = test
    last = result.summary.iloc[-1]
    inside = band.low <= last["mean"] <= band.high
    return Finding(
        claim,
        verdict(inside, not inside),
        f"Fitted on sizes up to {used:,}, the law predicts {_ranged(band)} at n = "
        f"{int(last['n']):,}, where we measured {percent(last['mean'])}. This tests the law's "
        "shape on the same rows; it cannot test their luck.",
    )


def _demands(result: Result, target: float, needed: ExamplesNeeded) -> Listing:
    record, rate = result.record, result.summary["train_error"].iloc[-1]
    measured = needed.status if needed.n is None else f"{needed.n:,}"
    note = (
        "" if needed.n is None else f"{needed.status}; 95% range: {_range(needed, record.sizes[0])}"
    )
    rows = [["this measurement", "mean", measured, note]]
    upper = [CATALOGUE[name] for name, row in result.last_gaps.items() if row["side"] == "upper"]
    for bound, n in demands.examples(
        upper,
        target,
        vc_dim=record.vc_dim,
        delta=result.delta,
        train_error=rate,
        compression_size=None,
        max_compression_size=record.max_compression,
    ):
        of = "mean" if bound.statistic == "mean" else words.percentile(result.delta)
        rows.append([bound.name, of, demands.count(n), result.last_gaps[bound.name]["caveat"]])
    return Listing(
        f"Examples needed for an error of {percent(target)}: measured, and what the bounds ask for",
        f"For VC dimension {record.vc_dim:,}, and a training error that stays at {percent(rate)}.",
        ("source", "for the", "examples", "caveat"),
        rows,
    )


def _data(result: Result, notes: dict[str, Any]) -> Listing:
    settings, (negative, positive) = result.record.settings, notes["class_rows"]
    rows = [
        ["file", notes["file"]],
        ["SHA-256", notes["sha256"]],
        ["label", notes["label"]],
        [
            "positive class",
            f"{', '.join(notes['positive'])} ({positive:,} rows, against {negative:,})",
        ],
        [
            "rows used",
            f"{negative + positive:,}; dropped for a missing value: {notes['dropped']:,}",
        ],
        ["columns used", ", ".join(notes["columns"])],
        ["categorical", ", ".join(notes["categorical"])],
        ["groups", notes["group"] or ""],
        [
            "test rows",
            f"{settings['test_size']:,} in each of {len(result.record.measured.errors):,} trials",
        ],
        ["sampling", settings["sampling"]],
        [
            "VC dimension",
            f"{result.record.vc_dim or 'unknown: the bounds that need it are left out'}",
        ],
        *(["warning", warning] for warning in notes["warnings"]),
    ]
    return Listing("The data", "", (), [row for row in rows if row[1]])


def _draw(
    ax: Axes, result: Result, guess: float, target: float | None, needed: ExamplesNeeded | None
) -> None:
    sizes, table = result.record.sizes, result.summary
    band = extrapolation.measured_band(result.record)
    ax.plot(sizes, table["mean"], "o-", color=style.BLUE, markersize=3.5, label="mean test error")
    ax.fill_between(sizes, band.low, band.high, color=style.BLUE, alpha=0.15, linewidth=0)
    if (trend := _trend(result)) is not None:
        end = max(AHEAD * sizes[-1], 1.5 * (needed.n or 0) if needed else 0)
        n = np.geomspace(sizes[-1], end, 50)
        ahead = trend.at(n)
        ax.plot(n, ahead.mean, "--", color=style.BLUE, label="its extension, with the 95% range")
        ax.fill_between(n, ahead.low, ahead.high, color=style.BLUE, alpha=0.15, linewidth=0)
    ax.plot(
        sizes,
        table["train_error"],
        "^-",
        color=style.GREEN,
        markersize=3,
        linewidth=1,
        label="mean training error",
    )
    ax.axhline(guess, color=style.GREY, linestyle=":", label="always guessing the larger class")
    if target is not None:
        ax.axhline(
            target,
            color=style.VERMILION,
            linestyle="-.",
            linewidth=1,
            label=f"target, {percent(target)}",
        )
    if target and needed and needed.n:
        ax.plot(needed.n, target, "D", color=style.VERMILION, label=f"about {needed.n:,} examples")
    style.finish(ax, "training examples, n", "error rate", log="x")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(lambda value, _: percent(value))
