"""The perceptron as a learner."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import perceptron
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices
from vcfast.learners.base import NO_PROBABILITIES, Learner, Needs
from vcfast.learners.linear import LinearFits, blank_fits, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory


@dataclass(frozen=True, kw_only=True)
class Perceptron(Learner):
    """The textbook perceptron, run afresh at each size until it separates the sample.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    init : {"zero", "random"}
        The starting weights. "random" draws them from N(0, 1), once a trial.
    max_updates : int
        The cap. A fit that reaches it is kept, counted as unfinished and warned of.
    """

    init: str = "zero"
    max_updates: int = 1_000_000
    needs = Needs(outputs=NO_PROBABILITIES)

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("init", self.init, ("zero", "random"))
        object.__setattr__(self, "max_updates", checks.whole("max_updates", self.max_updates, 0))

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a compression scheme: the rows that caused updates, in order."""
        theory = linear_theory(self.basis, n_features)
        return theory.plus(Fact.CONSISTENT, Fact.COMPRESSES, Fact.STABLE)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        starts: Floats | float = 0.0
        if self.init == "random":
            starts = streams.normal(Use.LEARNER, 1, train.matrix.shape[1] + 1)
        return fit_perceptrons(train, sizes, starts, self.max_updates)


def fit_perceptrons(
    train: Examples, sizes: Indices, starts: Floats | float, max_updates: int
) -> LinearFits:
    """Return fits from `starts` at every size. The compression sizes count the updates."""
    fits = blank_fits(train, sizes)
    weights, updates = fits.voters[:, :, 0], np.empty(fits.unfinished.shape, dtype=np.int64)
    weights[:] = starts
    unfinished = fits.unfinished.view(np.uint8)
    perceptron.train(
        train.matrix, train.rows, train.labels, sizes, max_updates, weights, updates, unfinished
    )
    return replace(fits, compression=updates, consistent=True)
