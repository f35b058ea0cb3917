"""An upper bound on a quantile of a halfspace's error, from the margins of its training rows."""

import numpy as np

from vcfast._kernels import margins
from vcfast._utils.types import Floats
from vcfast.bounds.bound import Bound
from vcfast.bounds.notation import Family


def _pac_bayes(n: Floats, delta: Floats, stochastic_error: Floats, divergence: Floats) -> Floats:
    """Return twice the bound on the stochastic classifier: it errs half the time where w does."""
    budget, limits = (divergence + np.log(n + 1) - np.log(delta)) / n, np.empty(len(n))
    margins.kl_limits(np.ascontiguousarray(stochastic_error), budget, limits)
    return 2 * limits


pac_bayes_margin = Bound(
    "pac_bayes_margin",
    _pac_bayes,
    title="PAC-Bayes margin bound",
    family=Family.MARGIN,
    notation="2p, for the greatest p with kl(q, p) ≤ (μ²/2 + ln((n+1)/δ))/n",
    statistic="quantile",
    assumptions=("independent",),
    source="Langford and Shawe-Taylor, “PAC-Bayes & Margins” (2002)",
)
