"""How many examples a user's own table needs."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast import extrapolation
from vcfast.bounds import CATALOGUE, assumptions
from vcfast.curve.record import Record
from vcfast.experiments.table.data import counted_classes
from vcfast.extrapolation import FEWEST_SIZES, HORIZON, ExamplesNeeded
from vcfast.report import demands, style, words
from vcfast.report.content import UNDECIDED, Chapter, Finding, Listing, Picture, verdict
from vcfast.report.run import Run
from vcfast.report.words import percent
from vcfast.theory import Fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

AHEAD = 4  #: how many times the largest size a curve is extended, at least


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Give each learner a chapter. The last one describes the data."""
    *others, last = (_chapter(run, name, notes) for name in run.curves)
    return [*others, replace(last, listings=[*last.listings, _data(run, notes)])]


def _chapter(run: Run, name: str, notes: dict[str, Any]) -> Chapter:
    """Answer the question, test the extension, and set the bounds' demands beside the answer."""
    curve, table, target = run.curves[name], run.summaries[name], notes["target_error"]
    counts = notes["class_rows"]
    if curve.settings["sampling"] == "balanced":
        counts = [1] * len(counts)
    guess = (sum(counts) - max(counts)) / sum(counts)
    needed = None if target is None else extrapolation.examples_needed(curve, target)
    picture = Picture(
        name,
        run.titles[name],
        "The band is a 95% range. It allows for the luck of this table, which more trials do not "
        "average away, and for doubt about the fitted law.",
        partial(_draw, curve=curve, table=table, guess=guess, target=target, needed=needed),
    )
    bounds = replace(
        run.picture(name), name=f"{name}-bounds", title=f"{picture.title}, with bounds"
    )
    if needed is None:
        answer = Finding(
            "What would more examples bring?", "measured", _outlook(curve), picture.name
        )
    else:
        question = f"How many examples bring the error down to {percent(target)}?"
        answer = Finding(question, needed.status, _answer(curve, target, needed), picture.name)
    listings = (
        [] if needed is None or not curve.theory.vc_dim else [_demands(run, name, target, needed)]
    )
    return Chapter(
        notes["file"] if len(run.curves) == 1 else f"{run.titles[name]} on {notes['file']}",
        f"Predicting {notes['label']} from {len(notes['columns']):,} columns of "
        f"{sum(notes['class_rows']):,} rows. Errors are measured on held-out rows.",
        [answer, _beats_guessing(curve, guess), _back_test(curve)],
        [picture, bounds] if run.has_bounds else [picture],
        listings,
        answers=True,
    )


def _commonest(curve: Record) -> str:
    return "the largest class" if Fact.MANY_CLASSES in curve.theory.facts else "the larger class"


def _trend(curve: Record) -> extrapolation.Trend | None:
    columns = extrapolation.usable(curve)
    return extrapolation.Trend(curve, columns) if len(columns) >= FEWEST_SIZES else None


def _ranged(band: extrapolation.Extrapolation) -> str:
    mean, low, high = (percent(np.ravel(part)[0]) for part in (band.mean, band.low, band.high))
    return f"{mean} (95% range: {low} to {high})"


def _so_far(curve: Record) -> str:
    mean, n = curve.errors[:, -1].mean(), curve.sizes[-1]
    return f"the measured error is {percent(mean)} with {n:,} examples"


def _outlook(curve: Record) -> str:
    trend, n = _trend(curve), AHEAD * curve.sizes[-1]
    ahead = (
        "too few sizes lie beyond the curve's peak to say what more would bring"
        if trend is None
        else f"{n:,} would give about {_ranged(trend.at(np.array([n])))}"
    )
    return f"So far {_so_far(curve)}; {ahead}."


def _range(needed: ExamplesNeeded, smallest: int) -> str:
    low = f"{needed.low:,} or fewer" if needed.low == smallest else f"{needed.low:,}"
    return f"{low} to {needed.high:,}" if needed.high else f"from {low}, with no upper limit"


def _answer(curve: Record, target: float, needed: ExamplesNeeded) -> str:
    goal, trend, sizes = f"an error of {percent(target)}", _trend(curve), curve.sizes
    if needed.n is not None:
        return (
            f"About {needed.n:,} training examples give {goal} ({needed.status}; 95% range: "
            f"{_range(needed, sizes[0])})."
        )
    if trend is None:
        return (
            f"We cannot tell how many examples give {goal}: {_so_far(curve)}, and fewer than "
            f"{FEWEST_SIZES} sizes lie beyond the curve's peak."
        )
    floor = _ranged(trend.at(np.array([np.inf])))
    if needed.status == "unreachable":
        return f"With this learner {goal} is unreachable: the curve levels off at {floor}."
    return (
        f"We cannot tell how many examples give {goal}: {_so_far(curve)}, and its extension is "
        f"still above the target at {HORIZON} times as many. The curve levels off at {floor}."
    )


