"""A learner that is a user's plain function."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vcfast._kernels import interrupts
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices, Labels, Settings
from vcfast._utils.values import Value
from vcfast.exceptions import located, name_of
from vcfast.learners.base import NO_PROBABILITIES, PYTHON_NEEDS, Draw, Learner, Needs
from vcfast.learners.linear import blank_fits, linear_theory
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory, declared_facts

_FACTS = {
    "in_class": Fact.IN_CLASS,
    "target_in_class": Fact.TARGET_IN_CLASS,
    "has_halfspaces": Fact.HAS_HALFSPACES,
    "has_boxes": Fact.HAS_BOXES,
    "consistent": Fact.CONSISTENT,
    "erm": Fact.MINIMIZES,
    "stable": Fact.STABLE,
    "order_free": Fact.ORDER_FREE,
    "convex": Fact.CONVEX,
    "max_margin": Fact.MAX_MARGIN,
    "leave_one_out": Fact.LEAVE_ONE_OUT,
}


class LearningRule(Value, Learner):
    """A learner from a plain function.

    Parameters
    ----------
    fit : callable
        ``fit(X, y, rng)`` gets a matrix of floats, labels 0 and 1, and a NumPy generator for any
        randomness. A small sample may have only one class, and a table's rows are unscaled unless
        you set its `scale`. It must always return the same kind of model:

        - weights, bias first, which get exact errors wherever a built-in halfspace does;
        - a function from a matrix to its rows' labels, or an object with such a `predict`.
    vc_dim, max_compression_size, class_size : int, optional
        The constants that bounds ask for.
    facts : list of str
        What you declare of the rule:

        - "in_class": each fit is in the class that `vc_dim` and `class_size` describe. A vote
          seldom is.
        - "target_in_class", "has_halfspaces", "has_boxes": that class contains the target, every
          halfspace, or every box.
        - "consistent": it makes no training error.
        - "erm": no member of its class makes fewer.
        - "stable", "order_free": its compression set has that property.
        - "convex": it solves a convex program with one solution.
        - "max_margin": it is the hard-margin SVM.
        - "leave_one_out": of any n + 1 examples, at most `vc_dim` are wrong when each is left out.

    Examples
    --------
    >>> import numpy as np, vcfast
    >>> hebb = vcfast.LearningRule(lambda X, y, rng: np.append(0, (2 * y - 1) @ X))
    >>> vcfast.sweep(vcfast.Gaussian(5), hebb, [50], n_jobs=1).exact
    True
    """

    def __init__(
        self,
        fit: Callable[[Floats, Indices, np.random.Generator], Any],
        *,
        vc_dim: int | None = None,
        max_compression_size: int | None = None,
        class_size: int | None = None,
        facts: Iterable[str] = (),
    ) -> None:
        self._function = checks.function("fit", fit, "X", "y", "rng")
        self._stated = Theory(
            vc_dim=None if vc_dim is None else checks.whole("vc_dim", vc_dim),
            max_compression_size=max_compression_size,
            class_size=class_size,
        ).declaring(*declared_facts(facts, _FACTS))
        #: Whether the rule returns weights, and whether it is repeatable. `prepare` finds out.
        self._gives_weights, self._repeats = False, True

    def contents(self) -> tuple[object, Theory]:
        """Return the function, and what was declared of it."""
        return self._function, self._stated

    def __repr__(self) -> str:
        return f"LearningRule({name_of(self._function)})"

    @property
    def user_functions(self) -> Sequence[object]:
        """The user's `fit` function."""
        return (self._function,)

    @property
    def needs(self) -> Needs:
        """One fit at a time unless the rule returns weights: the next fit may retrain a model."""
        return replace(
            PYTHON_NEEDS, one_at_a_time=not self._gives_weights, outputs=NO_PROBABILITIES
        )

    def prepare(self, draw: Draw, sizes: Indices) -> "LearningRule":
        """Return a copy that knows whether the rule returns weights, and is repeatable."""
        streams, ends = Streams((0, 0), range(1)), sizes[[0, -1]].tolist()
        train = draw(0, ends[-1])
        ready = copy.copy(self)
        ready._gives_weights = not any(_predicts(self._fit(train, streams, 0, n)) for n in ends)

        def outcome() -> Any:
            found = self._fit(train, streams, 0, ends[0])
            if not _predicts(found):
                return found
            return _RuleFits(self._who, found, 0, ends[0]).predict(0, 0, train.of_trial(0)[0])

        ready._repeats = np.array_equal(outcome(), outcome())
        return ready

    def theory(self, n_features: int) -> Theory:
        """Return what the user declared, and that the fits are halfspaces if they are weights."""
        theory, linear = self._stated, linear_theory(None, n_features)
        theory = replace(theory, is_halfspace=self._gives_weights)
        if theory.vc_dim is None:
            return theory
        if self._gives_weights and theory.vc_dim == linear.vc_dim and theory.class_size is None:
            return replace(theory, is_linear=True).plus(*linear.facts)
        return theory.plus(Fact.VC_GIVEN)

    @property
    def cautions(self) -> Sequence[str]:
        """A warning if the rule has randomness that no seed fixes."""
        if self._repeats:
            return []
        return [
            f"{self._who} gave two results for one sample and one rng, so no seed repeats this "
            "sweep and no replay is true: take all randomness from rng"
        ]

    def settings(self) -> Settings:
        """Return the names of the learner and of the user's function."""
        return {"learner": type(self).__name__, "fit": name_of(self._function)}

    @property
    def _who(self) -> str:
        return f"fit ({name_of(self._function)})"

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Call the rule on each prefix of each trial."""
        fits = blank_fits(train, sizes)
        for t, s in np.ndindex(fits.unfinished.shape):
            trial, n = streams.trials[t], int(sizes[s])
            found = self._fit(train, streams, t, n)
            if not _predicts(found):
                fits.voters[t, s, 0] = found
            elif not self._gives_weights:  # then this is the only fit
                return _RuleFits(self._who, found, trial, n)
            else:
                raise ValueError(
                    f"{self._who} gave weights at first, but a function in trial {trial} at size "
                    f"n = {n}: give one kind. The weights [1, 0, …] and [-1, 0, …] are constants"
                )
        return fits

    def _fit(self, train: Examples, streams: Streams, t: int, n: int) -> Any:
        """Call the rule once, and return its checked weights, or else its model."""
        interrupts.poll()
        (X, y), trial = train.of_trial(t, n), streams.trials[t]
        rng = replace(streams, draw=n).generator(Use.LEARNER, trial)
        with located(self._who, trial, n):
            found = self._function(X, y.astype(np.intp), rng)
            if _predicts(found):
                return found
            if found is None:
                raise ValueError("it gave None, and must give weights or a function that predicts")
            return checks.trainable("weights", checks.weights("weights", found, X.shape[1]))


def _predicts(model: Any) -> bool:
    return callable(getattr(model, "predict", model))


class _RuleFits(Fits):
    """A single fit: the function, or the object with `predict`, that a rule returned."""

    def __init__(self, who: str, given: Any, trial: int, n: int) -> None:
        self.who, self.given, self.place = who, given, (trial, n)
        self.unfinished = np.zeros((1, 1), dtype=bool)

    def model(self, trial: int, size: int) -> Any:
        """Return the function or object that the rule returned."""
        return self.given

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Return the model's predictions, checked and coded as 0 and 1."""
        with located(f"the function from {self.who}", *self.place):
            predicted = getattr(self.given, "predict", self.given)(features)
            return checks.binary_labels(predicted, len(features), name="its result")
