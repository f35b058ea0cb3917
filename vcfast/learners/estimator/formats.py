"""The form in which an estimator gets its examples.

That is the user's original rows and labels. An estimator that fails on those, but works on floats
or on class codes, gets those instead. Each worker tries the same examples, and so chooses alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from vcfast._kernels import interrupts
from vcfast._utils import checks
from vcfast._utils.types import Indices, Labels
from vcfast.learners.estimator.inspection import names_a_label
from vcfast.learners.estimator.isolation import Isolation
from vcfast.learners.estimator.template import Template
from vcfast.samples import Examples, as_codes
from vcfast.user_data import as_floats, column_names

#: The most examples on which a form is tried.
_MOST_ROWS = 10_000
#: The most trials that are searched for a sample with all the classes.
_MOST_TRIALS = 100


class Inputs(Enum):
    """How X is passed: unchanged, as an array of floats, or as a frame of floats."""

    AS_DRAWN = auto()
    FLOATS = auto()
    NAMED_FLOATS = auto()


@dataclass(frozen=True)
class Format:
    """The types of X and y that an estimator gets, and how to read its predictions."""

    inputs: Inputs
    names: list[Any] | None
    #: What the estimator calls each class.
    classes: np.ndarray
    #: Whether those are the user's original labels, and not codes in their place.
    original_labels: bool

    def differences(self, examples: Examples) -> str:
        """Return remarks on how these examples differ from the user's, to explain a failure."""
        remarks = []
        if examples.original is not None and examples.columns is not None:
            remarks.append(
                "It got prepared numbers, with categories one-hot encoded, in the columns "
                f"{checks.quoted(list(examples.columns), 8)}. To give it your own columns, pass a "
                "Table(X, y) in Python, without impute or scale."
            )
        if examples.original is not None and not self.original_labels:
            remarks.append(
                "It got the labels 1 for the positive class and 0 for the other."
                if len(self.classes) == 2
                else "It got the labels 0, 1, 2, ... for the classes in sorted order."
            )
        return "".join(f"\n{remark}" for remark in remarks)

    def cautions(self, examples: Examples, estimator: Any) -> Iterator[str]:
        """Yield a warning wherever this form may change what the estimator does with the data."""
        if (original := examples.original) is None:
            return
        if self.inputs is Inputs.NAMED_FLOATS and examples.columns is None:
            yield "fails on the table's own column types, so it got them all as floats"
        labels = original.classes.tolist()
        moved = any(label in range(len(labels)) and label != c for c, label in enumerate(labels))
        if not self.original_labels and moved and names_a_label(estimator):
            yield (
                f"fails on the table's own labels, so it got 0 for {labels[0]!r} and 1 for "
                f"{labels[1]!r}{', and so on' if labels[2:] else ''}: its parameters speak of "
                "those 0 and 1"
            )

    def renumbered(self, present: Labels) -> "Format":
        """Return a form that labels just the `present` classes 0, 1, 2, ..., as XGBoost asks."""
        classes = np.full(len(self.classes), -1)
        classes[present] = np.arange(len(present))
        return replace(self, classes=classes, original_labels=False)

    def X(self, rows: Any) -> Any:
        """Return drawn rows converted to this form."""
        if self.inputs is Inputs.AS_DRAWN:
            return rows
        if self.inputs is Inputs.FLOATS:
            return as_floats(rows)
        import pandas as pd

        return pd.DataFrame(as_floats(rows), columns=self.names)

    def sample(self, examples: Examples, trial: int, n: int) -> tuple[Any, Any]:
        """Return X and y of a trial's first n examples."""
        rows, codes = examples.of_trial(trial, n)
        if not self.original_labels or examples.original is None:
            return self.X(rows), codes.astype(np.intp) if self.original_labels else self.classes[
                codes
            ]
        return self.X(rows), examples.original.labels(examples.rows[trial, :n], codes)

    def require_predictions(self, model: Any, examples: Examples, trial: int, n: int) -> None:
        """Raise unless a model can predict its training rows. New rows may have new categories."""
        self.codes(model.predict(self.X(examples.of_trial(trial, n)[0])), n)

    def codes(self, predicted: Any, count: int) -> Labels:
        """Return the class codes of predicted labels."""
        labels = np.asarray(predicted).reshape(count)
        codes = np.full(count, -1)
        for code, label in enumerate(self.classes):
            codes[labels == label] = code
        if codes.min() < 0:
            raise ValueError("it predicts values other than the labels")
        return as_codes(codes, len(self.classes))


@dataclass
class Offer:
    """The forms that a sweep can give, best first, and one trial's examples to try them on."""

    forms: list[Format]
    sample: Examples
    #: A size at which a try is cheap.
    small: int
    chosen: Format | None = None

    def choose(self, template: Template, config: dict[str, Any]) -> Format:
        """Return the first form that works, or else the first of all, so that its failure shows."""
        if self.chosen is None:
            with Isolation(config).entered():
                self.chosen = self.chosen or self._first_that_works(template)
        return self.chosen

    def _first_that_works(self, template: Template) -> Format:
        best, large = self.forms[0], self.sample.rows.shape[1]
        if len(self.forms) == 1 or self._works(template, best, self.small):
            return best
        # The best form may only have had too few examples.
        others = self.forms[1:] if self.small == large else self.forms
        return next((form for form in others if self._works(template, form, large)), best)

    def _works(self, template: Template, form: Format, n: int) -> bool:
        interrupts.poll()
        np.random.seed(0)  # noqa: NPY002
        model = template.fresh([0] * template.seed_count)
        try:
            model.fit(*form.sample(self.sample, 0, n))
            form.require_predictions(model, self.sample, 0, n)
        except (Exception, SystemExit):
            return False
        return True


def offer(draw: Callable[[int, int], Examples], sizes: Indices) -> Offer:
    """Return the forms to try for a problem, whose training examples ``draw(trial, n)`` gives."""
    forms = _forms(sample := draw(0, 1))
    if len(forms) == 1:
        return Offer(forms, sample, 1)
    large = min(int(sizes[-1]), _MOST_ROWS)
    most = 0
    for trial in range(_MOST_TRIALS):
        drawn = draw(trial, large)
        if (count := len(np.unique(drawn.labels))) > most:
            sample, most = drawn, count
        if most == sample.n_classes:
            break
    last_new_class = np.unique(sample.labels[0], return_index=True)[1].max()
    return Offer(forms, sample, int(min(sizes[sizes > last_new_class][0], large)))


def _forms(sample: Examples) -> list[Format]:
    original, X = sample.original, sample.source
    names = column_names(X) if sample.columns is None else list(sample.columns)
    inputs = [Inputs.AS_DRAWN]
    if original is None or original.converts:
        if not (isinstance(X, np.ndarray) and X.dtype == float):
            inputs.append(Inputs.FLOATS)
        if names is not None:
            inputs.append(Inputs.NAMED_FLOATS)
    codes = np.arange(sample.n_classes)
    labels = [(codes, False)]
    if original is not None and original.y is not None:
        are_codes = original.classes.dtype == np.intp and (original.classes == codes).all()
        labels = [(original.classes, True), *([] if are_codes else labels)]
    return [Format(kind, names, *classes) for kind in inputs for classes in labels]
