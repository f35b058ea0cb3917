"""Extrapolate a curve to sizes that were not measured, and find the size that a target needs."""

from vcfast.extrapolation.extension import Extrapolation, extrapolate
from vcfast.extrapolation.sample_size import ExamplesNeeded, examples_needed

__all__ = ["ExamplesNeeded", "Extrapolation", "examples_needed", "extrapolate"]
