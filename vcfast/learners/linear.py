"""Fits that are halfspaces, or votes of halfspaces."""

from dataclasses import dataclass

import numpy as np

from vcfast._kernels import scoring
from vcfast._types import Counts, Flags, Floats, Indices, Labels
from vcfast.samples import Examples, Fits


@dataclass
class LinearFits(Fits):
    """Halfspaces, or majority votes of halfspaces; a tie goes to class 1."""

    voters: Floats  #: (trials, sizes, voters, features + 1)
    unfinished: Flags
    compression: Counts | None = None
    consistent: bool = False  #: whether a finished fit has no training error

    @property
    def weights(self) -> Floats | None:
        """The weights, unless they vote."""
        return self.voters[:, :, 0] if self.voters.shape[2] == 1 else None

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Label rows by one fit."""
        voters = self.voters[trial, size]
        votes = np.count_nonzero(voters[:, 0] + features @ voters[:, 1:].T >= 0, axis=1)
        return np.asarray(2 * votes >= len(voters), dtype=np.uint8)

    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Count each fit's errors on a prefix of its trial's examples."""
        out = np.zeros(limits.shape, dtype=np.int64)
        scoring.count_errors(
            examples.matrix, examples.rows, examples.labels, limits, self.voters, out
        )
        return out

    def count_mistakes(self, train: Examples, sizes: Indices) -> Counts:
        """Count training errors, for the fits that can have any."""
        if not self.consistent:
            return super().count_mistakes(train, sizes)
        if self.unfinished.any():
            return self.count_errors(train, self.unfinished * sizes)
        return np.zeros(self.unfinished.shape, dtype=np.uint8)


def blank_fits(train: Examples, sizes: Indices, voters: int = 1) -> LinearFits:
    """Make room for a kernel's results."""
    shape = (len(train.rows), len(sizes))
    return LinearFits(np.empty((*shape, voters, train.matrix.shape[1] + 1)), np.zeros(shape, bool))
