"""What a sweep measures of each fit beside its error: metrics, and quantities for bounds."""

from vcfast.metrics.catalogue import CATALOGUE, ERROR
from vcfast.metrics.metric import Metric

__all__ = ["CATALOGUE", "ERROR", "Metric"]
