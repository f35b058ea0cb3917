"""Halfspaces in more dimensions: the Bayes learner, the lower bound's match, and noise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast.bounds import CATALOGUE, average_case
from vcfast.curve import gaps
from vcfast.experiments import claims
from vcfast.report import style, words
from vcfast.report.content import Chapter, Finding, Listing, Picture, Result, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PREDICTIONS = {
    "Gibbs": average_case.gibbs,
    "BayesOptimal": average_case.bayes,
    "SVM": average_case.max_margin,
}
_UPPER = [b for b in CATALOGUE.values() if b.side == "upper" and "independent" in b.assumptions]
_NOISE_FREE = [bound for bound in _UPPER if "noise_free" in bound.assumptions]
COMPARISON = "halfspace-comparison"


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Answer each open question that these curves bear on."""
    clean = [r for r in results if "noise_free" in r.record.facts and r.record.vc_dim]
    noisy = [r for r in results if "noise_free" not in r.record.facts and r.record.vc_dim]
    findings = []
    for result in clean:
        if "vote" in result.record.facts:
            findings += _halved_bound(result)
    predicted = [result for result in clean if _prediction(result) is not None]
    findings += [_matches_prediction(predicted)] if predicted else []
    for d in sorted({result.record.settings["d"] for result in clean}):
        group = [result for result in clean if result.record.settings["d"] == d]
        finding = claims.close_to_lower_bound(group, lambda result: result.name, group[0].name)
        findings.append(replace(finding, claim=f"{finding.claim[:-1]} at d = {d}."))
    breaks = {result.name: _breaks(result) for result in noisy}
    findings += _noise(noisy, breaks) if noisy else []

    pictures = [
        Picture(
            COMPARISON,
            "Mean errors compared",
            "Markers are measured."
            + " Dotted lines are predicted for many dimensions." * bool(predicted),
            partial(_draw_comparison, results=results),
        ),
        *(
            Picture(r.name, r.title, _caption(r), partial(r.draw, bounds=_shown(r)))
            for r in results
        ),
    ]
    introduction = " ".join(["A halfspace labels independent points.", *notes["skipped"]])
    listings = [_breaks_listing(breaks)] if noisy else []
    chapter = Chapter("Halfspaces", introduction, results, findings, pictures, listings)
    return [chapter]


def _shown(result: Result) -> list[str]:
    lines = (
        ["bayes_mean_half", "blumer_lower"]
        if "noise_free" in result.record.facts
        else ["bayes_mean"]
    )
    return [*result.tightest.values(), *lines]


def _caption(result: Result) -> str:
    trials, settings = len(result.record.measured.errors), result.record.settings
    if "exact" in result.record.facts:
        return f"Exact errors over {trials:,} trials."
    return (
        f"Errors estimated on {settings['test_size']:,} fresh points in each of {trials:,} trials."
    )


def _halved_bound(result: Result) -> list[Finding]:
    rows, setting = result.of("bayes_mean_half"), f"(d = {result.record.settings['d']})"
    counts = rows["verdict"].value_counts()
    below, above, undecided = (counts.get(name, 0) for name in ("below", "above", "undecided"))
    share, holds = claims.worst_above_halved_bound([result])
    caveat = result.last_gaps["bayes_mean"]["caveat"]
    return [
        Finding(
            f"bayes_mean_half bounds the Bayes learner's mean error {setting}.",
            verdict(below > 0 and not undecided, above > 0),
            f"In {result.name} the mean is below it at {below} sizes, above it at {above} and "
            f"undecided at {undecided}; the median ratio is "
            f"{claims.spread(rows['ratio'].to_numpy())}. "
            + (
                f"The theory's conditions do not hold: {caveat}."
                if caveat
                else "The targets come from the learner's own prior, as the theory asks."
            ),
            result.name,
        ),
        Finding(
            f"bayes_mean_half bounds the Bayes learner's worst trial {setting}.",
            holds,
            f"In {result.name} the worst of {claims.PAPER_BATCH} trials is above it at "
            f"{words.percent(share)} of the sizes, and {words.percent(rows['exceeded'].iloc[-1])} "
            "of all trials are above it at the largest size. Up to 5% of sizes counts as very few.",
        ),
    ]


def _prediction(result: Result) -> Any:
    """The large-d prediction for this curve as a function of examples per weight, if it has one."""
    if {"normal_targets", "noise_free"} <= result.record.facts:
        return _PREDICTIONS.get(result.record.settings["learner"])
    return None


def _load(result: Result) -> np.ndarray:
    return np.asarray(result.record.sizes / (result.record.settings["d"] + 1))


