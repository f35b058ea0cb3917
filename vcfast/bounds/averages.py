"""Bounds and reference lines for the mean error."""

import math

import numpy as np

from vcfast._types import Floats
from vcfast.bounds.bound import Bound

REALIZABLE = ("independent", "noise_free", "target_in_class")
_HKOS = "Haussler, Kearns, Opper and Schapire"


def _hlw(n: Floats, vc_dim: Floats) -> Floats:
    return np.where(n <= vc_dim, 1, 2 * (vc_dim + 1) / n * np.log2(4 * math.e * n / vc_dim))


bayes_mean = Bound(
    "bayes_mean",
    lambda n, vc_dim: vc_dim / (n + 1),
    statistic="mean",
    assumptions=(*REALIZABLE, "bayes"),
    source=f"{_HKOS}; Holden and Niranjan 1994, equation 4",
)
bayes_mean_half = Bound(
    "bayes_mean_half",
    lambda n, vc_dim: vc_dim / (2 * (n + 1)),
    statistic="mean",
    assumptions=("conjecture",),
    source="Holden and Niranjan 1994, equation 5",
)
gibbs_mean = Bound(
    "gibbs_mean",
    lambda n, vc_dim: 2 * vc_dim / (n + 1),
    statistic="mean",
    assumptions=(*REALIZABLE, "gibbs"),
    source=_HKOS,
)
hlw_consistent_mean = Bound(
    "hlw_consistent_mean",
    _hlw,
    statistic="mean",
    assumptions=(*REALIZABLE, "in_class", "consistent"),
    source="Haussler, Littlestone and Warmuth",
)
age = Bound(
    "age",
    lambda n, vc_dim, mistakes: mistakes / n + np.sqrt(vc_dim / n) / 2,
    statistic="mean",
    assumptions=("estimate",),
    source="Gu and Takahashi 1996, as quoted by Marques de Sá, Sereno and Alexandre",
)
