"""The plain record of a sweep: named columns, each of shape (trials, sizes)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from vcfast._utils import checks
from vcfast._utils.types import Columns, Floats, Indices, Settings
from vcfast._utils.values import Value
from vcfast.metrics import ERROR, Metric
from vcfast.samples import SamplingDesign
from vcfast.theory import Fact, Theory

#: The columns of every record. A compression size is at most n, and 0 if there is none.
STANDARD = ("error", "mistakes", "compression_size", "unfinished")


def blank_columns(trials: int, sizes: Indices, extra: Iterable[str] = ()) -> Columns:
    """Return zeroed columns for results. Counts get the smallest type that holds a size."""
    count = np.min_scalar_type(sizes[-1])
    types = dict(zip(STANDARD, (np.dtype(float), count, count, np.dtype(bool)), strict=True))
    types |= dict.fromkeys(extra, np.dtype(float))
    return {name: np.zeros((trials, len(sizes)), kind) for name, kind in types.items()}


def trial_bytes(sizes: Indices, extra: Iterable[str] = ()) -> int:
    """Return the number of bytes in one trial's results."""
    return sum(column.nbytes for column in blank_columns(1, sizes, extra).values())


@dataclass(frozen=True, eq=False)
class Record(Value):
    """Every trial of a sweep, with what the bounds need to know about it."""

    sizes: Indices
    columns: Columns
    #: The learner's theory, with the facts of the problem and of the measurement.
    theory: Theory
    settings: Settings
    table_rows: int | None = None
    #: The metrics beside the error, by name. NaN in their columns means "undefined".
    extra: Mapping[str, Metric] = field(default_factory=dict)
    #: None unless a table's rows stand for a larger population.
    design: SamplingDesign | None = None
    #: The quantities, whose columns follow those of the metrics.
    observed: tuple[str, ...] = ()

    @property
    def errors(self) -> Floats:
        """The column of error rates."""
        return self.columns["error"]

    @property
    def trials(self) -> int:
        """The number of trials."""
        return len(self.errors)

    @property
    def metrics(self) -> dict[str, Metric]:
        """All the record's metrics by name, the error first."""
        return {"error": ERROR, **self.extra}

    @property
    def measured(self) -> Columns:
        """The columns that hold measurements, and not just zeros in their place."""
        absent = set() if Fact.COMPRESSES in self.theory.facts else {"compression_size"}
        return {name: column for name, column in self.columns.items() if name not in absent}

    def at_size(self, s: int) -> "Record":
        """Return the record of the one size at index `s`."""
        columns = {name: column[:, [s]] for name, column in self.columns.items()}
        return replace(self, sizes=self.sizes[[s]], columns=columns)

    def first(self, trials: int) -> "Record":
        """Return the record that a sweep of fewer trials would have."""
        return replace(self, columns={name: part[:trials] for name, part in self.columns.items()})

    def metric(self, name: str) -> Metric:
        """Return the metric of this name, or raise a ValueError if it was not measured."""
        if not isinstance(name, str) or name not in self.metrics:
            raise ValueError(
                f"metric must be one of {checks.quoted(list(self.metrics))}, not {name!r}: to "
                "measure another, give it to the sweep as metrics=[…]"
            )
        return self.metrics[name]

    def put(self, start: int, part: Columns) -> None:
        """Copy in the results of the trials from `start` on, as far as there is room."""
        for name, column in self.columns.items():
            room = column[start : start + len(part[name])]
            room[:] = part[name][: len(room)]
