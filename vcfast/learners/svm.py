"""The hard-margin SVM as a learner."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import svm
from vcfast._types import Indices, Labels
from vcfast.learners.base import Learner
from vcfast.learners.linear import LinearFits, blank_fits, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

#: A score this near 0 is a tie. The margin is at 1, and the weights have 12 digits or so.
TIE = 1e-10


@dataclass(frozen=True, kw_only=True)
class SVM(Learner):
    """The exact hard-margin SVM. A sample that cannot be separated stops the sweep.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    """

    def theory(self, n_features: int) -> Theory:
        """The rows on the margin fix the result in any order, and one for each weight is enough."""
        theory = linear_theory(self.basis, n_features).plus(
            Fact.CONSISTENT, Fact.COMPRESSES, Fact.STABLE, Fact.ORDER_FREE, Fact.MAX_MARGIN
        )
        return replace(theory, max_compression_size=n_features + 1)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the rows and the active set."""
        return super().scratch_cells(features, n) + 3 * features * min(n, features)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        return fit_svms(train, sizes, streams.trials)


class NotSeparableError(ValueError):
    """No hyperplane separates the two classes by more than rounding error."""

    __module__ = "vcfast"


def fit_svms(
    train: Examples, sizes: Indices, trials: range | None, on_margin: Labels | None = None
) -> LinearFits:
    """Train at every size. The compression sizes are the numbers of rows on the margin."""
    fits = blank_fits(train, sizes)
    support = np.empty(fits.unfinished.shape, dtype=np.int64)
    failure = svm.train(
        train.matrix, train.rows, train.labels, sizes, fits.voters[:, :, 0], support, on_margin
    )
    if failure is None:
        return replace(fits, compression=support, consistent=True, slack=TIE)
    if trials is None:
        raise NotSeparableError("the two classes are not separable by a hyperplane")
    raise NotSeparableError(
        f"trial {trials[failure[0]]} is not separable at size n = {failure[1]}: "
        "use a richer basis, or a learner that allows training errors, such as least squares"
    )
