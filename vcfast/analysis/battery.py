"""The cases on which an audit tries a bound. Each case's trials take about a fifth of a second.

The learners defined here keep a theorem's conditions and are otherwise as bad as they can be. Each
is made for one problem of the battery, and its theory holds only there.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vcfast._utils.types import Flags, Indices
from vcfast.data import load_vowels
from vcfast.learners import (
    SVM,
    BayesOptimal,
    Gibbs,
    LeastSquares,
    Logistic,
    Perceptron,
)
from vcfast.learners.base import Learner, Memory, Needs
from vcfast.learners.box import TightestBox
from vcfast.learners.linear import blank_fits
from vcfast.learners.one_inclusion import LookupFits, OneInclusion
from vcfast.problems import Gaussian, Problem, UnitCube, UnitSquare
from vcfast.problems.box import UnitBox
from vcfast.problems.finite import Finite
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory

_PROPER = frozenset({Fact.IN_CLASS, Fact.CONSISTENT})


@dataclass(frozen=True, kw_only=True)
class WorstThreshold(Learner):
    """Learns the consistent threshold on [0, 1] that is farthest from the target at 1/2."""

    def theory(self, n_features: int) -> Theory:
        """Return a theory of VC dimension 1, since class 1 is always above the threshold."""
        return Theory({*_PROPER, Fact.TARGET_IN_CLASS}, vc_dim=1, is_halfspace=True)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Return thresholds at the worse end of the gap between the classes."""
        x, is_above = train.matrix[train.rows, 0], train.labels == 1
        below = np.maximum.accumulate(np.where(is_above, 0, x), axis=1)[:, sizes - 1]
        above = np.minimum.accumulate(np.where(is_above, x, 1), axis=1)[:, sizes - 1]
        fits = blank_fits(train, sizes)
        fits.voters[..., 0, 0] = -np.where(below + above > 1, above, np.nextafter(below, 1))
        fits.voters[..., 0, 1] = 1
        return fits


