"""The claims and figures of Marques de Sá, Sereno and Alexandre."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast import bounds
from vcfast.curve import summary
from vcfast.experiments import claims
from vcfast.report import style, words
from vcfast.report.content import UNDECIDED, Chapter, Finding, Picture, all_of, verdict
from vcfast.report.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAPER_TRIALS = 25
_LEARNERS = {"SVM": "the SVM", "Perceptron": "the perceptron"}


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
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
                name,
                run.titles[name],
                f"Exact errors over {curve.trials:,} trials. Open markers "
                f"show what the first {PAPER_TRIALS} give, the number that the paper ran.",
                partial(_draw_curve, run=run, name=name),
            )
            for name, curve in run.curves.items()
        ),
    ]
    chapter = Chapter(
        "The unit square",
        "Marques de Sá, Sereno and Alexandre, “Neural Network Learning: Testing Bounds on Sample "
        "Complexity”. Points are uniform on the square, class 1 lies above the diagonal, and a "
        "line's true error is an area.",
        [
            claims.close_to_lower_bound(run, _learners(run), run.names[-1]),
            _upper_near_one(run, run.names[-1]),
            _age_is_loose(run),
            _svm_is_smoother(run),
        ],
        pictures,
    )
    return [chapter]


def _learners(run: Run) -> dict[str, str]:
    """Name each curve's learner."""
    return {name: _LEARNERS[curve.settings["learner"]] for name, curve in run.curves.items()}


def _upper_near_one(run: Run, name: str) -> Finding:
    sizes = run.curves[name].sizes
    values = bounds.blumer_upper(sizes, vc_dim=3, delta=run.delta)
    far = sizes[values < 1 - claims.CLOSE]
    ratio = values[-1] / max(run.summaries[name]["quantile"].iloc[-1], 1e-300)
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
        + f"At the last size it is {words.times(ratio)} {_learners(run)[name]}'s "
        f"{words.percentile(run.delta)}.",
        "square-sample-sizes",
    )


def _age_is_loose(run: Run) -> Finding:
    verdicts, parts = [], []
    for name in run.curves:
        age = run.gaps[name].of("age")["value"].to_numpy()
        low, middle, high = (
            claims.ratios(age, run.summaries[name][c]) for c in claims.MEAN_INTERVAL
        )
        verdicts.append(verdict(np.median(low) >= claims.LOOSE, np.median(high) < claims.LOOSE))
        parts.append(f"{claims.spread(middle)} for {_learners(run)[name]}")
    return Finding(
        "age, the average generalization error estimate, is loose.",
        all_of(verdicts),
        f"Its median ratio to the mean error is {words.listed(parts)}. 2 or more counts as loose.",
        run.names[0],
    )


def _svm_is_smoother(run: Run) -> Finding:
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
    margin = summary.half_interval(excess.std(ddof=1), len(excess))
    most = np.mean(ratios < 1) > 0.5
    return Finding(
        claim,
        verdict(most and excess.mean() > margin, not most and excess.mean() < -margin),
        f"Between trials, the SVM's error varies less than the perceptron's at "
        f"{np.sum(ratios < 1)} of {len(sizes)} sizes. The ratio of their standard deviations is "
        f"{words.number(ratios[0], 2)} at n = {sizes[0]:,} and {words.number(ratios[-1], 2)} at "
        f"n = {sizes[-1]:,}. The verdict is a paired test over all sizes, at 95% confidence.",
        run.where("learner", "SVM").names[0],
    )


def _draw_curve(ax: Axes, run: Run, name: str) -> None:
    first, n = run.curves[name].errors[:PAPER_TRIALS], run.curves[name].sizes
    run.draw(name, ["blumer_lower", "age"], ax)
    if run.curves[name].trials > PAPER_TRIALS:
        marks = (
            (first.mean(axis=0), "o", style.BLUE, "mean"),
            (np.quantile(first, 1 - run.delta, axis=0), "s", style.VERMILION, "percentile"),
        )
        for values, marker, colour, statistic in marks:
            label = f"{statistic} of the first {PAPER_TRIALS} trials"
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
