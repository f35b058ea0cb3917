"""Run trials: `sweep` makes a `Job`, hands its trials to workers in blocks, and keeps them."""

from vcfast.sweeps.runner import compare, sweep

__all__ = ["compare", "sweep"]
