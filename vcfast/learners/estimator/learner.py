"""The learner that stands for a user's estimator."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sklearn

from vcfast._utils import hashing
from vcfast._utils.types import Indices, Settings
from vcfast.learners.base import PYTHON_NEEDS, Learner
from vcfast.learners.estimator import inspection, labels
from vcfast.learners.estimator.fits import EstimatorFits
from vcfast.learners.estimator.inspection import LinearForm, linear_form
from vcfast.learners.estimator.template import Template
from vcfast.samples import Examples, Fits
from vcfast.streams import Streams
from vcfast.theory import Fact, Theory
from vcfast.user_data import UserData

_METHODS = {"scores": ("decision_function", "predict_proba"), "probabilities": ("predict_proba",)}


@dataclass(frozen=True)
class Estimator(Learner):
    """A fresh copy of the estimator for each fit."""

    estimator: Any = field()
    #: scikit-learn's settings where the sweep was called; each thread and process has its own.
    config: dict[str, Any] = field(default_factory=sklearn.get_config)
    #: Whether a trial seeds even a `random_state` that the user fixed, as the first release did.
    replaces_seeds: bool = False
    #: The forms in which it may get this sweep's examples.
    offer: labels.Offer | None = None
    needs = replace(PYTHON_NEEDS, own_rows=True, two_classes=False)

    @classmethod
    def of(cls, estimator: Any) -> "Estimator":
        """Wrap an unfitted copy, or refuse what cannot be measured."""
        inspection.refuse_unsupported(estimator)
        try:
            return cls(sklearn.clone(estimator))
        except (TypeError, RuntimeError) as error:
            raise ValueError(f"learner cannot be cloned, as each fit needs: {error}") from error

    def for_sweep(
        self, draw: Callable[[int, int], Examples], sizes: Indices, stored: Settings | None
    ) -> "Estimator":
        """Take the examples by which to choose a form, and the seeding of the stored trials."""
        by_release = stored is not None and stored.get("replaces_seeds", "contents" not in stored)
        replaces_seeds = bool(by_release) and self._template.has_fixed_seeds
        return replace(self, offer=labels.offer(draw, sizes), replaces_seeds=replaces_seeds)

    @cached_property
    def _template(self) -> Template:
        return Template(self.estimator, self.replaces_seeds)

    @cached_property
    def _linear(self) -> LinearForm | None:
        return linear_form(self.estimator)

    def theory(self, n_features: int) -> Theory:
        """Only a linear model has a known class. For any other, the user may give its dimension."""
        form = self._linear
        if form is None:
            return Theory({Fact.IN_CLASS})
        facts = {Fact.IN_CLASS, Fact.HAS_HALFSPACES} if form.has_intercept else {Fact.IN_CLASS}
        return Theory(facts, vc_dim=form.vc_dim(n_features), is_halfspace=form.degree == 1)

    @property
    def transforms_inputs(self) -> bool:
        """A pipeline does, within a search too."""
        return any(len(getattr(part, "steps", ())) > 1 for part in self._template.parts)

    def caution(self, examples: Callable[[], Examples], n: int) -> str | None:
        """Warn of what keeps the curve from being the estimator's own."""
        if self.replaces_seeds:
            return (
                "the checkpoint's trials replaced the estimator's own random_state, so the new "
                "ones do too; a new folder keeps it"
            )
        return inspection.caution(self._template.parts)

    def lacks(self, output: str) -> bool:
        """Look for the methods that give it."""
        methods = _METHODS.get(output)
        return methods is not None and inspection.lacks(self.estimator, methods)

    def cells(self, features: int, sizes: Indices) -> int:
        """Allow for models that keep their examples."""
        return int(sizes.sum()) * (self._stored(features) + 1)

    def scratch_cells(self, features: int, n: int) -> int:
        """Count the copies of a sample that a fit works on."""
        return super().scratch_cells(self._stored(features), n)

    def _stored(self, features: int) -> int:
        return features if self._own is None else self._own.cells_for_each_row

    @property
    def _own(self) -> UserData | None:
        return None if self.offer is None else self.offer.sample.own

    def settings(self) -> Settings:
        """Name the estimator and its parameters, and hash what their text cannot show."""
        parameters = {
            f"learner.{name}": re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))
            for name, value in self.estimator.get_params(deep=True).items()
        }
        return {
            "learner": type(self.estimator).__name__,
            **parameters,
            "contents": hashing.digest(self.estimator),
            "code": hashing.digest([self.estimator, self.config], with_code=True),
            "inputs": self._own and self._own.typed_digest,
            "replaces_seeds": self.replaces_seeds,
        }

    def fit(self, train: Examples, sizes: Indices, streams: Streams) -> Fits:
        """Train on each prefix of each trial's examples."""
        assert self.offer is not None, "for_sweep comes first"
        form = self.offer.choose(self._template, self.config)
        is_halfspace = self._linear is not None and self._linear.degree == 1
        is_halfspace &= train.n_classes == 2
        fits = EstimatorFits(self._template, form, self.config, sizes, streams, is_halfspace)
        fits.train(train)
        return fits
