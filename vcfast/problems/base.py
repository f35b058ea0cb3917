"""What a sweep asks of a problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence, Set
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast._utils.types import Floats, Settings
from vcfast._utils.values import Value, brief
from vcfast.learners import Learner
from vcfast.samples import Examples, Fits, Luck, Sample
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory


class Problem(Value, ABC):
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
    #: What a user declares of it, and those declarations that a first look shows to be false.
    declared: Set[Fact] = frozenset()
    contradicted: Set[Fact] = frozenset()
    #: A user's function from what a learner gave to its exact error.
    exact_error: Callable[[Any], float] | None = None
    #: The user's plain functions that it calls.
    own_functions: Sequence[Callable[..., Any]] = ()
    #: Whether the user wrote its labels as -1 and +1, which become the codes 0 and 1.
    has_signed_labels = False

    def _contents(self) -> Any:
        """Nothing says that the settings of a user's own class tell all its members apart."""
        return self._definition() if checks.is_ours(type(self)) else id(self)

    def _definition(self) -> Any:
        return self.settings()

    def __repr__(self) -> str:
        return self._as_call(**self.settings())

    def _as_call(self, *arguments: object, **options: object) -> str:
        """Write the call that makes this problem."""
        named = (f"{name}={brief(value):.60}" for name, value in options.items())
        return f"{type(self).__name__}({', '.join([*map(brief, arguments), *named])})"

    def is_exact_for(self, theory: Theory) -> bool:
        """Whether it can give the true error of such a learner's fits."""
        return self.exact and theory.is_halfspace

    def whole_population(self) -> Examples | None:
        """Give, as one trial, all the examples that can be drawn, if they are its test set too."""
        return None

    def refuse_metrics(self) -> None:
        """Raise if its test examples would give wrong metrics."""
        return

    def table_luck(self) -> Luck | None:
        """Describe the rows that all trials share, which are themselves just one sample."""
        if self.matrix is None:
            return None
        return Luck(self.test_rows / len(self.matrix), len(self.matrix))

    def for_learner(self, learner: Learner) -> "Problem":
        """Return the problem with the values that this learner gets, before any scaling."""
        return self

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
        counts = fits.limits_for_all(sample.test)
        return np.asarray(fits.count_errors(sample.test, counts) / counts)


def behaves_as(problem: Problem, parent: type[Any]) -> bool:
    """Whether a problem draws and scores as its parent does, and so inherits what holds of that."""
    return type(problem).draw is parent.draw and type(problem).score is parent.score
