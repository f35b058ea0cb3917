"""Upper bounds on a quantile of the error, from the number of examples that fix the model."""

import numpy as np

from vcfast._utils.types import Flags, Floats
from vcfast.bounds.bound import Bound
from vcfast.bounds.mean import REALIZABLE
from vcfast.bounds.notation import Family
from vcfast.bounds.numerics import (
    binomial_limit,
    log_binomial_sum,
    log_choose,
    solve,
    whole_mistakes,
)
from vcfast.bounds.vc import LEBOEUF

_CONSISTENT = (*REALIZABLE, "consistent")


def _floyd_warmuth(n: Floats, delta: Floats, max_compression_size: Floats) -> Floats:
    s = max_compression_size
    return solve(lambda e: log_binomial_sum(s, n, 0.0, np.log1p(-e)) <= np.log(delta), 0, 1.0, n)


def _sample_compression(
    n: Floats, delta: Floats, mistakes: Floats, compression_size: Floats
) -> Floats:
    s = np.minimum(compression_size, n)
    log_delta = np.log(delta) - np.log(n) - log_choose(n, s)
    return np.where(s < n, binomial_limit(whole_mistakes(mistakes), n - s, log_delta), 1)


def _stable(n: Floats, s: Floats, log_delta: Floats) -> Floats:
    return np.where(n <= 2 * s, 1, 2 * (s * np.log(4) - log_delta) / (n - 2 * s))


def _stable_in_advance(n: Floats, delta: Floats, max_compression_size: Floats) -> Floats:
    return _stable(n, max_compression_size, np.log(delta))


def _stable_observed(n: Floats, delta: Floats, compression_size: Floats) -> Floats:
    s = compression_size
    return _stable(n, s, np.log(delta) - np.log((s + 1) * (s + 2)))


def _scenario(n: Floats, delta: Floats, max_compression_size: Floats) -> Floats:
    return binomial_limit(max_compression_size - 1, n, np.log(delta))


def _has_a_variable(max_compression_size: Floats, **_: Floats) -> Flags:
    return max_compression_size >= 1


def _wait_and_judge(n: Floats, delta: Floats, compression_size: Floats) -> Floats:
    s = np.minimum(compression_size, n - 1)
    scale = np.log(n) + log_choose(n, s) - np.log(delta)

    def holds(e: Floats) -> np.ndarray:
        beyond = np.log(-np.expm1(log_binomial_sum(s, n, np.log(e), np.log1p(-e))))
        return np.asarray(beyond >= scale + (s + 1) * np.log(e) + (n - s) * np.log1p(-e))

    return np.where(
        compression_size >= n, 1, solve(holds, np.maximum(s, 1e-3 * (1 - delta)) / n, 1.0, n)
    )


floyd_warmuth = Bound(
    "floyd_warmuth",
    _floyd_warmuth,
    title="Floyd–Warmuth bound",
    family=Family.COMPRESSION,
    notation="the ε with Σ C(n, i)(1−ε)ⁿ⁻ⁱ = δ, over i ≤ S",
    statistic="quantile",
    assumptions=(*_CONSISTENT, "order_free"),
    source="Floyd and Warmuth, “Sample Compression, Learnability, and the Vapnik-Chervonenkis "
    "Dimension” (1995)",
)
sample_compression = Bound(
    "sample_compression",
    _sample_compression,
    title="sample compression bound",
    family=Family.COMPRESSION,
    notation="U(k, n−s, δ/(n·C(n, s)))",
    statistic="quantile",
    assumptions=("independent", "order_free"),
    source=f"As in the code of {LEBOEUF}",
)
stable_compression = Bound(
    "stable_compression",
    _stable_in_advance,
    title="stable compression bound",
    family=Family.COMPRESSION,
    notation="2(S·ln 4 + L)/(n − 2S)",
    statistic="quantile",
    assumptions=(*_CONSISTENT, "stable"),
    source="Bousquet, Hanneke, Moran and Zhivotovskiy, “Proper Learning, Helly Number, and an "
    "Optimal SVM Bound” (2020)",
)
stable_compression_observed = Bound(
    "stable_compression_observed",
    _stable_observed,
    title="Hanneke–Kontorovich bound",
    family=Family.COMPRESSION,
    notation="2(s·ln 4 + ln((s+1)(s+2)/δ))/(n − 2s)",
    statistic="quantile",
    assumptions=(*_CONSISTENT, "stable"),
    source="Hanneke and Kontorovich, “Stable Sample Compression Schemes: New Applications and an "
    "Optimal SVM Margin Bound” (2021)",
)
scenario = Bound(
    "scenario",
    _scenario,
    title="scenario bound",
    family=Family.COMPRESSION,
    notation="U(S−1, n, δ)",
    statistic="quantile",
    assumptions=(*_CONSISTENT, "convex"),
    source="Campi and Garatti, “The Exact Feasibility of Randomized Solutions of Uncertain Convex "
    "Programs” (2008)",
    domain=("max_compression_size >= 1", _has_a_variable),
)
wait_and_judge = Bound(
    "wait_and_judge",
    _wait_and_judge,
    title="wait-and-judge bound",
    family=Family.COMPRESSION,
    notation="the ε > s/n with δ·P[X > s] = nε·P[X = s], X ~ Binomial(n, ε)",
    statistic="quantile",
    assumptions=(*_CONSISTENT, "stable", "order_free"),
    source="Campi and Garatti, “Compression, Generalization and Learning” (2023)",
)
