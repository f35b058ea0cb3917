"""Riley's formulas for the rows that develop a logistic model, and for those that validate it.

Riley et al., "Minimum sample size for developing a multivariable prediction model: Part II, binary
and time-to-event outcomes", and "Minimum sample size for external validation of a clinical
prediction model with a binary outcome".
"""

import math

#: The least shrinkage factor.
_SHRINKAGE = 0.9
#: The most optimism in Nagelkerke's R².
_OPTIMISM = 0.05
#: The margin of error of the overall risk.
_MARGIN = 0.05
#: The margin of error of a validation's AUC.
AUC_MARGIN = 0.05


def criteria(r2: float, parameters: int, share: float) -> tuple[int, int, int]:
    """Return Riley's three sizes for a Cox–Snell R² and a share of events. The largest counts."""

    def for_shrinkage(factor: float) -> int:
        return math.ceil(parameters / ((factor - 1) * math.log1p(-r2 / factor)))

    most_r2 = cox_snell(0, share)
    return (
        for_shrinkage(_SHRINKAGE),
        for_shrinkage(r2 / (r2 + _OPTIMISM * most_r2)),
        math.ceil((1.96 / _MARGIN) ** 2 * share * (1 - share)),
    )


def cox_snell(log_loss: float, share: float) -> float:
    """Return the Cox–Snell R² of a model with this log-loss, at this share of events."""
    guessing = -share * math.log(share) - (1 - share) * math.log1p(-share)
    return -math.expm1(2 * (log_loss - guessing))


def validation(auc: float, share: float) -> float:
    """Return the test rows at which the AUC's 95% interval is ±0.05, by Newcombe's variance.

    That variance is A (1 - A) (1 + (n/2 - 1) q) / (n² share (1 - share)), for the q below.
    """
    q = (1 - auc) / (2 - auc) + auc / (1 + auc)
    c = auc * (1 - auc) / (share * (1 - share)) * (1.96 / AUC_MARGIN) ** 2
    return c * q / 4 + math.sqrt((c * q / 4) ** 2 + c * (1 - q))
