"""Lower bounds: for each learner, some distribution is this hard."""

import math

import numpy as np

from vcfast._types import Floats
from vcfast.bounds.bound import Bound


def _unseen(n: Floats, delta: Floats) -> Floats:
    """The mass of a point that n draws miss with probability delta, from below."""
    return np.asarray(np.log(delta) / (np.log(delta) - n))


def _blumer(n: Floats, vc_dim: Floats, delta: Floats) -> Floats:
    shattered = ((1 - n / vc_dim) / 2 - delta) / (1 - delta)
    return np.asarray(np.minimum(1 / 2, np.maximum(_unseen(n, delta), shattered)))


def _ehrenfeucht(n: Floats, vc_dim: Floats, delta: Floats) -> Floats:
    return np.asarray(np.minimum(1 / 8, np.maximum(_unseen(n, delta), (vc_dim - 1) / (32 * n))))


blumer_lower = Bound(
    "blumer_lower",
    _blumer,
    statistic="quantile",
    side="lower",
    assumptions=(),
    source="Blumer, Ehrenfeucht, Haussler and Warmuth",
)
ehrenfeucht_lower = Bound(
    "ehrenfeucht_lower",
    _ehrenfeucht,
    statistic="quantile",
    side="lower",
    assumptions=(),
    source="Ehrenfeucht, Haussler, Kearns and Valiant",
    domain=(
        "vc_dim >= 2 and delta <= 0.01",
        lambda n, vc_dim, delta: (vc_dim >= 2) & (delta <= 0.01),
    ),
)
devroye_lugosi_lower = Bound(
    "devroye_lugosi_lower",
    lambda n, vc_dim: (vc_dim - 1) / (2 * math.e * n) * (1 - 1 / n),
    statistic="mean",
    side="lower",
    assumptions=(),
    source="Devroye and Lugosi",
    domain=(
        "vc_dim >= 2 and n >= vc_dim - 1",
        lambda n, vc_dim: (vc_dim >= 2) & (n >= vc_dim - 1),
    ),
)
