"""The catalogue of bounds. Each is a `Bound`, found here by its name and in `CATALOGUE`."""

from vcfast.bounds.averages import age, bayes_mean, bayes_mean_half, gibbs_mean, hlw_consistent_mean
from vcfast.bounds.bound import Bound
from vcfast.bounds.compression import (
    floyd_warmuth,
    sample_compression,
    scenario,
    stable_compression,
    stable_compression_observed,
    wait_and_judge,
)
from vcfast.bounds.lower import blumer_lower, devroye_lugosi_lower, ehrenfeucht_lower
from vcfast.bounds.vc import (
    blumer_upper,
    hypergeometric,
    shawe_taylor,
    vapnik_additive,
    vapnik_relative,
    vc_realizable,
)

CATALOGUE = {name: value for name, value in globals().items() if isinstance(value, Bound)}

__all__ = [
    "CATALOGUE",
    "Bound",
    "age",
    "bayes_mean",
    "bayes_mean_half",
    "blumer_lower",
    "blumer_upper",
    "devroye_lugosi_lower",
    "ehrenfeucht_lower",
    "floyd_warmuth",
    "gibbs_mean",
    "hlw_consistent_mean",
    "hypergeometric",
    "sample_compression",
    "scenario",
    "shawe_taylor",
    "stable_compression",
    "stable_compression_observed",
    "vapnik_additive",
    "vapnik_relative",
    "vc_realizable",
    "wait_and_judge",
]
