"""A run's fixed centres, beside fresh ones in each trial."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from vcfast._utils import words
from vcfast.curve.record import Record
from vcfast.experiments import claims
from vcfast.experiments.claims import Interval
from vcfast.plotting.curves import draw_means
from vcfast.report.curve_set import Run
from vcfast.report.page import Finding, Listing, Picture, all_of


def _change(fixed: Record, fresh: Record) -> Interval:
    """Give the change in mean error over all sizes, as a share. The trials are paired."""
    before, after = fixed.errors.mean(axis=1), fresh.errors.mean(axis=1)
    return Interval.of_mean((after - before) / max(before.mean(), 1e-300))


def exceptions(run: Run) -> float:
    """Give the share of all sizes at which the worst of 40 trials is above the halved bound."""
    curves = run.curves.values()
    return float(np.mean([claims.exceptions(claims.worst_trials(c), c).mean() for c in curves]))


def are_typical(run: Run, pairs: Mapping[str, str]) -> Finding:
    """Judge this one draw of the centres. Over all draws, the two kinds have the same mean."""
    changes = [_change(run.curves[fixed], run.curves[fresh]) for fixed, fresh in pairs.items()]
    means = [change.value for change in changes]
    share = exceptions(run.only(pairs.values()))
    fixed, fresh = list(pairs.items())[int(np.argmax(np.abs(means)))]
    summaries = {"fixed centres": run.summaries[fixed], "fresh centres": run.summaries[fresh]}
    return Finding(
        "This run's centres are typical: fresh centres for each trial give much the same curves.",
        all_of(change.close_to(0) for change in changes),
        f"On the same samples, fresh centres change the mean error by between {min(means):+.0%} "
        f"and {max(means):+.0%}; within 25% counts as much the same. With them the worst trial is "
        f"above the halved Bayes bound at {words.percent(share)} of the sizes.",
        Picture(
            "vowels-centres",
            run.titles[fixed],
            "The mean error of the network that changes most, with its 95% interval.",
            partial(draw_means, summaries=summaries, metric="error"),
        ),
    )


def listing(run: Run, pairs: Mapping[str, str]) -> Listing:
    """List each pair's mean and spread."""
    rows = []
    for pair in pairs.items():
        averages = [
            run.summaries[name][column].mean() for column in ("mean", "sd") for name in pair
        ]
        _, mean, high = _change(*(run.curves[name] for name in pair))
        change = f"{mean:+.1%} ± {high - mean:.1%}" if np.isfinite(high) else f"{mean:+.1%}"
        rows.append([run.titles[pair[0]], *map(words.number, averages), change])
    header = ("curve", "mean, fixed", "mean, fresh", "sd, fixed", "sd, fresh", "change in the mean")
    return Listing(
        "Fixed and fresh centres", "Each figure is an average over the sizes.", header, rows
    )
