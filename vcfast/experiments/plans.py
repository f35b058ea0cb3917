"""What a command sets out to measure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex, TypeAlias

from vcfast.curve.record import Record
from vcfast.metrics import Metric
from vcfast.problems import Problem

#: Takes the stored curves and the executor, measures more for the report, and gives further notes.
FollowUp: TypeAlias = Callable[[Mapping[str, Record], Any], dict[str, Any]]


@dataclass(frozen=True)
class Planned:
    """One curve, with the sizes and trials that it has unless the options say otherwise."""

    name: str
    title: str
    problem: Problem
    learner: Any
    sizes: Sequence[int]
    trials: int
    vc_dim: SupportsIndex | None = None
    #: What it measures beside the error and --metric.
    metrics: Sequence[Metric | str] = ()
    #: Whether even a log should show its progress.
    is_slow: bool = False


@dataclass(frozen=True)
class Plan:
    """A run's curves, and as JSON whatever else its report needs, so that it can be redrawn."""

    curves: Sequence[Planned]
    notes: dict[str, Any] = field(default_factory=dict)
    #: The options that change only the report, so that a resumed run may give others.
    free: frozenset[str] = frozenset()
    follow_ups: Sequence[FollowUp] = ()
    #: Whether its split was found to leak.
    leaks: bool = False
