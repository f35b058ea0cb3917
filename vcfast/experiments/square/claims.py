"""The seven claims of Marques de Sá, Sereno and Alexandre, each with the figure that shows it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from vcfast import bounds
from vcfast._utils import words
from vcfast._utils.types import Floats, Indices
from vcfast.curve.record import Record
from vcfast.experiments import claims
from vcfast.experiments.claims import BoundRatios, Interval
from vcfast.experiments.square import figures
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import UNDECIDED, Finding, Picture, all_of, verdict

VC_DIM = 3
_LEARNERS = {"SVM": "the SVM", "Perceptron": "the perceptron"}
#: The squared radius of the circle through the square's corners: the least that holds all inputs.
_RADIUS_SQUARED = 0.5
_ONE_SIZE = "A slope takes two sizes, and errors at each of them."


def judge(run: CurveSet, notes: dict[str, Any]) -> list[Finding]:
    """Return a finding for each of the paper's seven claims."""
    labels = {name: _LEARNERS[curve.settings["learner"]] for name, curve in run.curves.items()}
    sizes = run.curves[run.names[0]].sizes
    return [
        claims.close_to_lower_bound(run, labels, "square-lower-bound"),
        _upper_is_pessimistic(BoundRatios(run, "blumer_upper", labels), run),
        _age_is_loose(BoundRatios(run, "age", labels)),
        _svm_is_smoother(run, labels),
        _errors_fall_as_one_over_n(run, labels),
        _age_falls_as_one_over_n(sizes),
        _margin_lowers_the_dimension(notes.get("margins"), "the SVM" in labels.values()),
    ]


def _is_loose(compared: BoundRatios) -> str:
    return all_of(ratio.at_least(claims.LOOSE) for ratio in compared.median_ratios())


def _upper_is_pessimistic(compared: BoundRatios, run: CurveSet) -> Finding:
    sizes = run.curves[run.names[0]].sizes
    values = bounds.blumer_upper(sizes, vc_dim=VC_DIM, delta=run.delta)
    return Finding(
        "The Blumer upper bound is very pessimistic.",
        _is_loose(compared),
        f"{compared.evidence()} Twice or more counts as pessimistic. The authors put its values "
        f"near 1; they run from {words.number(values[0], 2)} at n = {sizes[0]:,} to "
        f"{words.number(values[-1], 2)} at n = {sizes[-1]:,}.",
        compared.picture("square-upper-bound"),
        [bounds.blumer_upper],
    )


def _age_is_loose(compared: BoundRatios) -> Finding:
    return Finding(
        "The Gu–Takahashi estimate of the mean error is loose.",
        _is_loose(compared),
        f"{compared.evidence()} Twice or more counts as loose.",
        compared.picture("square-estimate"),
        [bounds.age],
    )


def _svm_is_smoother(run: CurveSet, labels: dict[str, str]) -> Finding:
    claim = "The SVM converges more smoothly than the perceptron."
    first = run.curves[run.names[0]]
    sizes, trials = first.sizes, first.trials
    if len(run.curves) < 2 or trials < 10:
        return Finding(claim, UNDECIDED, "This takes both learners, and ten trials or more.")
    # Both learners saw the same samples, so each trial gives one paired difference of spread.
    errors = {curve.settings["learner"]: curve.errors for curve in run.curves.values()}
    excess, ratios = np.zeros(trials), np.empty(len(sizes))
    for s in range(len(sizes)):
        columns = errors["SVM"][:, s], errors["Perceptron"][:, s]
        svm, other = ((column - column.mean()) ** 2 for column in columns)
        excess += (other - svm) / max((other + svm).mean(), 1e-300)
        ratios[s] = np.sqrt(claims.ratios(svm.mean(), other.mean()))
    test, most = Interval.of_mean(excess), np.mean(ratios < 1) > 0.5
    spreads = {labels[name]: run.summaries[name]["sd"].to_numpy() for name in run.names}
    return Finding(
        claim,
        verdict(most and test.low > 0, not most and test.high < 0),
        f"Between trials, the SVM's error varies less than the perceptron's at "
        f"{np.sum(ratios < 1)} of {len(sizes)} sizes. The ratio of their standard deviations is "
        f"{words.number(ratios[0], 2)} at n = {sizes[0]:,} and {words.number(ratios[-1], 2)} at "
        f"n = {sizes[-1]:,}. The verdict is a paired test over all sizes.",
        Picture(
            "square-smoothness",
            "How much the error varies between trials",
            "Both learners saw the same samples. The lower line is the smoother learner's.",
            partial(figures.draw_spreads, sizes=sizes, spreads=spreads),
        ),
    )


