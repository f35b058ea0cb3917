"""Run trials: `sweep` makes a `Job`, hands its trials to workers in blocks, and keeps them."""

from vcfast.sweeps.options import SweepOptions
from vcfast.sweeps.runner import Sweep, compare, sweep

__all__ = ["Sweep", "SweepOptions", "compare", "sweep"]
