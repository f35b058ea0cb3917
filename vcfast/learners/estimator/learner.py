"""The learner that wraps a user's scikit-learn estimator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sklearn

from vcfast._utils.types import Indices, Settings
from vcfast.learners.base import PYTHON_NEEDS, Draw, Learner, Memory, Needs
from vcfast.learners.estimator import formats, inspection
from vcfast.learners.estimator.fits import EstimatorFits
from vcfast.learners.estimator.inspection import LinearForm, linear_form
from vcfast.learners.estimator.template import Template
from vcfast.samples import OUTPUTS, Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory
from vcfast.user_data import UserData

_METHODS = {"scores": ("decision_function", "predict_proba"), "probabilities": ("predict_proba",)}


@dataclass(frozen=True)
class Estimator(Learner):
    """A learner that fits a fresh copy of an estimator to each sample."""

    estimator: Any = field()
    #: scikit-learn's settings where the sweep was called; each thread and process has its own.
    config: dict[str, Any] = field(default_factory=sklearn.get_config)
    #: Whether a trial seeds even a `random_state` that the user fixed. Old checkpoints ask that.
    replaces_seeds: bool = False
    #: The forms in which the estimator may get this sweep's examples.
    offer: formats.Offer | None = None

    @classmethod
    def of(cls, estimator: Any) -> "Estimator":
        """Return a learner for an unfitted copy of an estimator, or refuse an unsupported one."""
        inspection.refuse_unsupported(estimator)
        try:
            return cls(sklearn.clone(estimator))
        except (TypeError, RuntimeError) as error:
            raise ValueError(f"learner cannot be cloned, as each fit needs: {error}") from error

    @cached_property
    def needs(self) -> Needs:
        """The estimator takes the original rows, and gives the outputs that it has methods for."""
        lacking = {kind for kind in _METHODS if inspection.lacks(self.estimator, _METHODS[kind])}
        return replace(
            PYTHON_NEEDS,
            raw_inputs=True,
            two_classes=False,
            transforms_inputs=any(len(getattr(p, "steps", ())) > 1 for p in self._template.parts),
            outputs=tuple(output for output in OUTPUTS if output not in lacking),
        )

    def prepare(self, draw: Draw, sizes: Indices) -> "Estimator":
        """Return a copy with the examples on which each worker finds a form that works."""
        return replace(self, offer=formats.offer(draw, sizes))

    @property
    def has_fixed_seeds(self) -> bool:
        """Whether the user has set any `random_state` within the estimator."""
        return self._template.has_fixed_seeds

    @cached_property
    def _template(self) -> Template:
        return Template(self.estimator, self.replaces_seeds)

    @cached_property
    def _linear(self) -> LinearForm | None:
        return linear_form(self.estimator)

    def theory(self, n_features: int) -> Theory:
        """Return a theory with a VC dimension for a linear model, and without for any other."""
        form = self._linear
        if form is None:
            return Theory({Fact.IN_CLASS})
        facts = {Fact.IN_CLASS, Fact.HAS_HALFSPACES} if form.has_intercept else {Fact.IN_CLASS}
        return Theory(facts, vc_dim=form.vc_dim(n_features), is_halfspace=form.degree == 1)

    @property
    def user_functions(self) -> Sequence[object]:
        """The estimator, and scikit-learn's settings."""
        return self.estimator, self.config

    @property
    def cautions(self) -> Sequence[str]:
        """A warning for each part of the estimator that does not learn from the sample."""
        return inspection.frozen_parts(self._template.parts)

    def memory(self, n_features: int, sizes: Indices, outputs: int) -> Memory:
        """Return the memory, allowing for models that keep their examples or copy them."""
        width = n_features if self._user_data is None else self._user_data.cells_for_each_row
        return super().memory(width, sizes, 1)._replace(fits=int(sizes.sum()) * (width + 1))

    @property
    def _user_data(self) -> UserData | None:
        return None if self.offer is None else self.offer.sample.original

    def settings(self) -> Settings:
        """Return the estimator's name and parameters, and a hash of its inputs' names and types."""
        parameters = {
            f"learner.{name}": re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))
            for name, value in self.estimator.get_params(deep=True).items()
        }
        inputs = self._user_data and self._user_data.typed_digest
        return {"learner": type(self.estimator).__name__, **parameters, "inputs": inputs}

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's examples."""
        assert self.offer is not None, "prepare comes first"
        form = self.offer.choose(self._template, self.config)
        is_halfspace = self._linear is not None and self._linear.degree == 1
        is_halfspace &= train.n_classes == 2
        fits = EstimatorFits(self._template, form, self.config, sizes, streams, is_halfspace)
        fits.train(train)
        return fits
