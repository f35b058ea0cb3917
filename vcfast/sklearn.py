"""The kernels as scikit-learn transformers and classifiers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import preprocessing
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vcfast import backend
from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices
from vcfast.learners.svm import TIE

__all__ = [
    "HardMarginSVC",
    "InverseMultiquadricFeatures",
    "LeastSquaresClassifier",
    "PerceptronClassifier",
    "PolynomialFeatures",
]


@contextmanager
def _restored_on_failure(estimator: BaseEstimator) -> Iterator[None]:
    """Leave an estimator as it was, if its fit fails or is interrupted."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise


class PolynomialFeatures(TransformerMixin, BaseEstimator):
    """Monomials up to a degree, as scikit-learn's with ``include_bias=False``.

    Parameters
    ----------
    degree : int
        The highest total degree.
    """

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Record the number of inputs."""
        checks.whole("degree", self.degree, 1, backend.MAX_DEGREE)
        with _restored_on_failure(self):
            validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the monomials of each row."""
        check_is_fitted(self)
        return backend.polynomial_features(validate_data(self, X, reset=False), self.degree)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        """Return the names of the monomials."""
        check_is_fitted(self)
        reference = preprocessing.PolynomialFeatures(self.degree, include_bias=False)
        reference.fit(np.zeros((1, self.n_features_in_)))
        if hasattr(self, "feature_names_in_"):
            reference.feature_names_in_ = self.feature_names_in_
        return reference.get_feature_names_out(input_features)


class InverseMultiquadricFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Radial functions about centres that are uniform in the box of the training inputs.

    Parameters
    ----------
    n_centres : int
        The number of features.
    random_state : int, RandomState or None
        Seeds the centres.

    Attributes
    ----------
    centres_ : ndarray of shape (n_centres, inputs)
    """

    def __init__(self, n_centres: int = 100, random_state: Any = None) -> None:
        self.n_centres = n_centres
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Draw the centres."""
        with _restored_on_failure(self):
            inputs = validate_data(self, X, dtype=np.float64)
            self._n_features_out = checks.whole("n_centres", self.n_centres)
            shape = (self._n_features_out, inputs.shape[1])
            checks.require_memory("n_centres", 8 * shape[0] * shape[1])
            random = check_random_state(self.random_state)
            self.centres_ = random.uniform(inputs.min(axis=0), inputs.max(axis=0), shape)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the radial functions of each row."""
        check_is_fitted(self)
        return backend.imq_features(validate_data(self, X, reset=False), self.centres_)


class _Halfspace(ClassifierMixin, BaseEstimator):
    """A two-class linear classifier, with `coef_`, `intercept_` and `classes_`."""

    _slack = 0.0

    def _train(self, X: Floats, y: Indices) -> Floats:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on two classes; the one that sorts last is class 1."""
        with _restored_on_failure(self):
            inputs, labels = validate_data(self, X, y, dtype=np.float64)
            check_classification_targets(labels)
            self.classes_, codes = np.unique(labels, return_inverse=True)
            if len(self.classes_) > 2:
                raise ValueError(
                    f"Only binary classification is supported. y has {len(self.classes_)} "
                    "classes: wrap this in OneVsRestClassifier"
                )
            weights = self._train(inputs, codes)
            self.intercept_, self.coef_ = weights[:1], weights[None, 1:]
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return each row's score, which is higher towards class 1."""
        check_is_fitted(self)
        inputs = validate_data(self, X, accept_sparse="csr", reset=False)
        return np.asarray(inputs @ self.coef_[0] + self.intercept_[0])

    def predict(self, X: ArrayLike) -> Any:
        """Return each row's label. A score of 0 goes to class 1, as everywhere in vcfast."""
        positive = self.decision_function(X) >= -self._slack
        return self.classes_.take(positive.astype(np.intp), mode="clip")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class PerceptronClassifier(_Halfspace):
    """The textbook perceptron, from zero weights.

    Parameters
    ----------
    max_updates : int
        The most updates to make.

    Attributes
    ----------
    converged_ : bool
    n_updates_ : int
    """

    def __init__(self, max_updates: int = 1_000_000) -> None:
        self.max_updates = max_updates

    def _train(self, X: Floats, y: Indices) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            fit = backend.train_perceptron(X, y, max_updates=self.max_updates)
        self.converged_, self.n_updates_ = fit.converged, fit.updates
        if not fit.converged:
            message = f"the perceptron reached max_updates={self.max_updates:,}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return fit.weights


class HardMarginSVC(_Halfspace):
    """The exact hard-margin SVM. `fit` raises `NotSeparableError` for inseparable classes.

    Attributes
    ----------
    support_ : ndarray of int
        The rows on the margin.
    """

    _slack = TIE

    def _train(self, X: Floats, y: Indices) -> Floats:
        fit = backend.train_svm(X, y)
        self.support_ = fit.support
        return fit.weights


class LeastSquaresClassifier(_Halfspace):
    """Minimum-norm least squares on the targets -1/2 and +1/2.

    Parameters
    ----------
    ridge : float
        The penalty on the squared weights, apart from the bias.
    """

    def __init__(self, ridge: float = 0.0) -> None:
        self.ridge = ridge

    def _train(self, X: Floats, y: Indices) -> Floats:
        return backend.train_least_squares(X, y, ridge=self.ridge, targets="centred").weights
