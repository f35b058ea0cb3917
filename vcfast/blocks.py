"""The kernels for a block of trials at once: these allocate the results, and check nothing."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import area, gibbs, least_squares, perceptron, scoring, svm, volume
from vcfast._types import Counts, Flags, Floats, Indices, Labels
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use

MAX_CUBE_DIMENSION = volume.MAX_DIMENSION


class NotSeparableError(ValueError):
    """No hyperplane separates the two classes by more than rounding error."""

    __module__ = "vcfast"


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


def _blank(train: Examples, sizes: Indices, voters: int = 1) -> LinearFits:
    shape = (len(train.rows), len(sizes))
    return LinearFits(np.empty((*shape, voters, train.matrix.shape[1] + 1)), np.zeros(shape, bool))


def fit_perceptrons(
    train: Examples, sizes: Indices, starts: Floats | float, max_updates: int
) -> LinearFits:
    """Train from `starts` at every size. The compression sizes are the numbers of updates."""
    fits = _blank(train, sizes)
    weights, updates = fits.voters[:, :, 0], np.empty(fits.unfinished.shape, dtype=np.int64)
    weights[:] = starts
    unfinished = fits.unfinished.view(np.uint8)
    perceptron.train(
        train.matrix, train.rows, train.labels, sizes, max_updates, weights, updates, unfinished
    )
    return replace(fits, compression=updates, consistent=True)


def fit_svms(
    train: Examples, sizes: Indices, trials: range | None, on_margin: Labels | None = None
) -> LinearFits:
    """Train at every size. The compression sizes are the numbers of rows on the margin."""
    fits = _blank(train, sizes)
    support = np.empty(fits.unfinished.shape, dtype=np.int64)
    failure = svm.train(
        train.matrix, train.rows, train.labels, sizes, fits.voters[:, :, 0], support, on_margin
    )
    if failure is None:
        return replace(fits, compression=support, consistent=True)
    if trials is None:
        raise NotSeparableError("the two classes are not separable by a hyperplane")
    raise NotSeparableError(
        f"trial {trials[failure[0]]} is not separable at size n = {failure[1]}: "
        "use a richer basis, or a learner that allows training errors, such as least squares"
    )


def fit_least_squares(train: Examples, sizes: Indices, ridge: float) -> LinearFits:
    """Solve at every size."""
    fits = _blank(train, sizes)
    least_squares.train(train.matrix, train.rows, train.labels, sizes, ridge, fits.voters[:, :, 0])
    return fits


def least_squares_cells(n: int, width: int, ridge: float) -> int:
    """Count the numbers that the solver holds while it works."""
    return 3 * width * (width if ridge else min(n, width))


def draw_posterior(train: Examples, sizes: Indices, streams: Streams, draws: int) -> LinearFits:
    """Draw consistent weights from the N(0, 1) prior at every size."""
    fits = _blank(train, sizes, draws)
    out, stuck = np.empty_like(fits.voters[:, 0]), np.empty(len(train.rows), dtype=np.uint8)
    for s, n in enumerate(sizes.tolist()):
        # The chain is chaotic: a start that kept the rounding of other sizes would depend on them.
        starts = fit_svms(train, sizes[s : s + 1], streams.trials).voters[:, 0, 0]
        address = replace(streams, draw=n).address(Use.LEARNER)
        gibbs.sample(address, train.matrix, train.rows, train.labels, n, starts, out, stuck)
        fits.voters[:, s], fits.unfinished[:, s] = out, stuck
    return replace(fits, consistent=True)


def cube_disagreement(weights: Floats, targets: Floats) -> Floats:
    """Measure where `weights[t, i]` and `targets[t]` differ in the unit cube."""
    out = np.empty(weights.shape[:2])
    (area if weights.shape[2] == 3 else volume).disagreement(weights, targets, out)
    return out
