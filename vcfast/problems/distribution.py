"""A problem that is a user's plain function."""

from collections.abc import Callable, Iterable, Set
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from vcfast._kernels import interrupts
from vcfast._utils import checks, hashing
from vcfast._utils.types import Floats, Labels, Settings
from vcfast.exceptions import located, name_of
from vcfast.problems.base import Problem
from vcfast.problems.halfspace import TEST_POINTS
from vcfast.samples import Examples, Sample
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory, declared_facts

#: A training sample comes in calls for this many rows, and then for as many as there are so far.
#: So its first rows are the same whatever its size, however `sample` uses its generator.
_FIRST_CALL = 256
#: The number of calls of `sample` on which independence is tested.
_CHECK_CALLS = 32
#: The chance, in each tail of each test, that independent draws are rejected.
_FALSE_ALARM = 1e-8
_FACTS = {
    "independent": Fact.INDEPENDENT,
    "noise_free": Fact.CLEAN_LABELS,
    "target_in_class": Fact.TARGET_IN_CLASS,
    "halfspace": Fact.HALFSPACE_TARGET,
}


class Distribution(Problem):
    """A problem from a plain function.

    Parameters
    ----------
    sample : callable
        ``sample(rng, n)`` gives X of shape (n, inputs) and n labels, as 0/1, booleans or -1/+1. It
        must draw independently from one fixed distribution, with all its randomness from `rng`. A
        trial's examples come from several calls, so do not choose a target inside it.
    error : callable, optional
        ``error(model)`` gives the true error of what the learner gave: a halfspace's weights, bias
        first; a fitted estimator; a box, with `low` and `high`; whatever a `LearningRule` returned;
        or else a function that predicts.
    best_error : float, optional
        The error of the best member of the learner's class, from which the "excess" is counted.
    test_size : int
        The fresh points in each trial that estimate the error, if there is no `error`.
    facts : list of str
        What you declare, beside "independent" draws:

        - "noise_free": the inputs determine the label.
        - "halfspace": a halfspace of the inputs gives the labels, without noise.
        - "target_in_class": the learner's class contains the target.

    Examples
    --------
    >>> import vcfast
    >>> def disc(rng, n):
    ...     X = rng.uniform(-1, 1, (n, 2))
    ...     return X, (X**2).sum(axis=1) < 0.5
    >>> svm = vcfast.SVM(basis=vcfast.Polynomial(2))
    >>> vcfast.sweep(vcfast.Distribution(disc), svm, [200], n_jobs=1).errors.mean().round(2).item()
    0.01
    """

    facts = frozenset({Fact.OTHER_TARGET})

    def __init__(
        self,
        sample: Callable[[np.random.Generator, int], Any],
        *,
        error: Callable[[Any], float] | None = None,
        best_error: float | None = None,
        test_size: int = TEST_POINTS,
        facts: Iterable[str] = (),
    ) -> None:
        self._sample = checks.function("sample", sample, "rng", "n")
        #: The user's function from what a learner gave to its exact error.
        self.exact_error = None if error is None else checks.function("error", error, "model")
        self.best_error = (
            None if best_error is None else checks.real("best_error", best_error, 0, 1)
        )
        self.user_functions = [sample] if error is None else [sample, error]
        self.test_rows = checks.whole("test_size", test_size)
        #: The facts that rest on the user's word.
        self.declared = declared_facts(facts, _FACTS) | {Fact.INDEPENDENT}

    def contents(self) -> Any:
        """Return the user's functions and options, without calling any function."""
        options = self.test_rows, self.declared, self.best_error
        return self.user_functions, options, hashing.subclass_parts(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({name_of(self._sample)})"

    def is_exact_for(self, theory: Theory) -> bool:
        """Return whether the user gave an `error` function, which serves any learner."""
        return self.exact_error is not None

    def error_of_best(self, theory: Theory) -> float | None:
        """Return the user's `best_error`, whatever the learner."""
        return self.best_error

    @cached_property
    def d(self) -> int:  # type: ignore[override]
        """The number of inputs."""
        try:
            X, _ = self._sample(np.random.default_rng(0), _FIRST_CALL)
            return max(1, np.shape(X)[1])
        except Exception:  # the first trial meets the same fault, and says where
            return 1

    @cached_property
    def _sample_check(self) -> "_SampleCheck":
        return _SampleCheck(self)

    @property
    def contradicted(self) -> Set[Fact]:
        """The declared facts that a check of `sample`, before any trial, shows to be false."""
        return set() if self._sample_check.seems_independent else {Fact.INDEPENDENT}

    @property
    def has_signed_labels(self) -> bool:
        """Whether the user wrote the labels as -1 and +1."""
        return self._sample_check.has_signed_labels

    def settings(self) -> Settings:
        """Return the names of the user's functions, and the test size."""
        return {
            "sample": name_of(self._sample),
            "error": self.exact_error and name_of(self.exact_error),
            "test_size": self.test_rows,
        }

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n training examples for each trial, and fresh test points if asked."""
        calls = [_FIRST_CALL]
        while sum(calls) < n:
            calls.append(sum(calls))
        train = self._examples(streams, Use.TRAINING, calls, n, n)
        if not with_test:
            return Sample(train, None)
        return Sample(train, self._examples(streams, Use.TEST, [self.test_rows], self.test_rows, n))

    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw m centres for each trial, by calling `sample`."""
        return self._examples(streams, Use.CENTRES, [m], m, m).matrix.reshape(-1, m, self.d)

    def _examples(
        self, streams: Streams, use: Use, calls: list[int], count: int, n: int
    ) -> Examples:
        """Return the first `count` rows from calls of `sample`. Error messages name size n."""
        points = np.empty((len(streams.trials), count, self.d))
        labels = np.empty(points.shape[:2], dtype=np.uint8)
        for t, trial in enumerate(streams.trials):
            interrupts.poll()
            rng, start = streams.generator(use, trial), 0
            for rows in calls:
                with located(self._who, trial, n):
                    X, y, _ = self._call(rng, rows)
                # A call may give one class and then the other, and a prefix must be a fair sample.
                kept = (
                    rng.permutation(rows)[: count - start] if use is Use.TRAINING else slice(None)
                )
                points[t, start : start + rows], labels[t, start : start + rows] = X[kept], y[kept]
                start += rows
        return Examples.stacked(points, labels)

    @property
    def _who(self) -> str:
        return f"sample ({name_of(self._sample)})"

    def _call(self, rng: np.random.Generator, rows: int) -> tuple[Floats, Labels, Any]:
        """Call `sample`, and return the checked inputs, the class codes and the original labels."""
        drawn = self._sample(rng, rows)
        if not isinstance(drawn, tuple | list) or len(drawn) != 2:
            raise ValueError(f"it must give the pair X, y, not {type(drawn).__name__}")
        X = checks.trainable("X", checks.floats("X", drawn[0]))
        if X.shape != (rows, self.d):
            raise ValueError(
                f"asked for {rows:,} rows, it must give X of shape {rows, self.d}, not {X.shape}"
            )
        return X, checks.binary_labels(drawn[1], rows), drawn[1]


class _SampleCheck:
    """A check of `sample` before any trial, from a few calls with a fixed seed."""

    def __init__(self, problem: Distribution) -> None:
        self.seems_independent, self.has_signed_labels = True, False
        rng = np.random.default_rng(0)
        try:
            X, y, given = problem._call(np.random.default_rng(0), _FIRST_CALL)
            calls = (problem._call(rng, _FIRST_CALL) for _ in range(_CHECK_CALLS))
            inputs, labels = map(
                np.array, zip(*((X[:, 0].copy(), y) for X, y, _ in calls), strict=True)
            )
        except Exception:  # a trial that meets the same fault says where
            return
        if not (np.array_equal(inputs[0], X[:, 0]) and np.array_equal(labels[0], y)):
            raise ValueError(
                f"{problem._who} gave two samples for one rng, so no seed could repeat a sweep: "
                "take all randomness from rng, as in scipy's rvs(random_state=rng)"
            )
        self.has_signed_labels = bool(np.min(given) < 0)
        is_high = inputs > np.median(inputs)
        self.seems_independent = all(map(_is_binomial, (labels == 1, is_high, is_high == labels)))


def _is_binomial(events: np.ndarray) -> bool:
    """Return whether the counts of events vary between calls as independent draws would.

    Fixed class sizes make them vary less; a new target for each call, or a chain, more.
    """
    (calls, rows), counts, share = events.shape, events.sum(axis=1), events.mean()
    variance = rows * share * (1 - share)
    if variance < 5:  # too rare for the chi-squared law
        return True
    below = special.chdtr(calls - 1, np.sum((counts - counts.mean()) ** 2) / variance)
    return bool(_FALSE_ALARM < below < 1 - _FALSE_ALARM)
