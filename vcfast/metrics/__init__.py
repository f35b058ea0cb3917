"""Metrics: they turn fits into named columns. The error itself comes from the problem."""

from vcfast.metrics.catalogue import CATALOGUE
from vcfast.metrics.metric import Metric

__all__ = ["CATALOGUE", "Metric"]