def _beats_guessing(curve: Record, guess: float) -> Finding:
    band = extrapolation.measured_band(curve)
    return Finding(
        f"The learner does better than always guessing {_commonest(curve)}.",
        verdict(band.high[-1] < guess, band.low[-1] >= guess),
        f"Always guessing {_commonest(curve)} is wrong on {percent(guess)} of the test rows. "
        f"With {curve.sizes[-1]:,} examples the learner is wrong on {percent(band.mean[-1])} "
        f"(95% range: {percent(band.low[-1])} to {percent(band.high[-1])}).",
    )


def _back_test(curve: Record) -> Finding:
    claim = "Back-test: the smaller sizes predict the largest."
    test = extrapolation.back_test(curve)
    if test is None:
        return Finding(
            claim, UNDECIDED, f"It takes {FEWEST_SIZES + 1} sizes beyond the curve's peak."
        )
    used, band = test
    measured = curve.errors[:, -1].mean()
    inside = band.low <= measured <= band.high
    return Finding(
        claim,
        verdict(inside, not inside),
        f"Fitted on sizes up to {used:,}, the law predicts {_ranged(band)} at n = "
        f"{curve.sizes[-1]:,}, where we measured {percent(measured)}. This tests the law's "
        "shape on the same rows; it cannot test their luck.",
    )


def _demands(run: Run, name: str, target: float, needed: ExamplesNeeded) -> Listing:
    curve, last = run.curves[name], run.gaps[name].last
    rate = run.summaries[name]["train_error"].iloc[-1]
    measured = needed.status if needed.n is None else f"{needed.n:,}"
    note = (
        "" if needed.n is None else f"{needed.status}; 95% range: {_range(needed, curve.sizes[0])}"
    )
    rows = [["this measurement", "mean", measured, note]]
    upper = [CATALOGUE[bound] for bound, row in last.items() if row["side"] == "upper"]
    for bound, n in demands.examples(
        upper,
        target,
        vc_dim=curve.theory.vc_dim,
        delta=run.delta,
        train_error=rate,
        compression_size=None,
        max_compression_size=curve.theory.max_compression_size,
    ):
        of = "mean" if bound.statistic == "mean" else words.percentile(run.delta)
        rows.append(
            [bound.name, of, demands.count(n), assumptions.printed(last[bound.name]["caveat"])]
        )
    return Listing(
        f"Examples needed for an error of {percent(target)}: measured, and what the bounds ask for",
        f"For VC dimension {curve.theory.vc_dim:,}, and a training error that stays at "
        f"{percent(rate)}.",
        ("source", "for the", "examples", "caveat"),
        rows,
    )


def _data(run: Run, notes: dict[str, Any]) -> Listing:
    settings, counts = run.curves[run.names[0]].settings, notes["class_rows"]

    def each(cells: list[str]) -> str:
        named = map("{} ({})".format, cells, run.titles.values())
        return cells[0] if len(set(cells)) == 1 else "; ".join(named)

    if "classes" in notes:
        classes = ["classes (and rows)", counted_classes(notes, 50)]
    else:
        positive = f"{', '.join(notes['positive'])} ({counts[1]:,} rows, against {counts[0]:,})"
        classes = ["positive class", positive]
    unknown = "unknown: the bounds that need it are left out"
    dimensions = [f"{curve.theory.vc_dim or unknown}" for curve in run.curves.values()]
    trials = each([f"{curve.trials:,} trials" for curve in run.curves.values()])
    rows = [
        ["file", notes["file"]],
        ["SHA-256", notes["sha256"]],
        ["label", notes["label"]],
        classes,
        ["rows used", f"{sum(counts):,}; dropped for a missing value: {notes['dropped']:,}"],
        ["columns used", ", ".join(notes["columns"])],
        ["categorical", ", ".join(notes["categorical"])],
        ["groups", notes["group"] or ""],
        ["test rows", f"{settings['test_size']:,} in each of {trials}"],
        ["sampling", settings["sampling"]],
        ["VC dimension", each(dimensions) if run.has_bounds else ""],
        *(["warning", warning] for warning in notes["warnings"]),
    ]
    return Listing("The data", "", (), [row for row in rows if row[1]])


def _draw(
    ax: Axes,
    curve: Record,
    table: DataFrame,
    guess: float,
    target: float | None,
    needed: ExamplesNeeded | None,
) -> None:
    sizes = curve.sizes
    band = extrapolation.measured_band(curve)
    ax.plot(sizes, table["mean"], "o-", color=style.BLUE, markersize=3.5, label="mean test error")
    ax.fill_between(sizes, band.low, band.high, color=style.BLUE, alpha=0.15, linewidth=0)
    if (trend := _trend(curve)) is not None:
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
    ax.axhline(guess, color=style.GREY, linestyle=":", label=f"always guessing {_commonest(curve)}")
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
