"""An overflow inside a user's formula gives the right value or says so, and never a silent 1."""

import math
from itertools import product

import mpmath
import numpy as np
import pytest
import scipy
from scipy import special

import vcfast

WIDE = np.finfo(np.longdouble).maxexp > np.finfo(float).maxexp
wide_floats = pytest.mark.skipif(not WIDE, reason="this platform has no floats beyond doubles")
binom_signals = pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.14.0", reason="binom overflows without a signal"
)


def bound(formula):
    return vcfast.Bound("mine", formula, statistic="quantile")


def devroye(n, vc_dim, delta, lib=np):
    log = lib.log(4 * (n**2) ** vc_dim / delta)
    return lib.sqrt(log / (2 * (n - 2)) + 1 / (n - 2) ** 2) + 1 / (n - 2)


@wide_floats
def test_devroyes_bound_as_textbooks_write_it():
    n = [1000, 10_000, 10**6]
    exact = [float(devroye(mpmath.mpf(size), 50, 0.05, mpmath)) for size in n]
    assert exact[1] == pytest.approx(0.2152, abs=5e-5)
    np.testing.assert_allclose(bound(devroye)(n, vc_dim=50), exact, rtol=1e-12)
    needed = bound(devroye).sample_size(0.2, vc_dim=50)
    assert devroye(needed, 50, mpmath.mpf(0.05), mpmath) <= 0.2
    assert devroye(needed - 1, 50, mpmath.mpf(0.05), mpmath) > 0.2


#: Each is 2000 / n at n = 10,000, by way of a number beyond a double's range.
SPELLINGS = {
    "power": lambda n: np.log2(2 ** (n / 5)) / n,
    "exp": lambda n: np.log(np.exp(n / 5)) / n,
    "capped": lambda n: np.minimum(1, np.log(np.exp(n / 5)) / n),
    "underflow": lambda n: -np.log(np.exp(-n / 5)) / n,
    "capped underflow": lambda n: np.minimum(1, -np.log(np.exp(-n / 5)) / n),
    "quotient": lambda n: np.exp(n / 5) / np.exp(n / 5 + np.log(5)),
}


@wide_floats
@pytest.mark.parametrize("formula", SPELLINGS.values(), ids=SPELLINGS)
def test_other_spellings_get_their_value(formula):
    np.testing.assert_allclose(bound(formula)([10, 10_000]), 0.2, rtol=1e-9)


@pytest.mark.parametrize(
    "formula",
    [
        lambda n: np.log(n**n) / n**2,
        lambda n: math.log(math.exp(n / 5)) / n,
        pytest.param(lambda n: np.log(special.comb(n, n / 2)) / n, marks=binom_signals),
        pytest.param(
            lambda n: np.minimum(1, np.log(special.binom(n, n / 2)) / n), marks=binom_signals
        ),
    ],
    ids=["beyond any float", "math", "comb", "capped binom"],
)
def test_an_overflow_that_stays_is_named_with_its_place(formula):
    with pytest.raises(ValueError, match=r"mine has an overflow .* n = 10000\b.* logarithms"):
        bound(formula)([10, 20, 10_000])


def test_gaps_name_it_too():
    curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [10, 2000], 2)
    with pytest.raises(ValueError, match=r"overflow .* n = 2000"):
        curve.gaps(bound(lambda n: np.log(n**n) / n**2))


def test_an_overflow_that_may_be_harmless_gets_a_warning():
    with pytest.warns(UserWarning, match="mine has an overflow"):
        assert bound(lambda n: np.minimum(2**n, 50) / n)(10**6) == 5e-5


def test_an_overflow_without_a_signal_gets_a_warning():
    with pytest.warns(UserWarning, match="mine is infinite at n = 200, .* overflow"):
        bound(lambda n: np.log(special.factorial(n)) / n**2)([10, 200])


@pytest.mark.filterwarnings("error")
def test_a_division_by_zero_and_a_harmless_underflow_pass():
    assert bound(lambda n: 1 / (n - 1))([1, 11]).tolist() == [1, 0.1]
    assert bound(lambda n: np.exp(-n) + 1 / n)(10**6) == 1e-6


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("known", vcfast.bounds.CATALOGUE.values(), ids=vcfast.bounds.CATALOGUE)
def test_the_catalogue_raises_no_alarm(known):
    n = np.array([1, 2, 3, 4, 5, 6, 10, 1000, 10**6, 10**9])
    for h, share, delta in product([1, 2, 3, 1000, 10**6], [0, 0.1, 1], [1e-12, 0.01, 0.9]):
        given = {"n": n, "vc_dim": h, "mistakes": np.floor(share * n), "delta": delta}
        given |= {"compression_size": np.minimum(h, n), "max_compression_size": h}
        given |= {"class_size": 10.0 ** min(h, 300), "stochastic_error": share, "divergence": h}
        assert not (known.evaluate(given) < 0).any()
