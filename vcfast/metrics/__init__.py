"""Metrics: they turn fits into named columns. The error itself comes from the problem."""

from vcfast.metrics.balanced_error import BALANCED_ERROR
from vcfast.metrics.metric import Metric

#: The metrics that `sweep` knows by name.
CATALOGUE = {metric.name: metric for metric in (BALANCED_ERROR,)}

__all__ = ["CATALOGUE", "Metric"]
