"""`Question`: all that an answer needs beside the curves. A run stores the question as JSON."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast._utils.words import counted, listed, percent
from vcfast.extrapolation.measured import scale_of
from vcfast.extrapolation.sample_size import checked_target
from vcfast.metrics import Metric
from vcfast.metrics.catalogue import as_metric
from vcfast.problems import Table
from vcfast.reading.cells import label_key
from vcfast.reading.remarks import OptionFormat

#: By default an answer looks ahead to these multiples of the table.
_TIMES = (2, 4, 10)
#: A class is rare below this share of what it would have if all were even.
_RARE = 0.4
#: The most sizes that `at` may list.
_MOST_SIZES = 100
#: The smallest size that `at` may list.
_SMALLEST_SIZE = 10
#: By default, enough rows bring this share of models within this much of their best AUC.
ASSURANCE, WITHIN = 0.8, 0.02
#: The limits of the figures that a simulation takes.
_LIMITS = {
    "within": (0.001, 0.2),
    "assurance": (0.005, 0.995),
    "prevalence": (0.0001, 0.9999),
    "auc": (0.55, 0.999),
}
_MOST_PARAMETERS = 10_000
#: Labels which say that the other class of two is the event.
_NON_EVENTS = set(map(label_key, (
    "0", "-1", "no", "n", "false", "neg", "negative", "control", "controls", "none", "normal",
    "healthy", "benign",
)))  # fmt: skip
#: That class is taken as the event up to this share of the rows, which allows for as many controls.
_MOST_EVENTS = 0.6
#: The metrics on which a pilot with another prevalence says something of the rows to collect.
_FOR_ANY_PREVALENCE = ("auc", "calibration_slope")


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What the user asks of a plan, before it is checked."""

    metric: Any = None
    target: float | None = None
    at: Any = None
    assurance: float | None = None
    within: float | None = None
    prevalence: float | None = None
    #: These two stand in for a pilot.
    parameters: int | None = None
    auc: float | None = None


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
    within: float = WITHIN
    #: Whether samples take as many rows of each class.
    is_balanced: bool = False
    #: The label of the events, where it is known which class they are.
    event: str | None = None
    #: The share of events in the rows to collect, if it was given.
    prevalence: float | None = None
    #: An example of how this user would give it, for the events or else for the rarer class.
    prevalence_option: str = ""
    #: Without a pilot, the AUC that is assumed. There are then no classes.
    auc: float | None = None
    #: The columns that were left out although they may hold a signal, each with its kind.
    unused: dict[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        """The number of rows in the table."""
        return sum(self.classes.values())

    @property
    def rarest(self) -> str:
        """The label of the smallest class. Of two equals, the later."""
        return min(reversed(self.classes), key=self.classes.__getitem__)

    @property
    def assured(self) -> float:
        """The share of training samples for which the simulated sizes hold."""
        return self.assurance or ASSURANCE

    @property
    def share(self) -> float:
        """The share of events, or else of the rarest class, in the rows to collect."""
        if self.is_balanced:
            return 1 / len(self.classes)
        return self.prevalence or self.classes[self.event or self.rarest] / self.rows

    @property
    def of_curves(self) -> "Question":
        """The question for rows like the pilot's, which are all that its curves speak of."""
        return replace(self, prevalence=None)

    @property
    def usual_sizes(self) -> list[int]:
        """The sizes that an answer looks ahead to by default."""
        return sorted({max(times * self.rows, _SMALLEST_SIZE) for times in _TIMES})


def ask(
    table: Table, labels: list[str], has_positive: bool, asked: Asked, spell: OptionFormat
) -> Question:
    """Return a checked `Question` of a table, with defaults for the metric and the sizes.

    `labels` name the classes. With `has_positive`, the user has said which is class 1.
    """
    if asked.parameters is not None or asked.auc is not None:
        raise ValueError(
            "parameters and auc stand in for a pilot, which shows them by itself: leave out "
            "either those or the pilot"
        )
    counts, figures = np.bincount(table.labels), _figures(asked)
    metric, assumed = _metric(table, counts, asked, spell)
    target = asked.target
    if target is not None:
        target = checked_target(target, metric, scale_of(metric, len(counts) > 2))
    question = Question(
        metric=metric.name,
        target=target,
        at=[],
        classes=dict(zip(labels, counts.tolist(), strict=True)),
        columns=table.d,
        groups=None if table.groups is None else int(table.groups.max()) + 1,
        groups_with_events=_groups_with_events(table, counts),
        assumed=assumed,
        is_balanced=table.sampling == "balanced",
        **figures,
    )
    event, example = _event(question, has_positive, spell), spell("--prevalence", 0.05)
    if event is None:
        example = f"{spell('--positive', question.rarest)} and {example}"
    question = replace(question, event=event, prevalence_option=example)
    if question.prevalence and question.is_balanced:
        raise ValueError("balanced sampling draws even classes, so it takes no prevalence")
    if question.prevalence and asked.at is not None:
        raise ValueError(
            "the curves are of rows with the pilot's prevalence, so they cannot predict at sizes "
            "with another: leave out either at or prevalence"
        )
    return replace(question, at=question.usual_sizes if asked.at is None else _sizes(asked.at))


def ask_without_pilot(asked: Asked, spell: OptionFormat) -> Question:
    """Return a checked `Question` of assumed figures."""
    examples = {"parameters": 15, "prevalence": 0.2, "auc": 0.8}
    if lacking := [name for name in examples if getattr(asked, name) is None]:
        options = listed(spell(f"--{name}", examples[name]) for name in lacking)
        raise ValueError(f"give a pilot table, or else the figures to assume, such as {options}")
    if asked.target is not None or asked.at is not None or asked.metric not in (None, "auc"):
        raise ValueError(
            "without a pilot there is no curve for a target, another metric or other sizes. To "
            f"come nearer to the AUC, give a distance such as {spell('--within', 0.01)}"
        )
    return Question(
        metric="auc",
        target=None,
        at=[],
        classes={},
        columns=checks.whole("parameters", asked.parameters, 1, _MOST_PARAMETERS),
        groups=None,
        groups_with_events=None,
        split={"by": None, "column": None, "lines": [], "leak": None},
        **_figures(asked),
    )


def _figures(asked: Asked) -> dict[str, Any]:
    given = {name: value for name in _LIMITS if (value := getattr(asked, name)) is not None}
    checked = {name: checks.real(name, value, *_LIMITS[name]) for name, value in given.items()}
    return {"assurance": None} | checked


def _sizes(at: Any) -> list[int]:
    what = "each size of at, written without a thousands separator,"
    sizes = sorted({checks.whole(what, n, _SMALLEST_SIZE) for n in checks.one_or_many(at)})
    if not 1 <= len(sizes) <= _MOST_SIZES:
        raise ValueError(f"at must have from 1 to {_MOST_SIZES} sizes, not {len(sizes):,}")
    return sizes


def _event(question: Question, has_positive: bool, spell: OptionFormat) -> str | None:
    """Return the label of the events: the user's class 1, or the one beside a label such as 0."""
    labels = list(question.classes)
    if len(labels) > 2:
        if question.prevalence:
            raise ValueError(
                f"a prevalence is for two classes, and there are {len(labels):,}: say which are "
                f"the events with {spell('--positive', 'LABEL')}"
            )
        return None
    if has_positive:
        return labels[1]
    others = [label for label in labels if label_key(label) not in _NON_EVENTS]
    if len(others) == 1 and question.classes[others[0]] <= _MOST_EVENTS * question.rows:
        return others[0]
    if question.prevalence:
        options = " or ".join(spell("--positive", label) for label in labels)
        raise ValueError(f"say which class the prevalence is of: {options}")
    return None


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


def _metric(
    table: Table, counts: np.ndarray, asked: Asked, spell: OptionFormat
) -> tuple[Metric, list[str]]:
    """Return the metric that was asked for or that the target must mean, and any reason for it."""
    if asked.prevalence is not None:
        metric = as_metric(asked.metric or "auc")
        if metric.name not in _FOR_ANY_PREVALENCE:
            raise ValueError(
                f"the {metric.title} changes with the prevalence, so this pilot cannot show it for "
                f"the rows to collect: give {spell('--metric', 'auc')}"
            )
        if asked.metric is None and _is_below_half(asked.target):
            raise ValueError("with a prevalence the target is an AUC, which must be above 0.5")
        return metric, []
    if asked.metric is not None or _is_below_half(asked.target):  # as no wanted AUC is
        return as_metric(asked.metric or "error"), []
    name, reasons = _default_metric(table, counts)
    if name == "error" and asked.target is not None:
        target = checks.real("the target error or auc", asked.target, 0, 1, closed=False)
        raise ValueError(
            f"a target of {target:g} needs its metric: for an AUC give {spell('--metric', 'auc')}; "
            f"for an accuracy give its error rate, {spell('--target', round(1 - target, 12))}; "
            f"for so high an error rate give {spell('--metric', 'error')}"
        )
    return as_metric(name), reasons


def _is_below_half(target: object) -> bool:
    return isinstance(target, Real) and float(target) < 0.5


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
