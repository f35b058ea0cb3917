"""The Bayesian learners: one draw from the posterior, and a vote among many."""

from dataclasses import dataclass, replace

import numpy as np

from vcfast._kernels import gibbs
from vcfast._utils import checks
from vcfast._utils.types import Indices
from vcfast.learners.base import NO_PROBABILITIES, PREVIEW_ROWS, Draw, Learner, Memory, Needs
from vcfast.learners.linear import LinearFits, blank_fits, linear_theory
from vcfast.learners.svm import fit_svms, require_comparable_scales
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory

#: The kernel that counts errors holds each voter's scores for this many rows at a time.
_SCORED_ROWS = 64


@dataclass(frozen=True, kw_only=True)
class Gibbs(Learner):
    """A random halfspace among those that fit the sample, under a N(0, 1) prior on the weights.

    A sample that cannot be separated raises `NotSeparableError`.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    """

    needs = Needs(outputs=NO_PROBABILITIES)

    def prepare(self, draw: Draw, sizes: Indices) -> Learner:
        """Return the learner, or refuse features on which the chain's SVM start would be wrong."""
        require_comparable_scales(draw(0, min(int(sizes[-1]), PREVIEW_ROWS)))
        return self

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a posterior draw. The normal prior holds only without a basis."""
        theory = linear_theory(self.basis, n_features).plus(Fact.CONSISTENT, Fact.POSTERIOR)
        return theory.plus(Fact.NORMAL_PRIOR) if self.basis is None else theory

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Draw weights from the posterior, for each prefix of each trial's features."""
        return draw_posterior(train, sizes, streams, 1)


@dataclass(frozen=True, kw_only=True)
class BayesOptimal(Gibbs):
    """The majority vote of `Gibbs` draws. A finite vote only approximates the Bayes learner.

    Parameters
    ----------
    basis : Polynomial or InverseMultiquadric, optional
        A feature map to apply first. By default the learner takes the inputs as they are.
    draws : int
        The number of voters. A tie goes to class 1.
    """

    draws: int = 101
    needs = Needs(outputs=NO_PROBABILITIES)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "draws", checks.whole("draws", self.draws, 1, 100_000))

    def theory(self, n_features: int) -> Theory:
        """Return the theory of a vote: not a halfspace, and it takes three to improve on one."""
        theory = super().theory(n_features)
        if self.draws > 1 or self.basis is not None:
            theory = replace(theory, is_halfspace=False).minus(Fact.IN_CLASS)
        return theory.plus(Fact.VOTE) if self.draws >= 3 else theory

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with the voters' weights and their scores."""
        fits = self.draws * len(sizes) * (n_features + _SCORED_ROWS + 1)
        return super().memory(n_features, sizes, outputs)._replace(fits=fits)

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
