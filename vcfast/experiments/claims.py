"""The yardsticks by which claims are judged, and a claim that two chapters share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from vcfast import bounds
from vcfast._types import Floats
from vcfast.curve import summary
from vcfast.report import words
from vcfast.report.content import Finding, Result, all_of, verdict

CLOSE = 0.25  #: a ratio within this of 1 is close
LOOSE = 2  #: a ratio of this or more is loose, or large
VERY_FEW = 0.05  #: up to this share of exceptions is very few
PAPER_BATCH = 40  #: Holden and Niranjan's worst trial is the worst of this many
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


def worst_trials(result: Result) -> Floats:
    """Give the worst error of each 40 trials, since a worst case grows with their number."""
    errors = result.record.measured.errors
    batches = max(1, len(errors) // PAPER_BATCH)
    worst: Floats = (
        errors[: batches * PAPER_BATCH].reshape(batches, -1, errors.shape[1]).max(axis=1)
    )
    return worst


def worst_above_halved_bound(results: Sequence[Result]) -> tuple[float, str]:
    """Give the share of sizes at which the worst trial is above bayes_mean_half, and a verdict."""
    above = [worst_trials(r) > r.of("bayes_mean_half")["value"].to_numpy() for r in results]
    shares = np.hstack(above).mean(axis=1)
    margin = summary.half_interval(shares.std(ddof=1), len(shares)) if len(shares) >= 5 else 0
    enough = len(results[0].record.measured.errors) >= PAPER_BATCH
    share = float(shares.mean())
    return share, verdict(enough and share + margin <= VERY_FEW, share - margin > VERY_FEW)


def close_to_lower_bound(
    results: Sequence[Result], label: Callable[[Result], str], picture: str
) -> Finding:
    """Judge whether the quantile lies close to blumer_lower, by its median ratio over the sizes."""
    verdicts, parts = [], []
    for result in results:
        record = result.record
        bound = bounds.blumer_lower(record.sizes, vc_dim=record.vc_dim, delta=result.delta)
        high, low = (
            np.median(ratios(bound, q)) for q in summary.quantile_interval(record, result.delta)
        )
        verdicts.append(
            verdict(low >= 1 - CLOSE and high <= 1 + CLOSE, high < 1 - CLOSE or low > 1 + CLOSE)
        )
        parts.append(f"{spread(ratios(bound, result.summary['quantile']))} for {label(result)}")
    return Finding(
        f"The {words.percentile(results[0].delta)} of the error lies close to blumer_lower.",
        all_of(verdicts),
        f"The bound's median ratio to the measurement is {words.listed(parts)}. Close means within "
        "25%, at 95% confidence. It is a lower bound for the hardest distribution, so a match "
        "guarantees nothing.",
        picture,
    )
