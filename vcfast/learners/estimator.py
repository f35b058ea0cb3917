"""Any scikit-learn classifier or pipeline as a learner."""

import copy
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from vcfast._kernels import interrupts
from vcfast._types import Counts, Floats, Indices, Labels, Settings
from vcfast.learners.base import PYTHON_NEEDS, Learner
from vcfast.learners.linear_models import LinearForm, halfspace_weights, linear_form
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory


@dataclass(frozen=True)
class Estimator(Learner):
    """A copy of the estimator for each fit, with every `random_state` in it seeded by the trial."""

    estimator: Any = field()
    needs = PYTHON_NEEDS

    def __post_init__(self) -> None:
        if hasattr(self.estimator, "__sklearn_tags__") and is_regressor(self.estimator):
            raise ValueError(f"learner must be a classifier, not the regressor {self.estimator!r}")
        object.__setattr__(self, "estimator", clone(self.estimator))

    @cached_property
    def _form(self) -> LinearForm | None:
        return linear_form(self.estimator)

    @cached_property
    def _parts(self) -> list[Any]:
        """An unfitted copy, then each object within it. Copying this is far faster than `clone`."""
        copies: dict[int, Any] = {}
        model = copy.deepcopy(self.estimator, copies)
        parts = [part for part in copies.values() if hasattr(part, "__dict__")]
        return [model, *(part for part in parts if part is not model)]

    @cached_property
    def _wants_names(self) -> bool:
        return any(isinstance(part, ColumnTransformer) for part in self._parts)

    def theory(self, n_features: int) -> Theory:
        """Only a linear model has a known class. For any other, the user may give its dimension."""
        form = self._form
        if form is None:
            return Theory({Fact.IN_CLASS})
        facts = {Fact.IN_CLASS, Fact.HAS_HALFSPACES} if form.has_intercept else {Fact.IN_CLASS}
        return Theory(facts, vc_dim=form.vc_dim(n_features), is_halfspace=form.degree == 1)

    def cells(self, features: int, sizes: Indices) -> int:
        """Allow for models that keep their examples."""
        return int(sizes.sum()) * (features + 1)

    def settings(self) -> Settings:
        """Name the estimator and all its parameters."""
        parameters = {
            f"learner.{name}": re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))
            for name, value in self.estimator.get_params(deep=True).items()
        }
        return {"learner": type(self.estimator).__name__, **parameters}

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's examples."""
        fits = EstimatorFits(self, train, sizes, streams.trials)
        seeds = (streams.uniform(Use.LEARNER, len(self._parts)) * 2**31).astype(int).tolist()
        with _one_quiet_thread():
            for t, s in np.ndindex(fits.unfinished.shape):
                X, y = train.of_trial(t, int(sizes[s]))
                if y.min() == y.max():
                    fits.models[t, s] = int(y[0])
                    continue
                parts = copy.deepcopy(self._parts)
                for part, seed in zip(parts, seeds[t], strict=True):
                    if "random_state" in vars(part):
                        part.random_state = seed
                with fits.blame(t, s):
                    parts[0].fit(fits.as_input(X), y.astype(np.intp))
                fits.models[t, s] = parts[0]
                fits.unfinished[t, s] = any(map(_stopped_short, parts))
        return fits


class EstimatorFits(Fits):
    """Fitted estimators. A sample with one class has that class in place of a model."""

    def __init__(self, learner: Estimator, train: Examples, sizes: Indices, trials: range) -> None:
        self.learner, self.sizes, self.trials = learner, sizes, trials
        self.inputs = train.matrix.shape[1]
        self.columns = train.columns if learner._wants_names else None
        self.models: dict[tuple[int, int], Any] = {}
        self.unfinished = np.zeros((len(trials), len(sizes)), dtype=bool)

    def as_input(self, X: Floats) -> Any:
        """Give the columns their names back, for a pipeline that may select by them."""
        if self.columns is None:
            return X
        import pandas as pd

        return pd.DataFrame(X, columns=list(self.columns))

    @contextmanager
    def blame(self, trial: int, size: int) -> Iterator[None]:
        """Name the trial and size in whatever the estimator raises."""
        interrupts.poll()
        try:
            yield
        except Exception as error:
            raise ValueError(
                f"{type(self.learner.estimator).__name__} failed in trial {self.trials[trial]} "
                f"at size n = {self.sizes[size]}: {type(error).__name__}: {error}"
            ) from error

    @property
    def weights(self) -> Floats | None:
        """The weights of linear models, in terms of the inputs."""
        if not self.learner.theory(self.inputs).is_halfspace:
            return None
        weights = np.zeros((*self.unfinished.shape, self.inputs + 1))
        for (t, s), model in self.models.items():
            if isinstance(model, int):
                weights[t, s, 0] = 2 * model - 1
                continue
            with self.blame(t, s):
                weights[t, s] = halfspace_weights(model, self.inputs)
                if not np.isfinite(weights[t, s]).all():
                    raise ValueError("its weights are not finite")
        return weights

    def scores(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Score rows by one fit's decision function, or else by its probabilities."""
        if not hasattr(self.learner.estimator, "decision_function"):
            chances = self.probabilities(trial, size, features)
            return None if chances is None else chances - 0.5
        model = self.models[trial, size]
        if isinstance(model, int):
            return np.full(len(features), model - 0.5)
        with _one_quiet_thread(), self.blame(trial, size):
            scores = model.decision_function(self.as_input(features))
            return np.asarray(scores, dtype=float).reshape(len(features))

    def probabilities(self, trial: int, size: int, features: Floats) -> Floats | None:
        """Give each row's probability of class 1 by one fit."""
        if not hasattr(self.learner.estimator, "predict_proba"):
            return None
        model = self.models[trial, size]
        if isinstance(model, int):
            return np.full(len(features), float(model))
        with _one_quiet_thread(), self.blame(trial, size):
            return np.asarray(model.predict_proba(self.as_input(features)), dtype=float)[:, 1]

    def predict(self, trial: int, size: int, features: Floats) -> Labels:
        """Label rows by one fit."""
        model = self.models[trial, size]
        if isinstance(model, int):
            return np.full(len(features), model, dtype=np.uint8)
        with self.blame(trial, size):
            said = np.asarray(model.predict(self.as_input(features))).reshape(len(features))
            if not ((said == 0) | (said == 1)).all():
                raise ValueError("it predicts values other than the two labels")
        return said.astype(np.uint8)

    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Count each fit's errors on a prefix of its trial's examples."""
        with _one_quiet_thread():
            return super().count_errors(examples, limits)


def _stopped_short(part: Any) -> bool:
    """Whether an iterative solver used all the iterations that it was allowed."""
    state = vars(part)
    done, allowed = state.get("n_iter_"), state.get("max_iter")
    if done is None or allowed is None or not state.get("tol"):
        return state.get("converged_") is False
    # Boosting's max_iter is the size of the model, not a cap.
    return "n_trees_per_iteration_" not in state and bool(0 < allowed <= np.max(done))


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def _one_quiet_thread() -> Iterator[None]:
    """Keep a fit to its own core, and count what did not converge instead of printing it."""
    with _openmp().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield
