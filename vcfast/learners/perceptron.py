"""The perceptron as a learner."""

from dataclasses import dataclass

from vcfast import _checks, blocks
from vcfast._types import Floats, Indices
from vcfast.learners.base import Learner
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use


@dataclass(frozen=True, kw_only=True)
class Perceptron(Learner):
    """The textbook perceptron, run afresh at each size until it separates the sample.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    init : {"zero", "random"}
        The starting weights. "random" draws them from N(0, 1), once a trial.
    max_updates : int
        The cap. A fit that reaches it is kept, counted as unfinished and warned of.
    """

    init: str = "zero"
    max_updates: int = 1_000_000

    def __post_init__(self) -> None:
        super().__post_init__()
        _checks.choice("init", self.init, ("zero", "random"))
        object.__setattr__(self, "max_updates", _checks.whole("max_updates", self.max_updates, 0))

    @property
    def facts(self) -> frozenset[str]:
        """The rows that caused updates fix the result, but only in their order."""
        return super().facts | {"consistent", "compresses", "stable"}

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        starts: Floats | float = 0.0
        if self.init == "random":
            starts = streams.normal(Use.LEARNER, 1, train.matrix.shape[1] + 1)
        return blocks.fit_perceptrons(train, sizes, starts, self.max_updates)
