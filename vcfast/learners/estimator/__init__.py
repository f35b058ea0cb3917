"""Any scikit-learn classifier or pipeline as a learner.

The one rule: a trial's error is that of ``clone(estimator)``, fitted by hand on the same rows of
the user's original X and y.
"""

from vcfast.learners.estimator.learner import Estimator

__all__ = ["Estimator"]
