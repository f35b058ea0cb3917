import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import vcfast

weight = st.one_of(
    st.integers(-3, 3).map(float),
    st.floats(-2, 2),
    st.floats(allow_nan=False, allow_infinity=False),
)
line = st.tuples(weight, weight, weight)


def test_area_cases():
    for case in oracles.read_cases("area.csv").itertuples():
        w, t = (case.w0, case.w1, case.w2), (case.t0, case.t1, case.t2)
        assert vcfast.error_area(w, t) == pytest.approx(case.area, abs=1e-14), case
        assert vcfast.error_area(t, w) == pytest.approx(case.area, abs=1e-14), case


@given(st.lists(line, min_size=1, max_size=9), line)
def test_areas_equal_exact_fractions(lines, target):
    expected = [oracles.area(w, target) for w in lines]
    np.testing.assert_allclose(vcfast.error_area(lines, target), expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize("case", oracles.read_cases("cube.json"), ids=lambda case: case["kind"])
def test_volume_cases(case):
    assert vcfast.error_volume(case["w"], case["t"]) == pytest.approx(case["volume"], abs=1e-12)
    assert vcfast.error_volume(case["t"], case["w"]) == pytest.approx(case["volume"], abs=1e-12)


@given(line, line, st.permutations(range(1, 6)))
def test_volumes_with_idle_dimensions_are_areas(w, t, order):
    wide = np.pad([w, t], [(0, 0), (0, 3)])[:, [0, *order]]
    assert vcfast.error_volume(*wide) == pytest.approx(oracles.area(w, t), abs=1e-12)


@given(st.lists(weight, min_size=2, max_size=7))
def test_volumes_against_a_constant_equal_exact_fractions(w):
    nothing = -np.eye(len(w))[0]
    assert vcfast.error_volume(w, nothing) == pytest.approx(oracles.cube_share(w), abs=1e-12)


@given(st.integers(3, 7), st.integers(0, 10**6), st.booleans())
def test_volumes_are_symmetric_and_complementary(d, seed, lattice):
    rng = np.random.default_rng(seed)
    w, t = rng.integers(-2, 3, (2, d + 1)) if lattice else rng.standard_normal((2, d + 1))
    w[1] = 1
    volume = vcfast.error_volume(w, t)
    assert vcfast.error_volume(t, w) == pytest.approx(volume, abs=1e-13)
    assert vcfast.error_volume(-w, t) == pytest.approx(1 - volume, abs=1e-13)


def test_thirteen_dimensions_are_refused():
    with pytest.raises(ValueError, match="12 dimensions"):
        vcfast.error_volume(np.ones(14), np.ones(14))


def gaussian_error(w, t):
    weights, targets = np.array([[w]], dtype=float), np.array([t], dtype=float)
    return vcfast.Gaussian(len(w) - 1)._disagreement(weights, targets).item()


@pytest.mark.parametrize("seed", range(12))
def test_gaussian_errors_equal_an_integral(seed):
    w, t = np.random.default_rng(seed).standard_normal((2, 4))
    w[0], t[0] = w[0] * (seed % 3), t[0] * (seed % 2)
    (h, *u), (k, *v) = (a / np.linalg.norm(a[1:]) for a in (w, t))
    rho = np.dot(u, v)

    def second_is(sign):
        return lambda x: (
            stats.norm.pdf(x) * stats.norm.cdf(sign * (k + rho * x) / (1 - rho**2) ** 0.5)
        )

    expected = sum(
        integrate.quad(second_is(sign), *span, epsabs=1e-13)[0]
        for sign, span in [(1, (-12, -h)), (-1, (-h, 12))]
    )
    assert gaussian_error(w, t) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("w", "t", "expected"),
    [
        ((0.3, 1, 2), (0.3, 1, 2), 0),
        ((0, 1, 2), (0, -1, -2), 1),
        ((0, 1, 0), (0, 1, 1e-9), 1e-9 / np.pi),
        ((1, 1, 0), (0, 1, 0), stats.norm.cdf(1) - 0.5),
        ((1, 1, 0), (1, -1, 0), 2 * stats.norm.cdf(-1)),
        ((0, 0, 0), (1, 1, 0), stats.norm.cdf(-1)),
        ((-1, 0, 0), (1, 1, 0), stats.norm.cdf(1)),
        ((-1, 0, 0), (0, 0, 0), 1),
        ((1e300, 1e300, 0), (0, 1e-300, 0), stats.norm.cdf(1) - 0.5),
    ],
)
def test_gaussian_errors_of_special_planes(w, t, expected):
    assert gaussian_error(w, t) == pytest.approx(expected, abs=1e-15)
