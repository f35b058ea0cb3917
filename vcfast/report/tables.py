"""The CSV files of a report, and the description of its sweeps."""

from collections.abc import Mapping
from importlib import metadata

import pandas as pd

from vcfast._utils.words import as_text
from vcfast.curve.record import Record

_METRIC_COLUMNS = (
    "n", "trials", "mean", "mean_low", "mean_high", "sd", "quantile", "worst", "undefined",
    "unfinished",
)  # fmt: skip


def about(curves: Mapping[str, Record], delta: float | None = None) -> dict[str, str]:
    """Return the seed, the kind of trials and other facts of the sweeps, for the page's footer."""
    settings = next(iter(curves.values())).settings
    return {
        "seed": str(settings["seed"]),
        **({} if delta is None else {"δ": f"{delta:g}"}),
        "trials": "nested: each is one growing sample"
        if settings["nested"]
        else "a fresh sample at each size",
        "fits": f"{sum(curve.errors.size for curve in curves.values()):,}",
        "versions": f"vcfast {metadata.version('vcfast')}",
    }


def summary_tables(summaries: Mapping[str, Mapping[str, pd.DataFrame]]) -> dict[str, bytes]:
    """Return curves.csv and metrics.csv, from each curve's summary of each metric."""
    return {
        "curves.csv": as_csv({name: each["error"] for name, each in summaries.items()}),
        "metrics.csv": as_csv({name: _metric_rows(each) for name, each in summaries.items()}),
    }


def as_csv(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Return one CSV file of the curves' tables, with each curve's name in the first column."""
    named = {as_text(name): table for name, table in tables.items()}
    joined = pd.concat(named, names=["curve", None]).reset_index(level=0)
    return joined.to_csv(index=False, lineterminator="\n").encode(errors="replace")


def _metric_rows(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    tables = {
        as_text(metric): summary.reindex(columns=_METRIC_COLUMNS, fill_value=0)
        for metric, summary in summaries.items()
    }
    return pd.concat(tables, names=["metric", None]).reset_index(level=0)
