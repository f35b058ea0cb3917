"""An overflow inside a user's formula is an error that names it, and never a silent 1."""

import math
import operator
from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import special

import vcfast


def bound(formula):
    return vcfast.Bound("mine", formula, statistic="quantile")


#: Each is sound at n = 10 and at 20, and passes the largest float on its way at 10,000.
OVERFLOWS = {
    "power": lambda n: np.log2(2 ** (n / 5)) / n,
    "exp": lambda n: np.log(np.exp(n / 5)) / n,
    "underflow": lambda n: -np.log(np.exp(-n / 5)) / n,
    "quotient": lambda n: np.exp(n / 5) / np.exp(n / 5 + np.log(5)),
    "math": lambda n: math.log(math.exp(n / 5)) / n,
    "gamma": lambda n: np.log(special.gamma(n + 2)) / n**2,
    "factorial": lambda n: np.log(special.factorial(n)) / n**2,
    "comb": lambda n: np.log(special.comb(n, n / 2)) / n,
    "binom": lambda n: np.log(special.binom(n, n / 2)) / n,
    "gamma after a where": lambda n: np.log(special.gamma(np.where(n > 1, n, 2))) / 1000,
    "gamma of one number": lambda n: math.log(special.gamma(n)) / n**2 if n > 1 else 1,
    "factorial beside a pole": lambda n: (
        np.where(n > 10**5, 1 / (n - n), 0) + np.log(special.factorial(n)) / n**2
    ),
    "factorial of one number": lambda n: math.log(special.factorial(n)) / n**2,
    "a root of an underflow": lambda n: 1 - np.exp(-n / 5) ** (1 / n),
    "a quotient of factorials": lambda n: min(
        1, np.log(special.factorial(n) / special.factorial(n - 3)) / n
    ),
    "a branch that is taken": lambda n: np.log2(np.where(n > 1, 2 ** (n / 5), 2)) / n,
    "a cap that skips NaN": lambda n: np.fmin(1, np.log2(2 ** (n / 5)) / n),
    "a comparison": lambda n: np.where(2 ** (n / 5) / 2 ** (n / 4) < 1, 0.5, 1),
    "math of an array's": lambda n: min(1, math.log(2 ** (n / 5)) / n),
    "in place": lambda n: np.log2(operator.ipow(n * 0 + 2, n / 5)) / n,
    "gamma beside a pole": lambda n: 1 / (n - 10) + np.log(special.gamma(n)) / n**2,
}


@pytest.mark.parametrize("is_capped", [False, True])
@pytest.mark.parametrize("formula", OVERFLOWS.values(), ids=OVERFLOWS)
def test_an_overflow_is_named_with_its_place(formula, is_capped):
    mine = bound((lambda n: np.minimum(1, formula(n))) if is_capped else formula)
    assert 0 < mine([10, 20])[1] < 1
    with pytest.raises(ValueError, match=r"mine has an overflow .* n = 10000\b.* logarithms"):
        mine([10, 20, 10_000])


def test_gaps_and_the_audit_name_it_too():
    mine = bound(lambda n: np.minimum(1, np.log(special.gamma(n + 2)) / n))
    with pytest.raises(ValueError, match=r"overflow .* n = 2000"):
        vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [10, 2000], 2).gaps(mine)
    with pytest.raises(ValueError, match="overflow"):
        vcfast.audit(mine)


def test_devroyes_bound_in_logarithms_has_its_value():
    def devroye(n, vc_dim, delta, lib=np):
        log = lib.log(4 / delta) + 2 * vc_dim * lib.log(n)
        return lib.sqrt(log / (2 * (n - 2)) + 1 / (n - 2) ** 2) + 1 / (n - 2)

    assert bound(devroye)(10_000, vc_dim=50) == pytest.approx(0.2152, abs=5e-5)
    needed = bound(devroye).sample_size(0.2, vc_dim=50)
    exact = (devroye(n, 50, mpmath.mpf(0.05), mpmath) for n in (needed, needed - 1))
    assert next(exact) <= 0.2 < next(exact)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (lambda n: 1 / (n - 1), [1, 0.001]),
        (lambda n: np.exp(-n * 1000) + 1 / n, [1, 1 / 1001]),
        (lambda n: np.where(n > 1, 1 / np.log10(n - 1), 1), [1, 1 / 3]),
        (lambda n: np.exp(-n * 1000) + 1 / (n - 1), [1, 0.001]),
        (lambda n: np.where(n > 1, special.gammaln(n - 1) * 0 + 1 / n, 1), [1, 1 / 1001]),
        (lambda n: np.where(n > 1, 1 / n, np.inf), [1, 1 / 1001]),
        (lambda n: 1 / np.where(n < 2, 4**n, n), [1 / 4, 1 / 1001]),
        (lambda n: np.where(n < 2, 1 / np.log2(4**n), 1 / n), [1 / 2, 1 / 1001]),
        (lambda n: 1 / np.where(n < 2, special.factorial(n + 1), n), [1 / 2, 1 / 1001]),
        (lambda n: np.clip(1 / n, 0, np.inf), [1, 1 / 1001]),
        (lambda n: 1 / round(n), [1, 1 / 1001]),
        (lambda n: 1 / (n - 1) if n > 1 else 1, [1, 0.001]),
        (lambda n: float(1 / mpmath.mpf(n)), [1, 1 / 1001]),
    ],
)
def test_a_division_by_zero_a_harmless_underflow_and_plain_floats_pass(formula, expected):
    np.testing.assert_allclose(bound(formula)([1, 1001]), expected)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("known", vcfast.bounds.CATALOGUE.values(), ids=vcfast.bounds.CATALOGUE)
def test_the_catalogue_raises_no_alarm(known):
    n = np.array([1, 2, 3, 4, 5, 6, 10, 1000, 10**6, 10**9])
    for h, share, delta in product([1, 2, 3, 1000, 10**6], [0, 0.1, 1], [1e-12, 0.01, 0.9]):
        given = {"n": n, "vc_dim": h, "mistakes": np.floor(share * n), "delta": delta}
        given |= {"compression_size": np.minimum(h, n), "max_compression_size": h}
        given |= {"class_size": 10.0 ** min(h, 300), "stochastic_error": share, "divergence": h}
        assert not (known.evaluate(given) < 0).any()
