"""The extension of a curve, its range, and the examples that a target needs."""

import numpy as np
import pytest
import records

import vcfast
from vcfast import LeastSquares, Table, sweep
from vcfast.curve import Curve

SIZES = np.array([20, 40, 80, 160, 320, 640])


def made_up(means, sizes=SIZES, vc_dim=5):
    errors = means + np.linspace(-1e-3, 1e-3, 50)[:, None]
    return Curve(records.made_up(errors, sizes, trials=50, facts=(), vc_dim=vc_dim))


@pytest.mark.parametrize("exponent", [0.5, 1.0, 1.7])
def test_an_exact_law_is_recovered(exponent):
    ahead = made_up(0.05 + SIZES**-exponent).extrapolate([[2560], [9999]])
    np.testing.assert_allclose(ahead.mean, 0.05 + np.array([[2560], [9999]]) ** -exponent)
    assert np.all((ahead.low < ahead.mean) & (ahead.mean < ahead.high))


@pytest.mark.parametrize(
    ("target", "status", "n"),
    [
        (0.076, "measured", 160),
        (0.052, "extrapolated", 2000),
        (0.0501, "cannot tell", None),
        (0.04, "unreachable", None),
    ],
)
def test_each_status(target, status, n):
    needed = made_up(0.05 + 4 / SIZES).examples_needed(target)
    assert needed.status == status
    assert needed.n == (n and pytest.approx(n, rel=0.01))
    assert n is None or needed.low <= n <= needed.high


def test_three_usable_sizes_cannot_tell():
    curve = made_up(0.05 + 4 / SIZES, vc_dim=50)
    assert curve.examples_needed(0.052).status == "cannot tell"
    with pytest.raises(ValueError, match="cannot tell"):
        curve.extrapolate(1000)


@pytest.mark.parametrize("vc_dim", [None, 40])
def test_a_dip_before_the_peak_is_not_reached(vc_dim):
    sizes = np.array([10, 20, 40, 80, 160, 320, 640])
    curve = made_up([0.2, 0.05, 0.4, *(0.02 + 10 / sizes[3:])], sizes, vc_dim)
    assert curve.examples_needed(0.06).n == 320
    assert curve.extrapolate(2000).mean == pytest.approx(0.025)


def test_a_curve_that_ends_before_its_peak_has_reached_nothing(vowels):
    curve = sweep(Table(*vowels), LeastSquares(basis=vcfast.Polynomial(5)), [20, 30, 40, 50], 20)
    assert curve.examples_needed(0.3).status == "cannot tell"


@pytest.mark.parametrize(("d", "noise", "rows"), [(5, 0.1, 200), (15, 0.05, 400), (8, 0.0, 300)])
def test_the_range_covers_the_truth_from_simulated_pilots(d, noise, rows):
    world = vcfast.Gaussian(d, target=[0.3] + [1] * d, noise=noise)
    sizes = np.geomspace(2 * (d + 1), 0.75 * rows, 10).astype(int)
    truth = sweep(world, LeastSquares(), [4 * sizes[-1]], 1000, seed=1).errors.mean()
    pilots, covered, widths = sweep(world, LeastSquares(), [rows], 150), [], []
    for trial in range(150):
        pilot = pilots.replay(trial, rows)
        curve = sweep(Table(pilot.X, pilot.y), LeastSquares(), sizes, 60, n_jobs=1)
        ahead = curve.extrapolate(4 * sizes[-1])
        covered.append(ahead.low <= truth <= ahead.high)
        widths.append(ahead.high - ahead.low)
    assert np.mean(covered) >= 0.9
    assert np.median(widths) < 0.13
