"""Recognize the scikit-learn estimators that are linear in their inputs or in polynomials."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sklearn import preprocessing
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from vcfast.sklearn import LeastSquaresClassifier, PolynomialFeatures

#: Every linear classifier shares its `decision_function` and its `predict` with one of these.
_LINEAR = (
    LeastSquaresClassifier,
    LinearDiscriminantAnalysis,
    LogisticRegression,
    RidgeClassifier,
    SVC,
)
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
    if not _is_linear(model):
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


def _is_linear(model: Any) -> bool:
    """Whether it scores and predicts as a linear model does. A subclass may do either its way."""
    kind = type(model)
    if isinstance(model, SVC | NuSVC) and model.kernel != "linear":
        return False
    return all(
        any(getattr(kind, method, None) is getattr(linear, method) for linear in _LINEAR)
        for method in ("decision_function", "predict")
    )


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [] if estimator is None or estimator == "passthrough" else [estimator]
    return [step for _, part in estimator.steps for step in _steps(part)]


def _is_polynomial(step: Any) -> bool:
    kinds = (preprocessing.PolynomialFeatures, PolynomialFeatures)
    return type(step) in kinds and isinstance(step.degree, Integral) and int(step.degree) > 0
