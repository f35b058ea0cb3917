"""All that an answer needs beside the curves. A run stores it as JSON."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vcfast import _checks
from vcfast.extrapolation.needs import checked_target
from vcfast.extrapolation.scales import scale_of
from vcfast.metrics import CATALOGUE, Metric
from vcfast.problems import Table
from vcfast.report.words import percent
from vcfast.sweeps.runner import resolve_metrics

#: By default an answer looks ahead to these multiples of the table.
_TIMES = (2, 4, 10)
#: A class is rare below this share of what it would have if all were even.
_RARE = 0.4
_MOST_SIZES = 100


@dataclass(frozen=True)
class Question:
    """What was asked, and of which table."""

    metric: str
    target: float | None
    at: list[int]
    assurance: float | None
    #: Each class's label, with its rows.
    classes: dict[str, int]
    columns: int
    groups: int | None
    #: For each logistic model, its parameters apart from the bias.
    parameters: dict[str, int] = field(default_factory=dict)
    #: What was decided in the user's place, and what else they should know.
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: Where the table came from a file, that file's name and hash, and the columns' names.
    source: dict[str, Any] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        """The table's rows."""
        return sum(self.classes.values())

    @property
    def rarest(self) -> str:
        """The label of the smallest class, whose rows are the events. Of two equals, the later."""
        return min(reversed(self.classes), key=self.classes.__getitem__)


def ask(
    table: Table, metric: Metric | str | None, target: Any, at: Any, assurance: Any
) -> Question:
    """Check what was asked, and fill in the rest."""
    counts = np.bincount(table.labels)
    assumed: list[str] = []
    if metric is None:
        metric, assumed = _default_metric(table, counts)
    if not isinstance(metric, Metric):
        _checks.choice("metric", metric, ("error", *CATALOGUE))
    chosen = next(iter(resolve_metrics([metric])), None)
    name, higher_is_better = (chosen.name, chosen.higher_is_better) if chosen else ("error", False)
    if target is not None:
        target = checked_target(target, name, scale_of(name, higher_is_better, len(counts) > 2))
    if assurance is not None:
        assurance = _checks.real("assurance", assurance, 0, 1, closed=False)
        if target is None:
            raise ValueError("assurance needs a target, which that share of the samples must meet")
    if at is None:
        at = [times * len(table.labels) for times in _TIMES]
    listed = list(at) if isinstance(at, Iterable) and not isinstance(at, str) else [at]
    sizes = sorted({_checks.whole("at", n) for n in listed})
    if not 1 <= len(sizes) <= _MOST_SIZES:
        raise ValueError(f"at must have from 1 to {_MOST_SIZES} sizes, not {len(sizes):,}")
    return Question(
        metric=name,
        target=target,
        at=sizes,
        assurance=assurance,
        classes=dict(zip(table.class_names, counts.tolist(), strict=True)),
        columns=table.d,
        groups=None if table.groups is None else int(table.groups.max()) + 1,
        assumed=assumed,
    )


def _default_metric(table: Table, counts: np.ndarray) -> tuple[str, list[str]]:
    """Choose a metric that guessing cannot do well on, and give the reason."""
    share = counts.min() / counts.sum()
    if share * len(counts) >= _RARE:
        return "error", []
    if table.test_size * share < 1:
        return "error", [
            f"judged by the error rate: a class of {counts.min():,} rows is too small for each "
            "test set to have it, as the AUC needs"
        ]
    return "auc", [
        f"judged by the AUC: the smallest class has only {percent(share)} of the rows, so even a "
        "model that ignores it has a low error rate"
    ]
