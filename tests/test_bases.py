import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.preprocessing import PolynomialFeatures

import vcfast

offsets = st.sampled_from([0, 1e3, 1e9])


@given(st.integers(1, 13), st.integers(1, 6), st.integers(1, 5), offsets)
def test_polynomials_equal_scikit_learns(rows, inputs, degree, offset):
    X = np.random.default_rng(rows).standard_normal((rows, inputs)) + offset
    expected = PolynomialFeatures(degree, include_bias=False).fit_transform(X)
    np.testing.assert_array_equal(vcfast.polynomial_features(X, degree), expected)


@given(st.integers(1, 9), st.integers(1, 6), st.integers(1, 20), offsets)
def test_inverse_multiquadrics_equal_cdists(rows, inputs, m, offset):
    X, centres = np.split(np.random.default_rng(m).normal(offset, 1, (rows + m, inputs)), [rows])
    expected = 1 / np.sqrt(cdist(X, centres, "sqeuclidean") + 1)
    np.testing.assert_allclose(vcfast.imq_features(X, centres), expected, rtol=1e-15)


def test_many_rows_are_expanded_in_pieces_that_join(rng):
    X = rng.standard_normal((20_001, 4))
    np.testing.assert_array_equal(
        vcfast.polynomial_features(X, 5), PolynomialFeatures(5).fit_transform(X)[:, 1:]
    )
    expected = 1 / np.sqrt(cdist(X, X[:50], "sqeuclidean") + 1)
    np.testing.assert_allclose(vcfast.imq_features(X, X[:50]), expected, rtol=1e-15)


@pytest.mark.parametrize(
    ("X", "degree", "message"),
    [
        ([[1e200]], 2, "overflow"),
        (np.ones((1000, 100)), 10, "GiB of memory"),
        (np.ones((1, 1000)), 1000, "GiB of memory"),
        ([[1]], 0, "degree"),
        ([[1]], 1.5, "degree"),
    ],
)
def test_impossible_expansions_are_refused(X, degree, message):
    with pytest.raises(ValueError, match=message):
        vcfast.polynomial_features(X, degree)
