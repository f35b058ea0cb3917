"""Recognize the scikit-learn estimators that are linear in their inputs or in polynomials."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.linear_model._base import LinearClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from vcfast._types import Floats
from vcfast.sklearn import PolynomialFeatures

_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


@dataclass(frozen=True)
class LinearForm:
    """The class of functions that a linear model, with what precedes it, picks from."""

    degree: int
    interactions_only: bool
    has_bias: bool  #: a bias may arise, if only from a scaler's shift
    has_intercept: bool  #: any bias can be fitted

    def vc_dim(self, inputs: int) -> int:
        """Count the independent weights."""
        if self.interactions_only:
            monomials = sum(math.comb(inputs, k) for k in range(self.degree + 1))
        else:
            monomials = math.comb(inputs + self.degree, inputs)
        return monomials - (not self.has_bias)


def linear_form(estimator: Any) -> LinearForm | None:
    """Describe a linear model behind scalers and one polynomial expansion; None for any other."""
    *transformers, model = _steps(estimator)
    if not (
        isinstance(model, LinearClassifierMixin)
        or (isinstance(model, SVC | NuSVC) and model.kernel == "linear")
    ):
        return None
    scalers = [s for s in transformers if type(s) in _SCALERS and not getattr(s, "clip", False)]
    expansions = [s for s in transformers if _is_polynomial(s)]
    if len(expansions) > 1 or len(scalers) + len(expansions) < len(transformers):
        return None
    expansion = expansions[0] if expansions else None
    intercept = bool(getattr(model, "fit_intercept", True))
    return LinearForm(
        degree=getattr(expansion, "degree", 1),
        interactions_only=getattr(expansion, "interaction_only", False),
        has_bias=intercept or bool(scalers) or getattr(expansion, "include_bias", False),
        has_intercept=intercept,
    )


def halfspace_weights(model: Any, inputs: int) -> Floats:
    """Read a fitted model of degree 1 as weights, by scoring the origin and the unit vectors."""
    scores = model.decision_function(np.eye(inputs + 1, inputs, -1))
    weights = np.concatenate([scores[:1], scores[1:] - scores[0]])
    if not weights.any():  # scikit-learn gives a score of 0 to class 0
        weights[0] = -1
    return weights


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [] if estimator is None or estimator == "passthrough" else [estimator]
    return [step for _, part in estimator.steps for step in _steps(part)]


def _is_polynomial(step: Any) -> bool:
    kinds = (preprocessing.PolynomialFeatures, PolynomialFeatures)
    return type(step) in kinds and isinstance(step.degree, Integral) and int(step.degree) > 0
