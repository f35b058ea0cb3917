"""Run trials: `sweep` makes a `Job`, hands its trials to workers, and gathers the results."""

from vcfast.sweeps.options import SweepOptions
from vcfast.sweeps.runner import Sweep, compare, sweep

__all__ = ["Sweep", "SweepOptions", "compare", "sweep"]
