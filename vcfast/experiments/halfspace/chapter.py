"""Halfspaces in more dimensions: the Bayes learner, the lower bound's match, and noise."""

from __future__ import annotations

from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast._utils import words
from vcfast.bounds import average_case
from vcfast.curve.record import Record
from vcfast.experiments import claims
from vcfast.experiments.halfspace import halved
from vcfast.experiments.halfspace.noise import Noise
from vcfast.plotting import style
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Finding, Picture, verdict
from vcfast.theory import Fact

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PREDICTIONS = {
    "Gibbs": average_case.gibbs,
    "BayesOptimal": average_case.bayes,
    "SVM": average_case.max_margin,
}
_NAMES = {"Gibbs": "Gibbs", "BayesOptimal": "the Bayes vote", "SVM": "the SVM"}


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Answer each open question that these curves bear on."""
    bounded = {name: curve for name, curve in run.curves.items() if curve.theory.vc_dim}
    clean = run.only(n for n, curve in bounded.items() if Fact.NOISE_FREE in curve.theory.facts)
    noisy = run.only(name for name in bounded if name not in clean.curves)
    predicted = clean.only(name for name, curve in clean.curves.items() if _prediction(curve))
    dotted = " Dotted lines are predicted for many dimensions." if predicted.curves else ""
    comparison = Picture(
        "halfspace-comparison",
        "Mean errors compared",
        f"Markers are measured.{dotted}",
        partial(_draw_comparison, run=run),
    )
    pictures = [comparison]
    for name, curve in run.curves.items():
        draw = partial(run.draw, name, _shown(run, name))
        pictures.append(Picture(name, run.titles[name], _caption(curve), draw))

    findings, listings = [], []
    for name, curve in clean.curves.items():
        if Fact.VOTE in curve.theory.facts:
            findings += [halved.on_the_mean(run, name), halved.on_the_worst_trial(run, name)]
    if predicted.curves:
        findings.append(_matches_prediction(predicted, comparison))
    for d in sorted({curve.settings["d"] for curve in clean.curves.values()}):
        group, picture = clean.where("d", d), f"halfspace-lower-bound-{d}"
        findings.append(claims.close_to_lower_bound(group, _labels(group), picture, f" at d = {d}"))
    if noisy.curves:
        under_noise = Noise(noisy)
        findings += under_noise.findings()
        listings.append(under_noise.listing())
    introduction = " ".join(
        ["A halfspace labels independent points in d dimensions.", *notes["skipped"]]
    )
    return [Chapter("Halfspaces", introduction, findings, pictures, listings)]


def _labels(run: Run) -> dict[str, str]:
    return {name: f"“{run.titles[name]}”" for name in run.names}


def _shown(run: Run, name: str) -> list[str]:
    clean = Fact.NOISE_FREE in run.curves[name].theory.facts
    lines = ["bayes_mean_half", "blumer_lower"] if clean else ["bayes_mean"]
    return [*run.gaps[name].tightest.values(), *lines]


def _caption(curve: Record) -> str:
    if Fact.EXACT in curve.theory.facts:
        return f"Exact errors over {curve.trials:,} trials."
    points = curve.settings["test_size"]
    return f"Errors estimated on {points:,} fresh points in each of {curve.trials:,} trials."


def _prediction(curve: Record) -> Any:
    """The large-d prediction for this curve as a function of examples per weight, if it has one."""
    is_soft = curve.settings.get("C") is not None
    if {Fact.NORMAL_TARGETS, Fact.NOISE_FREE} <= curve.theory.facts and not is_soft:
        return PREDICTIONS.get(curve.settings["learner"])
    return None


def _load(curve: Record) -> np.ndarray:
    return np.asarray(curve.sizes / (curve.settings["d"] + 1))


def _matches_prediction(run: Run, picture: Picture) -> Finding:
    d = max(curve.settings["d"] for curve in run.curves.values())
    inside, outside, parts = True, False, []
    for name, curve in run.where("d", d).curves.items():
        expected = _prediction(curve)(_load(curve))
        high, middle, low = (
            run.summaries[name][c].to_numpy() / expected - 1 for c in claims.MEAN_INTERVAL
        )
        inside &= bool(np.all((low >= -0.05) & (high <= 0.05)))
        outside |= bool(np.any((high < -0.05) | (low > 0.05)))
        parts.append(
            f"{middle.min():+.1%} to {middle.max():+.1%} for {_NAMES[curve.settings['learner']]}"
        )
    return Finding(
        f"At d = {d} the mean errors are within 5% of the predictions for many dimensions.",
        verdict(inside, outside),
        f"Over the sizes they differ by {words.listed(parts)}. The verdict allows for each mean's "
        "95% interval.",
        picture,
    )


def _draw_comparison(ax: Axes, run: Run) -> None:
    predictions: dict[str, tuple[Any, str]] = {}
    for name, colour, marker in zip(run.curves, style.colours(), cycle(style.MARKERS)):
        curve = run.curves[name]
        prediction = _prediction(curve)
        ax.plot(
            _load(curve),
            run.summaries[name]["mean"],
            color=colour,
            marker=marker,
            markersize=4,
            linewidth=0 if prediction else 1,
            label=run.titles[name],
        )
        if prediction:
            predictions.setdefault(curve.settings["learner"], (prediction, colour))
    loads = [load for curve in run.curves.values() if _prediction(curve) for load in _load(curve)]
    for name, (prediction, colour) in predictions.items():
        alpha = np.geomspace(min(loads), max(loads), 24)
        ax.plot(alpha, prediction(alpha), ":", color=colour, label=f"predicted for {_NAMES[name]}")
    style.finish(ax, "training examples for each weight, n / (d + 1)", "mean error rate", log="x")
    style.error_axis(ax)
