"""The hard-margin SVM as a learner."""

from dataclasses import dataclass

from vcfast import blocks
from vcfast._types import Indices
from vcfast.learners.base import Learner
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams


@dataclass(frozen=True, kw_only=True)
class SVM(Learner):
    """The exact hard-margin SVM. A sample that cannot be separated stops the sweep.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    """

    @property
    def facts(self) -> frozenset[str]:
        """The rows on the margin fix the result, in any order."""
        return super().facts | {"consistent", "compresses", "stable", "order_free", "max_margin"}

    def max_compression(self, features: int) -> int:
        """As many support vectors as weights are enough."""
        return features + 1

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the rows and the active set."""
        return super().scratch_cells(features, n) + 3 * features * min(n, features)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's features."""
        return blocks.fit_svms(train, sizes, streams.trials)
