"""The yardsticks by which claims are judged, and a claim that two chapters share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vcfast import bounds
from vcfast._types import Floats
from vcfast.curve import summary
from vcfast.curve.record import Record
from vcfast.report import words
from vcfast.report.content import Finding, all_of, verdict
from vcfast.report.run import Run

CLOSE = 0.25  #: a ratio within this of 1 is close
LOOSE = 2  #: a ratio of this or more is loose, or large
VERY_FEW = 0.05  #: up to this share of exceptions is very few
PAPER_TRIALS = 40  #: Holden and Niranjan's worst trial is the worst of this many
#: The columns that give a ratio's low end, value and high end.
MEAN_INTERVAL = ("mean_high", "mean", "mean_low")


def ratios(bound: Any, measured: Any) -> Floats:
    """Divide, with infinity where nothing was measured."""
    bound, measured = np.broadcast_arrays(bound, measured)
    out = np.full(bound.shape, np.inf)
    np.divide(bound, measured, out=out, where=measured > 0)
    return out


def spread(values: Floats) -> str:
    """Give the median and the range of some ratios."""
    low, middle, high = map(words.times, (values.min(), float(np.median(values)), values.max()))
    return f"{middle} (from {low} to {high})"


def worst_trials(curve: Record) -> Floats:
    """Give the worst error of each 40 trials, since a worst case grows with their number."""
    sets = max(1, curve.trials // PAPER_TRIALS)
    errors = curve.errors[: sets * PAPER_TRIALS].reshape(sets, -1, len(curve.sizes))
    return np.asarray(errors.max(axis=1))


def has_paper_trials(run: Run) -> bool:
    """Whether each curve has as many trials as the paper took the worst of."""
    return all(curve.trials >= PAPER_TRIALS for curve in run.curves.values())


def worst_above_halved_bound(run: Run) -> tuple[float, str]:
    """Give the share of sizes at which the worst trial is above bayes_mean_half, and a verdict."""
    above = [
        worst_trials(curve) > run.gaps[name].of("bayes_mean_half")["value"].to_numpy()
        for name, curve in run.curves.items()
    ]
    shares = np.hstack(above).mean(axis=1)
    margin = summary.half_interval(shares.std(ddof=1), len(shares)) if len(shares) >= 5 else 0
    share = float(shares.mean())
    holds = has_paper_trials(run) and share + margin <= VERY_FEW
    return share, verdict(holds, share - margin > VERY_FEW)


def close_to_lower_bound(
    run: Run, labels: Mapping[str, str], picture: str, setting: str = ""
) -> Finding:
    """Judge whether the quantile lies close to blumer_lower, by its median ratio over the sizes."""
    verdicts, parts = [], []
    for name, curve in run.curves.items():
        bound = bounds.blumer_lower(curve.sizes, vc_dim=curve.theory.vc_dim, delta=run.delta)
        high, low = (
            np.median(ratios(bound, q)) for q in summary.quantile_interval(curve, run.delta)
        )
        verdicts.append(
            verdict(low >= 1 - CLOSE and high <= 1 + CLOSE, high < 1 - CLOSE or low > 1 + CLOSE)
        )
        parts.append(f"{spread(ratios(bound, run.summaries[name]['quantile']))} for {labels[name]}")
    return Finding(
        f"The {words.percentile(run.delta)} of the error lies close to blumer_lower{setting}.",
        all_of(verdicts),
        f"The bound's median ratio to the measurement is {words.listed(parts)}. Close means within "
        "25%, at 95% confidence. It is a lower bound for the hardest distribution, so a match "
        "guarantees nothing.",
        picture,
    )
