"""The Bayesian learners: one draw from the posterior, and a vote among many."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast import _checks
from vcfast._kernels import gibbs
from vcfast._types import Indices
from vcfast.learners.base import Learner
from vcfast.learners.linear import LinearFits, blank_fits
from vcfast.learners.svm import fit_svms
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use


@dataclass(frozen=True, kw_only=True)
class Gibbs(Learner):
    """One draw from the N(0, 1) prior, restricted to the weights that fit the sample.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    """

    @property
    def facts(self) -> frozenset[str]:
        """Its prior is over halfspaces of the inputs only where there is no basis."""
        prior = {"normal_prior"} if self.basis is None else set()
        return super().facts | {"consistent", "posterior"} | prior

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Draw for each prefix of each trial's features."""
        return draw_posterior(train, sizes, streams, 1)


@dataclass(frozen=True, kw_only=True)
class BayesOptimal(Gibbs):
    """The majority vote of `Gibbs` draws. A finite vote only approximates the Bayes learner.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
    draws : int
        The number of voters. A tie goes to class 1.
    """

    draws: int = 101

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "draws", _checks.whole("draws", self.draws, 1, 100_000))

    @property
    def facts(self) -> frozenset[str]:
        """A vote is not a halfspace, and it takes three voters to improve on one."""
        facts = super().facts if self.is_halfspace else super().facts - {"in_class"}
        return facts | {"vote"} if self.draws >= 3 else facts

    @property
    def is_halfspace(self) -> bool:
        """Only a lone voter is one."""
        return self.draws == 1 and super().is_halfspace

    def cells(self, features: int, sizes: Indices) -> int:
        """Count the voters' weights and their scores."""
        return self.draws * super().cells(features + 64, sizes)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Draw the voters for each prefix of each trial's features."""
        return draw_posterior(train, sizes, streams, self.draws)


def draw_posterior(train: Examples, sizes: Indices, streams: Streams, draws: int) -> LinearFits:
    """Draw consistent weights from the N(0, 1) prior at every size."""
    fits = blank_fits(train, sizes, draws)
    out, stuck = np.empty_like(fits.voters[:, 0]), np.empty(len(train.rows), dtype=np.uint8)
    for s, n in enumerate(sizes.tolist()):
        # The chain is chaotic: a start that kept the rounding of other sizes would depend on them.
        starts = fit_svms(train, sizes[s : s + 1], streams.trials).voters[:, 0, 0]
        address = replace(streams, draw=n).address(Use.LEARNER)
        gibbs.sample(address, train.matrix, train.rows, train.labels, n, starts, out, stuck)
        fits.voters[:, s], fits.unfinished[:, s] = out, stuck
    return replace(fits, consistent=True)
