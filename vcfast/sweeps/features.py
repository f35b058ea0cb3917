"""Turn a problem's inputs into the features that a learner trains on."""

from dataclasses import replace
from functools import partial

import numpy as np

from vcfast import _checks
from vcfast._types import Floats
from vcfast.learners import Learner
from vcfast.problems import Problem
from vcfast.samples import Examples
from vcfast.streams import Streams


class Features:
    """A learner's basis on one problem. A table is expanded once, unless each trial's differs."""

    def __init__(self, problem: Problem, learner: Learner, key: tuple[int, int]) -> None:
        self.problem, self.basis, self.key = problem, learner.basis, key
        self.count = learner.n_features(problem.d)
        #: The features of all a table's rows, where the trials share them.
        self.table: Floats | None = None
        if problem.matrix is not None and not (self.basis is not None and self.basis.fresh):
            self.table = problem.matrix
            if self.basis is not None:
                _checks.reserve("the table's features", 8 * len(problem.matrix) * self.count)
                self.table = self.of_points(range(1), problem.matrix[None])[0]
            if learner.needs.numbers_only:
                _checks.trainable("the table's features", self.table)

    @property
    def cells_for_each_row(self) -> int:
        """How many numbers a trial holds for each of its examples."""
        if self.table is not None:
            return 2
        return 1 + self.problem.d + (0 if self.basis is None else self.count)

    def of_examples(self, trials: range, examples: Examples) -> Examples:
        """Expand a batch's examples."""
        if self.basis is None:
            return examples
        if self.table is not None:
            return replace(examples, matrix=self.table, columns=None)
        features = self.of_points(trials, examples.matrix[examples.rows])
        stacked = Examples.stacked(_checks.trainable("the features", features), examples.labels)
        rows = np.where(examples.rows < 0, -1, stacked.rows)
        return replace(stacked, rows=rows, n_classes=examples.n_classes)

    def of_points(self, trials: range, points: Floats) -> Floats:
        """Expand points of shape (trials, n, inputs)."""
        if self.basis is None:
            return points
        streams = Streams(self.key, trials if self.basis.fresh else range(1))
        return self.basis.expand(points, partial(self.problem.draw_centres, streams))
