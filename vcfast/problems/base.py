"""The interface between a sweep and a problem."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from vcfast._utils import hashing
from vcfast._utils.types import Floats, Settings
from vcfast._utils.values import Value, brief
from vcfast.bounds.assumptions import is_met
from vcfast.learners import Learner
from vcfast.samples import Fits, Sample
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory


class Problem(Value, ABC):
    """A source of labelled examples.

    A subclass sets `d` and `test_rows`, and defines `settings`, `draw` and `draw_centres`.

    Labels are 0 and 1, unless it sets `n_classes`.

    Attributes
    ----------
    d : int
        The number of inputs.
    test_rows : int
        The most test examples that a trial has.
    facts : set of Fact
        What is known to hold of the examples; by default, nothing.
    """

    d: int
    #: The number of classes. Their codes run from 0.
    n_classes = 2
    test_rows: int
    facts: Set[Fact] = frozenset()
    #: The rows that all trials draw from, if they are finite.
    matrix: Floats | None = None
    #: The largest training sample, if there is one.
    max_size: int | None = None
    #: The least error of any classifier, which is that of the target; None where it is unknown.
    bayes_error: float | None = None
    #: The user's plain functions that the problem calls, which identify it in a checkpoint.
    user_functions: Sequence[object] = ()

    def contents(self) -> Any:
        """Return the settings, and the user's functions and attributes that those leave out."""
        return self.settings(), self.user_functions, hashing.subclass_parts(self)

    def __repr__(self) -> str:
        return self._as_call(**self.settings())

    def _as_call(self, *arguments: object, **options: object) -> str:
        """Return the text of a constructor call with these arguments."""
        named = (f"{name}={brief(value):.60}" for name, value in options.items())
        return f"{type(self).__name__}({', '.join([*map(brief, arguments), *named])})"

    def is_exact_for(self, theory: Theory) -> bool:
        """Return whether `score` needs no test examples for the fits of a learner."""
        return False

    def error_of_best(self, theory: Theory) -> float | None:
        """Return the least error of a member of a learner's class; None where it is unknown."""
        return self.bayes_error if is_met("target_in_class", theory.facts) else None

    def prepare(self, learner: Learner) -> "Problem":
        """Return the problem with its inputs as this learner needs them, such as scaled."""
        return self

    @abstractmethod
    def settings(self) -> Settings:
        """Return the values that tell this problem from others of its class."""

    @abstractmethod
    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n training examples for each trial; a smaller n gives a prefix of them.

        Parameters
        ----------
        streams : Streams
            The source of all randomness.
        n : int
            The largest training size.
        with_test : bool
            Whether the `Sample` that it returns needs test examples.
        """

    @abstractmethod
    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw m points for each trial that spread over the inputs.

        Parameters
        ----------
        streams : Streams
            The source of all randomness.
        m : int
            The number of centres that a radial basis needs.
        """

    def score(self, sample: Sample, fits: Fits) -> Floats:
        """Return each fit's error rate, of shape (trials, sizes)."""
        assert sample.test is not None
        counts = fits.limits_for_all(sample.test)
        return np.asarray(fits.count_errors(sample.test, counts) / counts)


def behaves_as(problem: Problem, parent: type[Any]) -> bool:
    """Return whether a problem keeps a parent's `draw` and `score`, and with them its facts."""
    return type(problem).draw is parent.draw and type(problem).score is parent.score
