"""The 1-inclusion graph predictor, for a concept class that is given as a list.

Each fit is a lookup table, with a label for each row of a `Finite` problem.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from vcfast._kernels import one_inclusion
from vcfast._utils import hashing
from vcfast._utils.types import Flags, Indices, Settings
from vcfast._utils.values import Value
from vcfast.learners.base import NO_PROBABILITIES, Learner, Memory, Needs
from vcfast.learners.concepts import (
    LookupFits,
    as_words,
    distinct_concepts,
    first_duplicates,
    some_concept_gives,
    vc_dim,
)
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory


@dataclass(frozen=True, init=False, eq=False, repr=False)
class OneInclusion(Value, Learner):
    """The 1-inclusion graph predictor of Haussler, Littlestone and Warmuth.

    Its mean error is at most h / (n + 1) for every target in the class. Nothing is proved of its
    quantiles, and it may predict labels that no one concept gives.

    Parameters
    ----------
    concepts : array-like of shape (concepts, rows)
        Each concept's labels, 0 or 1, for the rows of a `Finite` problem, in which identical rows
        are one point. One concept must be that problem's labels. The VC dimension h is computed
        from them, and a class is refused if that would take over a few seconds.

    Examples
    --------
    >>> import numpy as np, vcfast
    >>> thresholds = np.arange(20) >= np.arange(21)[:, None]
    >>> problem = vcfast.Finite(np.arange(20)[:, None], thresholds[8])
    >>> vcfast.sweep(problem, vcfast.OneInclusion(thresholds), [9]).vc_dim
    1
    """

    concepts: Flags = field(kw_only=False)
    _dimension: int = field(kw_only=False)
    needs = Needs(
        numbers_only=False,
        scaling=False,
        all_sizes=False,
        population=True,
        outputs=NO_PROBABILITIES,
    )

    def __init__(self, concepts: ArrayLike) -> None:
        # Sorted, so that the order in which they are listed does not direct the graph's edges.
        distinct = distinct_concepts(concepts)
        distinct = distinct[np.lexsort(np.packbits(distinct, axis=1).T[::-1])]
        if (dimension := vc_dim(distinct)) is None:
            raise ValueError(
                "concepts is too rich a class to find its VC dimension, with {:,} concepts on {:,} "
                "rows: use fewer rows".format(*distinct.shape)
            )
        object.__setattr__(self, "concepts", distinct)
        object.__setattr__(self, "_dimension", dimension)

    def __repr__(self) -> str:
        return "<OneInclusion of {:,} concepts on {:,} rows>".format(*self.concepts.shape)

    def theory(self, n_features: int) -> Theory:
        """Return the leave-one-out theory. A fit need not be a member of the concept class."""
        facts = {Fact.CONSISTENT, Fact.LEAVE_ONE_OUT}
        return Theory(facts, vc_dim=self._dimension or None, class_size=len(self.concepts))

    def realizes(self, examples: Examples) -> bool:
        """Return whether some concept gives one trial's labels."""
        return some_concept_gives(self.concepts, examples)

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, with each fit's labels of all rows and of its training examples."""
        fits = len(sizes) * int(self.concepts.shape[1] + sizes[-1])
        return super().memory(n_features, sizes, outputs)._replace(fits=fits)

    def settings(self) -> Settings:
        """Return the learner's name and a hash of the concepts."""
        return {"learner": type(self).__name__, "concepts": hashing.digest(self.concepts)}

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Predict a label for every row, from each prefix of each trial."""
        predicted = np.empty((len(train.rows), len(sizes), self.concepts.shape[1]), dtype=np.uint8)
        concepts, first = as_words(self.concepts), first_duplicates(train.matrix)
        rows = first[train.rows]
        one_inclusion.predict(concepts, self._dimension, rows, train.labels, sizes, predicted)
        return LookupFits(predicted[..., first], train.matrix)
