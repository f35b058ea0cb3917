"""The chapter on each metric: the curves in one figure, and which learner is ahead."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vcfast import _files
from vcfast.curve.differences import differences
from vcfast.report import words
from vcfast.report.content import Chapter, Finding, Listing, Picture, verdict
from vcfast.report.curves import draw_means
from vcfast.report.run import Run
from vcfast.samples import Luck

if TYPE_CHECKING:
    from pandas import DataFrame


def chapters(run: Run, luck: Luck | None, paired: bool) -> list[Chapter]:
    """Show the metrics beside the error. Curves that are `paired` are compared, on that too."""
    compared = paired and len(run.curves) > 1
    metrics = [m for m in run.metrics if compared or m != "error"]
    if not metrics:
        return []
    pictures = {metric: _picture(run, metric) for metric in metrics}
    findings = [
        _leader(run, metric, luck, pictures[metric].name)
        for metric in metrics
        if compared and metric != "calibration_slope"  # nearer to 1 is better, not higher or lower
    ]
    introduction = ""
    if compared:
        introduction = "All learners had the same training and test examples."
        if luck is not None:
            introduction += " Each difference's 95% interval allows for the luck of this table."
    title = "The learners compared" if compared else "Metrics"
    shown = list(pictures.values())
    return [Chapter(title, introduction, findings, shown, [listing(run)], explains=True)]


def listing(run: Run) -> Listing:
    """List each curve's mean of each metric at its largest size."""
    rows, undefined = [], []
    for name, title in run.titles.items():
        last = {metric: run.summary(name, metric).iloc[-1] for metric in run.metrics}
        means = (_written(row["mean"]) for row in last.values())
        rows.append([title, f"{run.curves[name].sizes[-1]:,}", *means])
        for metric in run.curves[name].extra:
            if count := int(run.summary(name, metric)["undefined"].sum()):
                undefined.append(
                    f"{title}: {metric} is undefined in {count:,} fits, "
                    f"{int(last[metric]['undefined']):,} of them at the largest size; its means "
                    "leave them out."
                )
    header = ("learner", "n", *run.metrics)
    return Listing("Means at the largest size", "\n".join(undefined), header, rows)


def _written(value: float) -> str:
    if np.isnan(value):
        return "undefined"
    return f"{value:.4f}" if 0.001 <= abs(value) < 100 else words.number(value, 2)


def _picture(run: Run, metric: str) -> Picture:
    summaries = {title: run.summary(name, metric) for name, title in run.titles.items()}
    return Picture(
        f"metric-{_files.file_name(metric)}",
        f"Mean {words.metric(metric)}",
        "A band is a mean's 95% interval over the trials. It does not allow for a table's luck.",
        partial(draw_means, summaries=summaries, metric=metric),
    )


def _leader(run: Run, metric: str, luck: Luck | None, picture: str) -> Finding:
    """Set the best learner at the largest size against each of the others."""
    sign = 1 if run.metrics[metric] else -1
    means = {name: run.summary(name, metric)["mean"].iloc[-1] for name in run.curves}
    best, *others = sorted(means, key=lambda name: np.nan_to_num(-sign * means[name], nan=np.inf))
    parts, clear = [], True
    for other in others:
        ahead, behind = (best, other)[::sign]
        table: DataFrame = differences(run.curves[ahead], run.curves[behind], metric, luck)
        lead, low, high = map(_written, table[["difference", "low", "high"]].iloc[-1])
        parts.append(f"{run.titles[other]} by {lead} (95% interval: {low} to {high})")
        clear &= bool(table["low"].iloc[-1] > 0)
    return Finding(
        f"{run.titles[best]} has the best {words.metric(metric)} with "
        f"{run.curves[best].sizes[-1]:,} examples.",
        verdict(clear, False),
        f"At {_written(means[best])}, it is ahead of {words.listed(parts)}.",
        picture,
    )
