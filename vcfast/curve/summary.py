"""Statistics of the trials at each size."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from vcfast import _checks
from vcfast._types import Floats
from vcfast.curve.record import Trials

if TYPE_CHECKING:
    from pandas import DataFrame


def summarize(record: Trials, delta: float) -> DataFrame:
    """Make the rows of curves.csv."""
    import pandas as pd

    delta = _checks.real("delta", delta, 0, 1, closed=False)
    errors, mistakes, _, unfinished = record.measured
    trials = len(errors)
    mean, sd, quantile = np.empty((3, len(record.sizes)))
    step = max(1, 10**6 // trials)  # a few columns at a time, to bound the copies
    for part in (slice(s, s + step) for s in range(0, len(mean), step)):
        columns = errors[:, part].T.copy()
        mean[part], sd[part] = columns.mean(axis=1), columns.std(axis=1, ddof=trials > 1)
        quantile[part] = np.quantile(columns, 1 - delta, axis=1, overwrite_input=True)
    half = half_interval(sd, trials)
    return pd.DataFrame(
        {
            "n": record.sizes,
            "trials": trials,
            "mean": mean,
            "mean_low": np.maximum(mean - half, 0),
            "mean_high": np.minimum(mean + half, 1),
            "sd": sd,
            "quantile": quantile,
            "worst": errors.max(axis=0),
            "train_error": mistakes.mean(axis=0) / record.sizes,
            "consistent": 1 - np.count_nonzero(mistakes, axis=0) / trials,
            "unfinished": np.count_nonzero(unfinished, axis=0),
        }
    )


def half_interval(sd: Any, trials: int) -> Any:
    """Give half the width of a mean's 95% interval. One trial says nothing of the spread."""
    return special.stdtrit(trials - 1, 0.975) * sd / np.sqrt(trials) if trials > 1 else 1.0


def quantile_interval(record: Trials, delta: float) -> Floats:
    """Give the order statistics that enclose each quantile at 95% confidence, low row first."""
    errors = record.measured.errors
    middle, reach = int(len(errors) * (1 - delta)), 2 * int(np.sqrt(len(errors))) + 5
    counts = np.arange(max(middle - reach, 0), min(middle + reach, len(errors)) + 1)
    ranks = counts[np.searchsorted(special.bdtr(counts, len(errors), 1 - delta), [0.025, 0.975])]
    ranks[1] += 1
    # Ranks count from 1; beyond the trials lie the limits of any error rate, 0 and 1.
    columns = (np.concatenate([[0, 1], column]) for column in errors.T)
    return np.transpose([np.partition(column, ranks)[ranks] for column in columns])
