"""What a sweep asks of a problem."""

from abc import ABC, abstractmethod
from collections.abc import Set
from typing import Any

import numpy as np

from vcfast._types import Floats, Settings
from vcfast.samples import Fits, Luck, Sample
from vcfast.streams import Streams
from vcfast.theory import Fact


class Problem(ABC):
    """A source of labelled examples."""

    #: The number of inputs.
    d: int
    #: The number of classes. Their codes run from 0.
    n_classes = 2
    #: The most test examples that a trial has.
    test_rows: int
    #: What holds here; by default, nothing.
    facts: Set[Fact] = frozenset()
    #: Whether a halfspace can be scored without test examples.
    exact = False
    #: The rows that all trials draw from, if they are finite.
    matrix: Floats | None = None
    #: The largest training sample, if there is one.
    max_size: int | None = None

    def table_luck(self) -> Luck | None:
        """Describe the rows that all trials share, which are themselves just one sample."""
        if self.matrix is None:
            return None
        return Luck(self.test_rows / len(self.matrix), len(self.matrix))

    def prepare(self, wants_scaling: bool) -> "Problem":
        """Return the problem as a learner will see it."""
        return self

    def for_estimator(self) -> "Problem":
        """Return the problem as an estimator will see it. A table gives the user's own rows."""
        return self.prepare(wants_scaling=False)

    @abstractmethod
    def settings(self) -> Settings:
        """Say what sets this problem apart from others of its class."""

    @abstractmethod
    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n training examples for each trial; a smaller n gives a prefix of them."""

    @abstractmethod
    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw m points for each trial that spread over the inputs."""

    def score(self, sample: Sample, fits: Fits) -> Floats:
        """Give each fit's error rate."""
        assert sample.test is not None
        counts = sample.test.counts[:, None]
        wrong = fits.count_errors(sample.test, np.broadcast_to(counts, fits.unfinished.shape))
        return np.asarray(wrong / counts)


def behaves_as(problem: Problem, parent: type[Any]) -> bool:
    """Whether a problem draws and scores as its parent does, and so inherits what holds of that."""
    return type(problem).draw is parent.draw and type(problem).score is parent.score
