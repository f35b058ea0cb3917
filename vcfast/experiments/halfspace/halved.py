"""Two conjectures about the halved Bayes bound, tried on the Bayes learner itself."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from vcfast._utils import words
from vcfast.bounds import assumptions, descriptions
from vcfast.experiments import claims
from vcfast.plotting import style
from vcfast.report.curve_set import Run
from vcfast.report.page import Finding, Picture, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BOUND = "bayes_mean_half"


def _claim(run: Run, name: str, what: str) -> str:
    d = run.curves[name].settings["d"]
    return f"The halved Bayes bound holds for the Bayes learner's {what} (d = {d})."


def on_the_mean(run: Run, name: str) -> Finding:
    """Judge the conjecture of Haussler, Kearns and Schapire."""
    rows, caveats = run.gaps[name].of(_BOUND), run.gaps[name].last["bayes_mean"]["caveat"]
    counts = rows["verdict"].value_counts()
    below, above, undecided = (counts.get(word, 0) for word in ("below", "above", "undecided"))
    return Finding(
        _claim(run, name, "mean error"),
        verdict(below > 0 and not undecided, above > 0),
        f"Haussler, Kearns and Schapire conjectured this. The mean is below it at {below} sizes, "
        f"above it at {above} and undecided at {undecided}; the median ratio is "
        f"{claims.spread(rows['ratio'].to_numpy())}. "
        + (
            f"The theory's conditions do not hold: {assumptions.printed(caveats)}."
            if caveats
            else "The targets come from the learner's own prior, as the theory asks."
        ),
        claims.Beside(run.only([name]), _BOUND, run.titles).picture(f"{name}-mean"),
        [_BOUND],
    )


def on_the_worst_trial(run: Run, name: str) -> Finding:
    """Judge the conjecture of Holden and Niranjan. Each 40 trials are a repeat."""
    curve = run.curves[name]
    share = claims.Interval.of_median(claims.exceptions(claims.worst_trials(curve), curve))
    needed = claims.FEWEST_REPEATS * claims.PAPER_TRIALS
    return Finding(
        _claim(run, name, "worst trial"),
        share.at_most(claims.VERY_FEW),
        f"Holden and Niranjan conjectured this. The worst of {claims.PAPER_TRIALS} trials is "
        f"typically above it at {words.percent(share.value)} of the sizes, and "
        f"{words.percent(run.gaps[name].last[_BOUND]['exceeded'])} of all trials are above it at "
        "the largest size. Up to 5% of sizes counts as very few."
        + (f" A verdict takes {needed} trials." if curve.trials < needed else ""),
        Picture(
            f"{name}-worst",
            "The halved Bayes bound beside the worst trial",
            f"{run.titles[name]}. A dot is the worst of one set of {claims.PAPER_TRIALS} trials.",
            partial(_draw_worst, run=run, name=name),
        ),
    )


def _draw_worst(ax: Axes, run: Run, name: str) -> None:
    curve = run.curves[name]
    worst = claims.worst_trials(curve)
    n, label = curve.sizes.repeat(len(worst)), f"worst of {claims.PAPER_TRIALS} trials"
    ax.plot(n, worst.T.ravel(), "s", color=style.VERMILION, ms=3, alpha=0.6, label=label)
    style.draw_bound(ax, curve.sizes, run.gaps[name].column(_BOUND), descriptions.heading(_BOUND))
    style.finish_sizes(ax, "error rate")
    style.error_axis(ax)