def _slope_weights(sizes: Indices) -> Floats:
    """Return the weights of ln(error) in the least-squares slope against ln(n)."""
    centred = np.log(sizes) - np.log(sizes).mean()
    return np.asarray(centred / np.sum(centred**2))


def slope(curve: Record) -> Interval:
    """Return the log-log slope of the mean error, with a 95% interval by the delta method."""
    weights, means = _slope_weights(curve.sizes), curve.errors.mean(axis=0)
    return Interval.of_mean(weights @ np.log(means) + curve.errors @ (weights / means))


def _errors_fall_as_one_over_n(run: CurveSet, labels: dict[str, str]) -> Finding:
    claim = "The measured errors fall as 1/n."
    sizes = run.curves[run.names[0]].sizes
    means = {labels[name]: run.summaries[name]["mean"].to_numpy() for name in run.names}
    if len(sizes) < 2 or not np.all(list(means.values())):
        return Finding(claim, UNDECIDED, _ONE_SIZE)
    slopes = {labels[name]: slope(curve) for name, curve in run.curves.items()}
    parts = (f"{words.signed(found.value)} for {label}" for label, found in slopes.items())
    return Finding(
        claim,
        all_of(found.close_to(-1) for found in slopes.values()),
        f"On logarithmic axes the mean error has a slope of {words.listed(parts)}. That of 1/n is "
        "−1, and within 25% of it counts.",
        _slopes_picture("square-error-slopes", "The mean errors beside 1/n", sizes, means),
    )


def _age_falls_as_one_over_n(sizes: Indices) -> Finding:
    claim = "The Gu–Takahashi estimate falls as 1/n too."
    if len(sizes) < 2:
        return Finding(claim, UNDECIDED, _ONE_SIZE, bounds=[bounds.age])
    values = bounds.age(sizes, vc_dim=VC_DIM)
    found, name = float(_slope_weights(sizes) @ np.log(values)), "Gu–Takahashi estimate"
    return Finding(
        claim,
        Interval(found, found, found).close_to(-1),
        f"Its slope on logarithmic axes is {words.signed(found)}, where that of 1/n is −1. So to "
        f"halve it takes {words.number(2 ** (-1 / found), 2)} times the examples, and not 2.",
        _slopes_picture("square-estimate-slope", f"The {name} beside 1/n", sizes, {name: values}),
        [bounds.age],
    )


def _slopes_picture(name: str, title: str, sizes: Indices, lines: dict[str, Floats]) -> Picture:
    caption = "On these axes a power of n is a straight line, and 1/n is parallel to the dashes."
    return Picture(name, title, caption, partial(figures.draw_slopes, sizes=sizes, lines=lines))


def _margin_dimensions(margins: Sequence[Sequence[float]]) -> tuple[Indices, Floats]:
    """Return the sizes that have margins, and radius² / margin² as low, median and high rows."""
    n, low, median, high = np.transpose(margins)
    return n.astype(int), claims.ratios(_RADIUS_SQUARED, np.square([high, median, low]))


def _margin_lowers_the_dimension(margins: Any, has_svm: bool) -> Finding:
    claim = "The SVM is smoother because its margin lowers the VC dimension."
    if has_svm and margins is None:
        return Finding(claim, UNDECIDED, "The run holds no margins: repeat it with --resume.")
    if not margins:
        return Finding(claim, UNDECIDED, "This takes the SVM, and samples with both classes.")
    sizes, dimensions = _margin_dimensions(margins)
    first, last = (words.number(value) for value in dimensions[1, [0, -1]])
    return Finding(
        claim,
        Interval(*np.median(dimensions, axis=1)).at_most(VC_DIM),
        "A margin γ limits the VC dimension to about R²/γ², where a circle of radius R holds the "
        f"square. That helps only if it is below {VC_DIM}, the VC dimension of all lines. Its "
        f"median is {first} at n = {sizes[0]:,} and {last} at n = {sizes[-1]:,}. We test this "
        "explanation alone, and not whether the margin helps in another way.",
        Picture(
            "square-margins",
            "The VC dimension that the SVM's margin would allow",
            "The median over the trials, with its 95% interval.",
            partial(figures.draw_margins, sizes=sizes, dimensions=dimensions, vc_dim=VC_DIM),
        ),
    )
