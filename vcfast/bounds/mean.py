"""Bounds and reference lines for the mean error."""

import math

import numpy as np

from vcfast._utils.types import Floats
from vcfast.bounds.bound import Bound
from vcfast.bounds.notation import Family

REALIZABLE = ("independent", "noise_free", "target_in_class")
_HKS = (
    "Haussler, Kearns and Schapire, “Bounds on the Sample Complexity of Bayesian Learning Using "
    "Information Theory and the VC Dimension” (1994)"
)


def _bayes(n: Floats, vc_dim: Floats) -> Floats:
    return vc_dim / (n + 1)


def _halved(n: Floats, vc_dim: Floats) -> Floats:
    return vc_dim / (2 * (n + 1))


def _gibbs(n: Floats, vc_dim: Floats) -> Floats:
    return 2 * vc_dim / (n + 1)


def _hlw(n: Floats, vc_dim: Floats) -> Floats:
    return np.where(n <= vc_dim, 1, 2 * (vc_dim + 1) / n * np.log2(4 * math.e * n / vc_dim))


def _age(n: Floats, vc_dim: Floats, mistakes: Floats) -> Floats:
    return np.asarray(mistakes / n + np.sqrt(vc_dim / n) / 2)


bayes_mean = Bound(
    "bayes_mean",
    _bayes,
    title="Bayes bound",
    family=Family.MEAN,
    notation="h/(n+1)",
    statistic="mean",
    assumptions=(*REALIZABLE, "bayes"),
    source=_HKS,
)
bayes_mean_half = Bound(
    "bayes_mean_half",
    _halved,
    title="halved Bayes bound",
    family=Family.UNPROVED,
    notation="h/(2(n+1))",
    statistic="mean",
    assumptions=("conjecture",),
    source=f"Conjectured by {_HKS}; quoted by Holden and Niranjan",
)
gibbs_mean = Bound(
    "gibbs_mean",
    _gibbs,
    title="Gibbs bound",
    family=Family.MEAN,
    notation="2h/(n+1)",
    statistic="mean",
    assumptions=(*REALIZABLE, "gibbs"),
    source=_HKS,
)
hlw_consistent_mean = Bound(
    "hlw_consistent_mean",
    _hlw,
    title="Haussler–Littlestone–Warmuth bound",
    family=Family.MEAN,
    notation="(2(h+1)/n)·log₂(4en/h) for n > h",
    statistic="mean",
    assumptions=(*REALIZABLE, "in_class", "consistent"),
    source="Haussler, Littlestone and Warmuth, “Predicting {0,1}-Functions on Randomly Drawn "
    "Points” (1994)",
)
age = Bound(
    "age",
    _age,
    title="Gu–Takahashi estimate",
    family=Family.UNPROVED,
    notation="r + ½√(h/n)",
    statistic="mean",
    assumptions=("estimate",),
    source="Gu and Takahashi, “Towards More Practical Average Bounds on Supervised Learning” "
    "(1996), as Marques de Sá, Sereno and Alexandre quote it under the name AGE",
)
