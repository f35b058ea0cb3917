"""The difference between two learners that were measured on the same samples."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from vcfast._types import Floats, Indices
from vcfast.curve.record import Record

if TYPE_CHECKING:
    from pandas import DataFrame

    from vcfast.samples import Luck

#: How much of a remembering learner's luck is mutual. It was set on one nearest neighbour, for
#: which that is most.
_MUTUAL = 0.7


def differences(a: Record, b: Record, metric: str) -> DataFrame:
    """Give the mean of a - b at each size that both have, with a 95% interval."""
    import pandas as pd

    a.require_metric(metric)
    sizes, in_a, in_b = np.intersect1d(a.sizes, b.sizes, return_indices=True)
    paired = min(a.trials, b.trials)
    each = a.columns[metric][:paired, in_a] - b.columns[metric][:paired, in_b]
    trials = np.count_nonzero(~np.isnan(each), axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(each, axis=0) / trials
        spread = np.nansum((each - mean) ** 2, axis=0) / (trials - 1)
        share, freedom = 1 / trials, trials - 1.0
        if (luck := a.luck) is not None:
            memory = (_memory(a)[in_a] + _memory(b)[in_b]) / 2
            share = share + _tables_share(luck, sizes, a.table_rows or 1, memory)
            # Groups' differences have heavy tails, so a few of them show their spread poorly.
            freedom = np.minimum(freedom, luck.freedom(luck.units / 2))
        half = special.stdtrit(np.maximum(freedom, 1), 0.975) * np.sqrt(share * spread)
    half = np.where(trials > 1, half, np.inf)
    return pd.DataFrame({"n": sizes, "difference": mean, "low": mean - half, "high": mean + half})


def _tables_share(luck: Luck, sizes: Indices, rows: int, memory: Floats) -> Floats:
    """Give the variance from table to table, as a share of that from trial to trial.

    `Luck.spread` falls short for learners that remember their examples: two close rows then help
    or mislead each other whichever is tested, so their luck counts twice, as often as a row is
    trained on.
    """
    return np.asarray(luck.spread * (1 + _MUTUAL * memory * np.minimum(sizes / rows, 1)))


def _memory(record: Record) -> Floats:
    """Give the share of the test error that a learner does not make on its own examples."""
    test, train = record.errors.mean(axis=0), record.columns["mistakes"].mean(axis=0) / record.sizes
    return np.asarray(np.clip(1 - train / np.maximum(test, 1e-12), 0, 1))
