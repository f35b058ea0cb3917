"""The error with each class given the same weight."""

import numpy as np

from vcfast._types import Indices
from vcfast.metrics.metric import Metric


def _balanced_error(y: Indices, said: Indices) -> float:
    """Average the error rates of the classes that the test examples hold."""
    rows, wrong = np.bincount(y), np.bincount(y, weights=said != y)
    return float(np.mean(wrong[rows > 0] / rows[rows > 0]))


BALANCED_ERROR = Metric("balanced_error", _balanced_error, needs="labels", higher_is_better=False)
