"""Learners: they turn examples into classifiers, and state what is proved of them."""

import inspect

from vcfast.learners.base import Learner, Needs
from vcfast.learners.bayes import BayesOptimal, Gibbs
from vcfast.learners.least_squares import LeastSquares
from vcfast.learners.logistic import Logistic
from vcfast.learners.perceptron import Perceptron
from vcfast.learners.svm import SVM

__all__ = [
    "SVM",
    "BayesOptimal",
    "Gibbs",
    "Learner",
    "LeastSquares",
    "Logistic",
    "Needs",
    "Perceptron",
    "as_learner",
]


def as_learner(learner: object) -> Learner:
    """Return a built-in learner as it is, and wrap a scikit-learn classifier."""
    if isinstance(learner, Learner):
        return learner
    if inspect.isfunction(learner):
        raise ValueError(f"learner is a function: write vcfast.LearningRule({learner.__name__})")
    if isinstance(learner, type):
        raise ValueError(f"learner must be an instance: write {learner.__name__}()")
    # A stack with the default final estimator has no `predict` until it is fitted.
    predicts = hasattr(learner, "predict") or hasattr(learner, "final_estimator")
    if not (predicts and hasattr(learner, "fit") and hasattr(learner, "get_params")):
        raise ValueError(
            f"learner must be a vcfast learner or a scikit-learn classifier, not {learner!r}"
        )
    from vcfast.learners.estimator import Estimator

    return Estimator.of(learner)
