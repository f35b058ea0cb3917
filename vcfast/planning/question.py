"""`Question`: all that an answer needs beside the curves. A run stores the question as JSON."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast._utils.words import counted, percent
from vcfast.extrapolation.measured import scale_of
from vcfast.extrapolation.sample_size import checked_target
from vcfast.metrics import Metric
from vcfast.metrics.catalogue import as_metric
from vcfast.problems import Table

#: By default an answer looks ahead to these multiples of the table.
_TIMES = (2, 4, 10)
#: A class is rare below this share of what it would have if all were even.
_RARE = 0.4
#: The most sizes that `at` may list.
_MOST_SIZES = 100
#: The smallest size that `at` may list.
_SMALLEST_SIZE = 10


@dataclass(frozen=True)
class Question:
    """What was asked, and of which table."""

    metric: str
    target: float | None
    at: list[int]
    assurance: float | None
    #: Each class's label, with its number of rows.
    classes: dict[str, int]
    columns: int
    groups: int | None
    #: The number of groups that have a row of the rarest class.
    groups_with_events: int | None
    #: For each logistic model, its number of parameters apart from the bias.
    parameters: dict[str, int] = field(default_factory=dict)
    #: What was decided on the user's behalf.
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: Where the table came from a file, that file's name and hash, and the label's name.
    source: dict[str, Any] = field(default_factory=dict)
    #: The names of the columns that were learnt from.
    inputs: list[str] = field(default_factory=list)
    #: The split: what it is `by`, its `column`, the `lines` that say so, and any `leak` in it.
    split: dict[str, Any] = field(default_factory=dict)
    #: Whether the missing values of a `Table`, which has no `source`, were imputed.
    is_imputed: bool = False

    @property
    def rows(self) -> int:
        """The number of rows in the table."""
        return sum(self.classes.values())

    @property
    def rarest(self) -> str:
        """The label of the smallest class, whose rows are the events. Of two equals, the later."""
        return min(reversed(self.classes), key=self.classes.__getitem__)


def ask(
    table: Table, metric: Metric | str | None, target: Any, at: Any, assurance: Any
) -> Question:
    """Return a checked `Question`, with defaults for the metric and the sizes."""
    counts = np.bincount(table.labels)
    assumed: list[str] = []
    if metric is None:
        metric, assumed = _default_metric(table, counts)
    chosen = as_metric(metric)
    if target is not None:
        target = checked_target(target, chosen, scale_of(chosen, len(counts) > 2))
    if assurance is not None:
        assurance = checks.real("assurance", assurance, 0, 1, closed=False)
        if target is None:
            raise ValueError("assurance needs a target, which that share of the samples must meet")
    if at is None:
        at = [max(times * len(table.labels), _SMALLEST_SIZE) for times in _TIMES]
    listed = checks.one_or_many(at)
    what = "each size of at, written without a thousands separator,"
    sizes = sorted({checks.whole(what, n, _SMALLEST_SIZE) for n in listed})
    if not 1 <= len(sizes) <= _MOST_SIZES:
        raise ValueError(f"at must have from 1 to {_MOST_SIZES} sizes, not {len(sizes):,}")
    return Question(
        metric=chosen.name,
        target=target,
        at=sizes,
        assurance=assurance,
        classes=dict(zip(table.class_names, counts.tolist(), strict=True)),
        columns=table.d,
        groups=None if table.groups is None else int(table.groups.max()) + 1,
        groups_with_events=_groups_with_events(table, counts),
        assumed=assumed,
    )


def _groups_with_events(table: Table, counts: np.ndarray) -> int | None:
    rarest = np.flatnonzero(counts == counts.min())[-1]
    return None if table.groups is None else len(np.unique(table.groups[table.labels == rarest]))


def untested_rows(class_rows: Collection[int], test_size: int) -> int:
    """Count the rows of the classes that are too small to be in each stratified test set."""
    total = sum(class_rows)
    return sum(rows for rows in class_rows if test_size * rows < total)


def has_untested_class(table: Table) -> bool:
    """Return whether some class is too small to be in each stratified test set.

    A table in time order also has an untested class if no late period has all classes.
    """
    if table.time is not None:
        late = table.labels[np.argsort(table.time, kind="stable")][len(table.time) // 2 :]
        periods = np.array_split(late, max(len(late) // table.test_size, 1))
        if all(len(np.unique(period)) < table.n_classes for period in periods):
            return True
    return untested_rows(np.bincount(table.labels).tolist(), table.test_size) > 0


def _default_metric(table: Table, counts: np.ndarray) -> tuple[str, list[str]]:
    """Return a metric on which guessing does badly, and the reason if a class is rare."""
    share = counts.min() / counts.sum()
    if share * len(counts) >= _RARE:
        return "error", []
    if has_untested_class(table):
        return "error", [
            f"judged by the error rate: a class of {counted(counts.min(), 'row')} is too small for "
            "each test set to have it, as the AUC needs"
        ]
    return "auc", [
        f"judged by the AUC: the smallest class has only {percent(share)} of the rows, so even a "
        "model that ignores it has a low error rate"
    ]
