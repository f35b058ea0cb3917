"""The plain record of what a sweep measured."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vcfast._types import Counts, Flags, Floats, Indices, Settings


class Measurements(NamedTuple):
    """Arrays of shape (trials, sizes). The counts are of the smallest type that holds a size."""

    errors: Floats
    mistakes: Counts
    compression: Counts  #: at most n; 0 unless the facts hold "compresses"
    unfinished: Flags

    @classmethod
    def zeros(cls, trials: int, sizes: Indices) -> "Measurements":
        """Make room for a run's results."""
        shape, count = (trials, len(sizes)), np.min_scalar_type(sizes[-1])
        return cls(
            np.zeros(shape), np.zeros(shape, count), np.zeros(shape, count), np.zeros(shape, bool)
        )

    def put(self, start: int, part: "Measurements") -> None:
        """Copy in the results of the trials from `start` on, as far as there is room."""
        for whole, values in zip(self, part, strict=True):
            room = whole[start : start + len(values)]
            room[:] = values[: len(room)]


@dataclass(frozen=True)
class Trials:
    """Every trial of a sweep, with what the bounds need to know about it."""

    sizes: Indices
    measured: Measurements
    #: What held of the problem, the learner and the measurement; see `bounds.assumptions`.
    facts: frozenset[str]
    vc_dim: int | None
    max_compression: int | None
    table_rows: int | None
    settings: Settings