@dataclass(frozen=True, kw_only=True)
class _OnPoints(Learner):
    """A learner for a `Finite` problem whose labels are all 0."""

    #: The most points that a concept labels 1. The class has every such concept.
    ones: int
    points: int
    needs = Needs(scaling=False, population=True)

    def theory(self, n_features: int) -> Theory:
        """Return the theory of the class, with its VC dimension and its number of concepts."""
        concepts = sum(math.comb(self.points, k) for k in range(self.ones + 1))
        return Theory(_PROPER, vc_dim=self.ones, class_size=concepts)

    def realizes(self, examples: Examples) -> bool:
        """Return whether all labels are 0, so that the empty concept gives them."""
        return not examples.labels.any()

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory for each fit's labels of the points and of its training examples."""
        fits = len(sizes) * (self.points + int(sizes[-1]) // 4)
        return super().memory(n_features, sizes, outputs)._replace(fits=fits)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Return fits that give class 1 to some of the points unseen at each size."""
        unseen = np.ones((len(train.rows), len(sizes), self.points), dtype=bool)
        for s, n in enumerate(sizes):
            np.put_along_axis(unseen[:, s], train.rows[:, :n], False, axis=1)
        return LookupFits(self._choose(unseen, streams).view(np.uint8), train.matrix)

    @abstractmethod
    def _choose(self, unseen: Flags, streams: Streams) -> Flags: ...


@dataclass(frozen=True, kw_only=True)
class WorstSubset(_OnPoints):
    """A learner that gives class 1 to as many unseen points as its class allows.

    This choice needs the factor log(n / h) of the VC bounds, as Auer and Ortner show in "A new PAC
    bound for intersection-closed concept classes".
    """

    def _choose(self, unseen: Flags, streams: Streams) -> Flags:
        return np.asarray(unseen & (unseen.cumsum(axis=2) <= self.ones))


@dataclass(frozen=True, kw_only=True)
class Guesser(_OnPoints):
    """A learner that guesses each unseen point, and so errs as any would on a random target."""

    def _choose(self, unseen: Flags, streams: Streams) -> Flags:
        return unseen & (streams.uniform(Use.LEARNER, 1, self.points) < 0.5)


class Case(NamedTuple):
    """A problem and a learner, with the sizes and trials of the audit's screening stage."""

    name: str
    problem: Problem
    learner: Learner
    sizes: Sequence[int]
    trials: int
    #: Whether no learner could do better here, which is what a lower bound speaks of.
    is_hard_for_all: bool = False


def battery() -> list[Case]:
    """Return the cases, the hard ones first."""
    return [*_attaining(), *_adversarial(), *_rare_points(), *_noisy(), *_ordinary()]


def _attaining() -> Iterator[Case]:
    """Yield boxes with every face at stake, which attain h / (n + 1) and the scenario bound."""
    sizes = (3, 10, 30, 100, 300, 1000)
    yield Case("tightest interval in [0, 1]", UnitBox([0], [1]), TightestBox(), sizes, 10_000)
    for d, trials in ((2, 4000), (10, 1000)):
        cube = UnitBox(np.zeros(d), np.ones(d))
        yield Case(f"tightest box in [0, 1]^{d}", cube, TightestBox(), sizes[1:], trials)


def _adversarial() -> Iterator[Case]:
    yield Case("worst consistent threshold", UnitCube(1), WorstThreshold(), (3, 10, 30, 300), 8000)
    for ones, points, trials in ((1, 30, 8000), (1, 1000, 400), (10, 300, 1000)):
        # The mean peaks where `ones` points are still unseen, and the tail later.
        rounds = np.log(points / ones) + np.array([-1, -0.4, 0.2, 1, 2, 2.8])
        yield Case(
            f"worst consistent subset, {ones} of {points:,} points",
            Finite(np.arange(points)[:, None], np.zeros(points)),
            WorstSubset(ones=ones, points=points),
            (points * rounds).astype(int).tolist(),
            trials,
        )


def _rare_points() -> Iterator[Case]:
    """Yield cases with a heavy point at the origin, and on each axis one that n draws may miss."""
    for h, n, trials in ((2, 100, 20_000), (10, 100, 10_000), (50, 300, 1000)):
        corners, weights = np.eye(h)[:, 1:], [n - h + 1, *[1] * (h - 1)]
        yield Case(
            f"{h} points, all but one rare, with guesses at the unseen",
            Finite(corners, np.zeros(h), weights=weights),
            Guesser(ones=h, points=h),
            (n // 2, n, 2 * n),
            trials,
            is_hard_for_all=True,
        )
        yield Case(
            f"{h} points, all but one rare, with the SVM",
            Finite(corners, np.arange(h) > 0, weights=weights, scale="none"),
            SVM(),
            (n // 2, n, 2 * n, 4 * n),
            trials // 4,
        )


def _noisy() -> Iterator[Case]:
    for d, sizes, trials in ((1, (10, 100, 1000), 2000), (99, (125, 200, 400), 100)):
        problem = Gaussian(d, noise=0.5)
        yield Case(f"least squares on coin flips, d = {d}", problem, LeastSquares(), sizes, trials)
    # A bound that falls as 1/n towards the training error fails only here, by a part in a thousand.
    flips = Gaussian(1, noise=0.5)
    yield Case("least squares on many coin flips", flips, LeastSquares(), (30_000,), 40)
    noisy, sizes = UnitSquare(noise=0.1), (10, 100, 1000)
    yield Case("logistic regression on the square, 10% noise", noisy, Logistic(), sizes, 1000)


def _ordinary() -> Iterator[Case]:
    square, sizes = UnitSquare(), (10, 30, 100, 300, 1000)
    yield Case("SVM on the square", square, SVM(), sizes, 2000)
    yield Case("perceptron on the square", square, Perceptron(), sizes[:3], 1000)
    yield Case("least squares on the square", square, LeastSquares(), sizes, 1000)
    yield Case("SVM on Gaussian inputs, d = 20", Gaussian(20), SVM(), sizes[1:4], 400)
    yield Case("Gibbs on Gaussian inputs, d = 5", Gaussian(5), Gibbs(), sizes[:3], 300)
    few = Gaussian(2, test_size=500)
    yield Case("Bayes vote on Gaussian inputs, d = 2", few, BayesOptimal(), sizes[:2], 200)
    yield Case("SVM on the vowels", Finite(*load_vowels()), SVM(), sizes, 1000)
    places = np.arange(60)
    thresholds = places >= np.arange(61)[:, None]
    line, graph = Finite(places[:, None], thresholds[30]), OneInclusion(thresholds)
    yield Case("1-inclusion graph of thresholds", line, graph, (3, 10, 30), 2000)
