"""A batch of fitted estimators, with their predictions, scores and probabilities."""

import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from vcfast._kernels import interrupts
from vcfast._utils.types import Counts, Floats, Indices, Labels
from vcfast.exceptions import CapturedWarning, FitError
from vcfast.learners.estimator.formats import Format
from vcfast.learners.estimator.inspection import names_a_label, scores_pairs
from vcfast.learners.estimator.isolation import Isolation
from vcfast.learners.estimator.template import Template
from vcfast.samples import Examples, Fits, as_codes
from vcfast.streams import Streams, Use
from vcfast.user_data import shape_of

#: The unit vectors are scored this many at a time, since all of them are a square matrix.
_UNITS_AT_ONCE = 1000
#: The score of a class that a fit has not seen.
_UNSEEN = -1e300


class EstimatorFits(Fits):
    """Fitted estimators. A fit that failed on a sample with one class predicts that class."""

    def __init__(
        self,
        template: Template,
        form: Format,
        config: dict[str, Any],
        sizes: Indices,
        streams: Streams,
        is_halfspace: bool,
    ) -> None:
        self.template, self.form, self.isolation = template, form, Isolation(config)
        self.sizes, self.trials, self.is_halfspace = sizes, streams.trials, is_halfspace
        self.seeds = (
            (streams.uniform(Use.LEARNER, template.seed_count) * 2**31).astype(int).tolist()
        )
        self.models: dict[tuple[int, int], Any] = {}
        #: The forms of the fits that got other labels than the rest.
        self.other_forms: dict[tuple[int, int], Format] = {}
        self.unfinished = np.zeros((len(self.trials), len(sizes)), dtype=bool)

    def train(self, train: Examples) -> None:
        """Fit a fresh copy to each prefix of each trial's examples."""
        self.examples = train
        with self.isolation.entered():
            for t, s in np.ndindex(self.unfinished.shape):
                self.models[t, s] = self._fit(train, t, s)
        for caution in self.form.cautions(train, self.template.parts[0]):
            self._note(caution, self.unfinished.size)

    def _fit(self, train: Examples, trial: int, size: int) -> Any:
        n, model = int(self.sizes[size]), self.template.fresh(self.seeds[trial])
        codes = train.labels[trial, :n]
        present, form = np.unique(codes), self._form(trial, size)
        one_class = len(present) == 1
        try:
            with self._calling(trial, size):
                model.fit(*form.sample(train, trial, n))
                if one_class:  # some accept such a sample, and fail only now
                    form.require_predictions(model, train, trial, n)
        except FitError as error:
            lacks_a_class = 1 < len(present) < train.n_classes and form is self.form
            if lacks_a_class and not names_a_label(self.template.parts[0]):
                self.other_forms[trial, size] = form.renumbered(present)
                model = self._fit(train, trial, size)
                self._note(
                    "failed on a sample that lacks a class, so it got the others as 0, 1, ..."
                )
                return model
            if not one_class or isinstance(error.__cause__, SystemExit):
                raise
            cause = " ".join(str(error.__cause__).split())
            self._note(
                f"failed on a sample with one class, so it predicts that class: {cause:.200}"
            )
            return int(codes[0])
        return model

    def _form(self, trial: int, size: int) -> Format:
        return self.other_forms.get((trial, size), self.form)

    def _note(self, words: str, fits: int = 1) -> None:
        self.isolation.captured[CapturedWarning(UserWarning, f"{self.template.name} {words}")] += (
            fits
        )

    @contextmanager
    def _calling(self, trial: int, size: int) -> Iterator[None]:
        """Guard a call of one fit: seed it, record non-convergence, and raise as `FitError`."""
        interrupts.poll()
        before = self.isolation.unconverged
        try:
            with self.isolation.entered():
                # A part that is made within a fit has no `random_state` for us to set.
                np.random.seed(self.seeds[trial][-1])  # noqa: NPY002
                yield
        except (Exception, SystemExit) as error:
            failure = FitError(
                f"{self.template.name} failed in trial {self.trials[trial]} at size n = "
                f"{self.sizes[size]}: {type(error).__name__}: {error}"
                + self.form.differences(self.examples)
            )
            failure.trial, failure.n = self.trials[trial], int(self.sizes[size])
            raise failure from error
        self.unfinished[trial, size] |= self.isolation.unconverged > before

    def captured(self) -> Counter[CapturedWarning]:
        """Return the counts of the estimator's warnings, apart from convergence warnings."""
        return self.isolation.captured

    def model(self, trial: int, size: int) -> Any:
        """Return the fitted estimator; None if it failed on a sample with one class."""
        model = self.models[trial, size]
        return None if isinstance(model, int) else model

    def predict(self, trial: int, size: int, features: Any) -> Labels:
        """Return one fit's predictions, as class codes."""
        model, count = self.models[trial, size], shape_of(features)[0]
        if isinstance(model, int):
            return as_codes(np.full(count, model), len(self.form.classes))
        with self._calling(trial, size):
            return self._form(trial, size).codes(model.predict(self.form.X(features)), count)

    def count_errors(self, examples: Examples, limits: Indices) -> Counts:
        """Return each fit's error count on a prefix of its trial's examples."""
        with self.isolation.entered():
            return super().count_errors(examples, limits)

    def scores(self, trial: int, size: int, features: Any) -> Floats | None:
        """Return one fit's decision function, or else its probabilities; None if it has neither."""
        if not self._offers("decision_function", trial, size):
            return self.probabilities(trial, size, features)
        features = copy.deepcopy(features)  # they serve other fits too, and a step may change them
        if len(seen := self._seen(trial, size)) < 2:
            return self._certain(trial, size, features) - 0.5
        with self._calling(trial, size):
            if len(seen) > 2 and scores_pairs(self.models[trial, size]):
                raise ValueError("decision_function_shape='ovo' gives no score for each class")
            decisions = self.models[trial, size].decision_function(self.form.X(features))
            scores = np.asarray(decisions, dtype=float).reshape(shape_of(features)[0], -1)
            if scores.shape[1] == 1:
                scores = np.hstack([-scores, scores])
            return self._by_class(scores, seen, _UNSEEN)

    def probabilities(self, trial: int, size: int, features: Any) -> Floats | None:
        """Return one fit's probability of class 1 for each row, or of each of many classes."""
        if not self._offers("predict_proba", trial, size):
            return None
        features = copy.deepcopy(features)
        if len(seen := self._seen(trial, size)) < 2:
            return self._certain(trial, size, features)
        with self._calling(trial, size):
            chances = self.models[trial, size].predict_proba(self.form.X(features))
            return self._by_class(np.asarray(chances, dtype=float), seen, 0.0)

    def _certain(self, trial: int, size: int, features: Any) -> Floats:
        """Return the probabilities of a fit that knows only one class."""
        predicted = self.predict(trial, size, features)
        return self._by_class(np.ones((len(predicted), 1)), [int(predicted[0])], 0.0)

    def _by_class(self, columns: Floats, seen: list[int], otherwise: float) -> Floats:
        """Return a fit's columns in the places of their classes; of two, only that of class 1."""
        out = np.full((len(columns), len(self.form.classes)), otherwise)
        out[:, seen] = columns
        return out[:, 1] if out.shape[1] == 2 else out

    def _offers(self, method: str, trial: int, size: int) -> bool:
        """Return whether a fit has a method. For a search, that depends on what it chose."""
        model = self.model(trial, size)
        return hasattr(self.template.parts[0] if model is None else model, method)

    def _seen(self, trial: int, size: int) -> list[int]:
        """Return the codes of a fit's classes, in the order of its columns."""
        if (model := self.model(trial, size)) is None:
            return [self.models[trial, size]]
        if (labels := getattr(model, "classes_", None)) is None:
            codes = np.unique(self.examples.labels[trial, : self.sizes[size]])
            labels = np.sort(self._form(trial, size).classes[codes])
        return list(self._form(trial, size).codes(labels, len(labels)).tolist())

    @property
    def weights(self) -> Floats | None:
        """The weights of linear models, read by scoring the origin and the unit vectors."""
        if not self.is_halfspace:
            return None
        d = shape_of(self.examples.source)[1]
        weights = np.zeros((*self.unfinished.shape, d + 1))
        with self.isolation.entered():
            for t, s in self.models:
                if len(self._seen(t, s)) == 2:
                    scores = np.concatenate([self.scores(t, s, X) for X in self._units(d)])
                    weights[t, s] = scores[0], *(scores[1:] - scores[0])
                if not weights[t, s].any():  # it predicts one class everywhere
                    weights[t, s, 0] = 2.0 * self.predict(t, s, next(self._units(d)))[0] - 1
                if not np.isfinite(weights[t, s]).all():
                    with self._calling(t, s):
                        raise ValueError("its weights are not finite")
        return weights

    def _units(self, d: int) -> Iterator[Any]:
        original = self.examples.original
        if sparse.issparse(self.examples.source):
            yield sparse.eye(d + 1, d, -1, format="csr")
            return
        for start in range(0, d + 1, _UNITS_AT_ONCE):
            points = np.eye(min(_UNITS_AT_ONCE, d + 1 - start), d, start - 1)
            yield points if original is None else original.like_rows(points)
