"""The claims and figures of Marques de Sá, Sereno and Alexandre."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast import bounds
from vcfast.curve import summary
from vcfast.experiments import claims
from vcfast.report import style, words
from vcfast.report.content import UNDECIDED, Chapter, Finding, Picture, Result, all_of, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAPER_TRIALS = 25


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Judge the paper's four claims."""
    sample = notes["sample"]
    pictures = [
        Picture(
            "square-sample-sizes",
            "Examples that Blumer's bounds ask for (ε = 0.05, δ = 0.01)",
            "The upper bound is enough for any consistent learner. The lower bound is what the "
            "hardest distribution demands of every learner.",
            _draw_sample_sizes,
        ),
        Picture(
            "square-sample",
            f"One sample of {len(sample['y'])} examples, and the {sample['learner']}'s line",
            f"The first trial. The shaded area is its error, {words.number(sample['error'])}.",
            partial(_draw_sample, sample=sample),
        ),
        *(
            Picture(
                result.name,
                result.title,
                f"Exact errors over {len(result.record.measured.errors):,} trials. Open markers "
                f"show what the first {PAPER_TRIALS} give, the number that the paper ran.",
                partial(_draw_curve, result=result),
            )
            for result in results
        ),
    ]
    chapter = Chapter(
        "The unit square",
        "Marques de Sá, Sereno and Alexandre, “Neural Network Learning: Testing Bounds on Sample "
        "Complexity”. Points are uniform on the square, class 1 lies above the diagonal, and a "
        "line's true error is an area.",
        results,
        [
            claims.close_to_lower_bound(results, _learner, results[-1].name),
            _upper_near_one(results[-1]),
            _age_is_loose(results),
            _svm_is_smoother(results),
        ],
        pictures,
    )
    return [chapter]


def _learner(result: Result) -> str:
    return "the SVM" if result.name == "square-svm" else "the perceptron"


def _upper_near_one(result: Result) -> Finding:
    sizes = result.record.sizes
    values = bounds.blumer_upper(sizes, vc_dim=3, delta=result.delta)
    far = sizes[values < 1 - claims.CLOSE]
    ratio = values[-1] / max(result.summary["quantile"].iloc[-1], 1e-300)
    return Finding(
        "blumer_upper is near 1 over this range.",
        verdict(far.size == 0, far.size > 0),
        f"It runs from {words.number(values[0], 2)} at n = {sizes[0]:,} to "
        f"{words.number(values[-1], 2)} at n = {sizes[-1]:,}, and "
        + (
            f"is more than 25% below 1 from n = {far[0]:,} on. "
            if far.size
            else "stays within 25% of 1. "
        )
        + f"At the last size it is {words.times(ratio)} {_learner(result)}'s "
        f"{words.percentile(result.delta)}.",
        "square-sample-sizes",
    )


def _age_is_loose(results: Sequence[Result]) -> Finding:
    verdicts, parts = [], []
    for result in results:
        age = result.of("age")["value"].to_numpy()
        low, middle, high = (claims.ratios(age, result.summary[c]) for c in claims.MEAN_INTERVAL)
        verdicts.append(verdict(np.median(low) >= claims.LOOSE, np.median(high) < claims.LOOSE))
        parts.append(f"{claims.spread(middle)} for {_learner(result)}")
    return Finding(
        "age, the average generalization error estimate, is loose.",
        all_of(verdicts),
        f"Its median ratio to the mean error is {words.listed(parts)}. 2 or more counts as loose.",
        results[0].name,
    )


def _svm_is_smoother(results: Sequence[Result]) -> Finding:
    claim = "The SVM converges more smoothly than the perceptron."
    sizes, trials = results[0].record.sizes, len(results[0].record.measured.errors)
    if len(results) < 2 or trials < 10:
        return Finding(claim, UNDECIDED, "This takes both learners, and ten trials or more.")
    # Both learners saw the same samples, so each trial gives one paired difference of spread.
    errors = {result.name: result.record.measured.errors for result in results}
    excess, ratios = np.zeros(trials), np.empty(len(sizes))
    for s in range(len(sizes)):
        columns = errors["square-svm"][:, s], errors["square-perceptron"][:, s]
        svm, other = ((column - column.mean()) ** 2 for column in columns)
        excess += (other - svm) / max((other + svm).mean(), 1e-300)
        ratios[s] = np.sqrt(claims.ratios(svm.mean(), other.mean()))
    margin = summary.half_interval(excess.std(ddof=1), len(excess))
    most = np.mean(ratios < 1) > 0.5
    return Finding(
        claim,
        verdict(most and excess.mean() > margin, not most and excess.mean() < -margin),
        f"Between trials, the SVM's error varies less than the perceptron's at "
        f"{np.sum(ratios < 1)} of {len(sizes)} sizes. The ratio of their standard deviations is "
        f"{words.number(ratios[0], 2)} at n = {sizes[0]:,} and {words.number(ratios[-1], 2)} at "
        f"n = {sizes[-1]:,}. The verdict is a paired test over all sizes, at 95% confidence.",
        "square-svm",
    )


def _draw_curve(ax: Axes, result: Result) -> None:
    first, n = result.record.measured.errors[:PAPER_TRIALS], result.record.sizes
    result.draw(ax, ["blumer_lower", "age"])
    if len(result.record.measured.errors) > PAPER_TRIALS:
        marks = (
            (first.mean(axis=0), "o", style.BLUE, "mean"),
            (np.quantile(first, 1 - result.delta, axis=0), "s", style.VERMILION, "percentile"),
        )
        for values, marker, colour, name in marks:
            label = f"{name} of the first {PAPER_TRIALS} trials"
            ax.plot(n, values, marker, color=colour, fillstyle="none", markersize=6, label=label)
        style.error_axis(ax, np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines]))


def _draw_sample_sizes(ax: Axes) -> None:
    h = np.unique(np.geomspace(1, 1000, 60).round())
    for bound, colour, dashes, role in (
        (bounds.blumer_upper, style.VERMILION, "-", "sufficient"),
        (bounds.blumer_lower, style.BLUE, "--", "necessary"),
    ):
        needed = bound.sample_size(0.05, vc_dim=h, delta=0.01)
        ax.plot(h, needed, dashes, color=colour, label=f"{bound.name} ({role})")
    style.finish(ax, "VC dimension", "training examples", log="xy")


def _draw_sample(ax: Axes, sample: dict[str, Any]) -> None:
    X, y, (bias, *slopes) = np.array(sample["X"]), np.array(sample["y"]), sample["weights"]
    x = np.linspace(0, 1, 801)
    # The height at which the learned label changes, and the label above it.
    height = -(bias + slopes[0] * x) / (slopes[1] or 1e-300)
    edge = np.clip(height, 0, 1)
    shade: dict[str, Any] = {"color": style.ORANGE, "alpha": 0.5, "linewidth": 0}
    if slopes[1] >= 0:
        ax.fill_between(x, x, edge, label="error", **shade)
    else:
        ax.fill_between(x, 0, np.minimum(x, edge), label="error", **shade)
        ax.fill_between(x, np.maximum(x, edge), 1, **shade)
    ax.plot(x, x, "--", color=style.GREY, linewidth=1, label="target")
    ax.plot(
        x, np.where(edge == height, edge, np.nan), color="black", linewidth=1, label="learned line"
    )
    ax.plot(*X[y == 1].T, "o", color=style.BLUE, markersize=4, label="class 1")
    ax.plot(*X[y == 0].T, "^", color=style.VERMILION, markersize=4, label="class 0")
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    style.finish(ax, "x₁", "x₂")
    ax.spines[:].set_visible(True)
