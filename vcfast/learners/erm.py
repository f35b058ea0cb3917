"""Empirical risk minimization: the member of a class with the fewest training errors."""

import math
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import erm, interrupts
from vcfast._utils import checks, hashing
from vcfast._utils.types import Flags, Floats, Indices, Settings
from vcfast._utils.values import Value
from vcfast.learners import concepts as listed
from vcfast.learners.base import Draw, Learner, Memory, Needs
from vcfast.learners.box import BoxFits
from vcfast.learners.counting import Tally, TallyFits
from vcfast.learners.linear import blank_fits, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory

_NEEDS = Needs(scaling=False, all_sizes=False, outputs=("labels",))


@dataclass(frozen=True, init=False, eq=False, repr=False)
class ERM(Value, Learner):
    """Exact empirical risk minimization: the member of a class with the fewest training errors.

    It gives labels, and no scores for an AUC.

    Parameters
    ----------
    concepts : "stumps", "intervals", or array-like of shape (concepts, rows)
        A stump is a threshold on any one input, with class 1 on either side; a replay has its
        `weights`. An interval has class 1 inside, and takes a problem with one input; a replay's
        `model` has its `low` and `high`. Both cut halfway between two examples, and take the lowest
        cut among equals. A matrix has each concept's labels, 0 or 1, for the rows of a `Finite`
        problem, and the first among equals wins.

    Notes
    -----
    A matrix needs only how often each row came with each label. Its first 1,000 examples, or 40 for
    each row if that is more, are those that any other learner gets. The rest are drawn as counts,
    so they depend on the sweep's sizes.

    Examples
    --------
    >>> import vcfast
    >>> curve = vcfast.sweep(vcfast.UnitCube(1, noise=0.2), vcfast.ERM("stumps"), [100], 10_000)
    >>> curve.values("excess").mean().round(2).item()
    0.01
    """

    concepts: str | Flags = field(kw_only=False)
    _dimension: int | None = field(kw_only=False)

    def __init__(self, concepts: str | ArrayLike) -> None:
        chosen: str | Flags
        if isinstance(concepts, str):
            what = "concepts, unless it is a matrix,"
            chosen, dimension = checks.choice(what, concepts, ("stumps", "intervals")), None
        else:
            chosen = listed.distinct_concepts(concepts)
            dimension = listed.vc_dim(chosen)
        object.__setattr__(self, "concepts", chosen)
        object.__setattr__(self, "_dimension", dimension)

    def __repr__(self) -> str:
        if isinstance(self.concepts, str):
            return f"ERM({self.concepts!r})"
        return "<ERM of {:,} concepts on {:,} rows>".format(*self.concepts.shape)

    @property
    def needs(self) -> Needs:
        """A matrix of concepts takes a population, and only the counts of a sample."""
        if isinstance(self.concepts, str):
            return _NEEDS
        return replace(_NEEDS, numbers_only=False, population=True, counts=True, all_sizes=True)

    def settings(self) -> Settings:
        """Return the learner's name, and the name or else a hash of its concepts."""
        if isinstance(self.concepts, str):
            return {"learner": type(self).__name__, "class": self.concepts}
        return {"learner": type(self).__name__, "concepts": hashing.digest(self.concepts)}

    def prepare(self, draw: Draw, sizes: Indices) -> Learner:
        """Return the learner, or refuse inputs on which its concepts are not defined."""
        matrix = draw(0, 1).matrix
        if not isinstance(self.concepts, str):
            listed.require_same_rows(self.concepts, matrix)
        elif self.concepts == "intervals" and matrix.shape[1] > 1:
            raise ValueError(
                f"ERM('intervals') takes one input, and the problem has {matrix.shape[1]:,}: "
                "'stumps' takes any number"
            )
        return self

    def theory(self, n_features: int) -> Theory:
        """Return the theory of the class. The fit is consistent where the problem is realizable."""
        facts = {Fact.IN_CLASS, Fact.MINIMIZES}
        if not isinstance(self.concepts, str):
            return Theory(facts, vc_dim=self._dimension or None, class_size=len(self.concepts))
        if self.concepts == "intervals":
            return Theory({*facts, Fact.HAS_BOXES, Fact.HAS_HALFSPACES}, vc_dim=2, is_box=True)
        if n_features == 1:
            return linear_theory(None, 1).plus(*facts, Fact.STUMPS)
        return Theory({*facts, Fact.STUMPS}, vc_dim=_stumps_vc_dim(n_features), is_halfspace=True)

    def realizes(self, examples: Examples) -> bool:
        """Return whether some concept gives one trial's labels."""
        best = self.best_fit(examples, np.ones(examples.rows.shape[1]))
        return not best.count_errors(examples, best.limits_for_all(examples)).any()

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory for sorting one input, or for each concept's errors."""
        usual = super().memory(n_features, sizes, outputs)
        if isinstance(self.concepts, str):
            return usual._replace(fits=usual.fits + int(sizes[-1]))
        concepts, rows = self.concepts.shape
        return Memory(len(sizes) * (concepts + 6 * rows), self.concepts.size)

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Find the best concept for each prefix of each trial."""
        if not isinstance(self.concepts, str):
            return self.fit_tally(Tally.of(train, sizes), streams)
        return self._scan(train, None, sizes)

    def fit_tally(self, tally: Tally, streams: Streams) -> Fits:
        """Find the best of a matrix of concepts, for each sample's counts."""
        return TallyFits(self._best_listed(tally.ones - tally.zeros), tally)

    def best_fit(self, examples: Examples, mass: Floats) -> Fits:
        """Return the best concept for one trial's examples, where example i counts `mass[i]`."""
        if isinstance(self.concepts, str):
            return self._scan(examples, mass, np.array([len(mass)]))
        gains = np.where(examples.labels[0] == 1, mass, -mass)
        by_row = np.bincount(examples.rows[0], gains, len(examples.matrix))
        return listed.LookupFits(
            self._best_listed(by_row[None, None]).view(np.uint8), examples.matrix
        )

    def _best_listed(self, gains: np.ndarray) -> Flags:
        """Return the concepts whose rows of class 1 gain the most. Whole gains sum exactly."""
        concepts = np.asarray(self.concepts)
        totals = gains.reshape(-1, gains.shape[2]).astype(float) @ concepts.T.astype(float)
        return np.asarray(concepts[totals.argmax(axis=1).reshape(gains.shape[:2])])

    def _scan(self, train: Examples, mass: Floats | None, sizes: Indices) -> Fits:
        """Return the stumps or the intervals whose examples of class 1 gain the most."""
        given, shape = (train.matrix, train.rows, train.labels, mass), (len(train.rows), len(sizes))
        if isinstance(self.concepts, str) and self.concepts == "intervals":
            ends = np.empty((*shape, 2))
            erm.intervals(*given, sizes, ends)
            return BoxFits(ends[..., None])
        fits, best = blank_fits(train, sizes), np.full(shape, -np.inf)
        for column in range(train.matrix.shape[1]):
            interrupts.poll()
            erm.stumps(*given, sizes, column, best, fits.voters[:, :, 0])
        if mass is None:  # a stump errs on the ones that it does not gain
            added = np.add.reduceat(
                train.labels[:, : sizes[-1]], np.append(0, sizes[:-1]), 1, np.int64
            )
            fits.mistakes = added.cumsum(axis=1) - best.astype(np.int64)
        return fits


def _stumps_vc_dim(inputs: int) -> int:
    """Return the largest h with C(h, h // 2) <= 2 * inputs.

    Each input gives at most two sets of any one size. For the proof that this is exact, see
    Leboeuf, LeBlanc and Marchand, "Decision Trees as Partitioning Machines to Characterize their
    Generalization Properties" (2020).
    """
    return next(h for h in count(2) if math.comb(h + 1, (h + 1) // 2) > 2 * inputs)