def _matches_prediction(results: Sequence[Result]) -> Finding:
    d = max(result.record.settings["d"] for result in results)
    inside, outside, parts = True, False, []
    for result in (r for r in results if r.record.settings["d"] == d):
        expected = _prediction(result)(_load(result))
        high, middle, low = (
            result.summary[c].to_numpy() / expected - 1 for c in claims.MEAN_INTERVAL
        )
        inside &= bool(np.all((low >= -0.05) & (high <= 0.05)))
        outside |= bool(np.any((high < -0.05) | (low > 0.05)))
        parts.append(
            f"{middle.min():+.1%} to {middle.max():+.1%} for {result.record.settings['learner']}"
        )
    return Finding(
        f"At d = {d} the mean errors are within 5% of the predictions for many dimensions.",
        verdict(inside, outside),
        f"Over the sizes they differ by {words.listed(parts)}. The verdict allows for each mean's "
        "95% interval.",
        COMPARISON,
    )


def _breaks(result: Result) -> dict[str, int | None]:
    """Find the first size at which the measurement is above each bound, taken at face value."""
    present = [bound for bound in _UPPER if bound.name in result.last_gaps]
    at_face_value = [replace(bound, assumptions=()) for bound in present]
    rows = gaps.compare(result.record, result.summary, at_face_value, result.delta)
    first = rows[rows["verdict"] == "above"].groupby("bound")["n"].min()
    return {bound.name: first.get(bound.name) for bound in present}


def _noise(results: Sequence[Result], breaks: dict[str, dict[str, int | None]]) -> list[Finding]:
    strict = {bound.name for bound in _NOISE_FREE}
    cases = [(name in strict, n) for found in breaks.values() for name, n in found.items()]
    broken = [n for is_strict, n in cases if is_strict and n]
    tolerant = [n for is_strict, n in cases if not is_strict]
    undecided = any(
        (r.of(name)["verdict"] == "undecided").any()
        for r in results
        for name in breaks[r.name].keys() - strict
    )
    return [
        Finding(
            "With label noise, the noise-free bounds stop holding.",
            verdict(bool(broken), False),
            f"{len(broken)} of the {len(cases) - len(tolerant)} pairs of a noise-free bound and "
            "a noisy curve fail within these sizes"
            + (f", the first at n = {min(broken):,}" if broken else "")
            + ". The error cannot fall below the noise, while each of these bounds falls to 0.",
            results[-1].name,
        ),
        Finding(
            "The bounds that allow noise still hold.",
            verdict(not undecided, any(tolerant)),
            f"{sum(map(bool, tolerant)) or 'None'} of the {len(tolerant)} pairs of such a bound "
            "and a noisy curve fail. These bounds count each trial's own training errors.",
        ),
    ]


def _breaks_listing(breaks: dict[str, dict[str, int | None]]) -> Listing:
    rows = [
        [
            bound.name,
            "no" if bound in _NOISE_FREE else "yes",
            *(
                ""
                if bound.name not in found
                else f"n = {n:,}"
                if (n := found[bound.name])
                else "holds"
                for found in breaks.values()
            ),
        ]
        for bound in _UPPER
        if any(bound.name in found for found in breaks.values())
    ]
    return Listing(
        "Where each bound stops holding under noise",
        "The first size at which the measurement is above the formula, at 95% confidence; “holds” "
        "speaks of these sizes only. Formulas are taken at face value here. In the gaps, a "
        "quantile bound that needs a consistent learner is 1 for a trial with training errors.",
        ("bound", "allows noise", *(name.removeprefix("halfspace-") for name in breaks)),
        rows,
    )


def _draw_comparison(ax: Axes, results: Sequence[Result]) -> None:
    loads = np.concatenate([_load(result) for result in results])
    alpha = np.geomspace(loads.min(), loads.max(), 24)
    predictions: dict[str, tuple[Any, str]] = {}
    for result, colour, marker in zip(results, cycle(style.COLOURS), cycle(style.MARKERS)):
        prediction = _prediction(result)
        ax.plot(
            _load(result),
            result.summary["mean"],
            color=colour,
            marker=marker,
            markersize=4,
            linewidth=0 if prediction else 1,
            label=result.name.removeprefix("halfspace-"),
        )
        if prediction:
            predictions.setdefault(result.record.settings["learner"], (prediction, colour))
    for name, (prediction, colour) in predictions.items():
        ax.plot(alpha, prediction(alpha), ":", color=colour, label=f"{name}, predicted")
    style.finish(ax, "training examples for each weight, n / (d + 1)", "mean error rate", log="x")
    style.error_axis(ax, np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines]))
