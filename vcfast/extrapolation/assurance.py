"""How much worse than the mean a training sample can be, if most of them are to meet a target."""

import numpy as np
from scipy import special

from vcfast._types import Floats
from vcfast.extrapolation.measured import Measured


def margins(measured: Measured, assurance: float) -> Floats:
    """Give the loss to add at each size, so that a share `assurance` of the samples stay below."""
    needed = 2 if measured.record.luck else int(np.ceil(1 / min(assurance, 1 - assurance) - 1e-9))
    if measured.trials[-1] < needed:
        raise ValueError(
            f"an assurance of {assurance:g} takes {needed:,} trials, not {measured.trials[-1]:,}"
        )
    if measured.record.luck or measured.scale.two_sided:
        return np.asarray(special.ndtri(assurance) * np.sqrt(_training_variance(measured)))
    return np.asarray(np.nanquantile(measured.losses, assurance, axis=0) - measured.mean)


def _training_variance(measured: Measured) -> Floats:
    """Give the part of the trials' variance that the training samples cause.

    Most of it comes from the small test sets, which says nothing of the model. That part stays as
    n grows, while the training samples' part falls as 1 / n, so a fit tells the two apart.
    """
    from scipy import optimize

    variance, mean = measured.variance, measured.mean
    seen = variance > 0
    if np.count_nonzero(seen) < 3:
        return variance
    testing = mean * (1 - mean) if measured.scale.rate else np.ones_like(mean)
    parts = np.column_stack([testing, 1 / measured.sizes])
    weights, _ = optimize.nnls(parts[seen] / variance[seen, None], np.ones(np.count_nonzero(seen)))
    return np.asarray(variance * weights[1] * parts[:, 1] / np.maximum(parts @ weights, 1e-300))
