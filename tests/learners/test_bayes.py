"""The posterior sampler mixes, and the three learners meet the average-case predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import separable, with_ones
from scipy import stats

import vcfast
from vcfast.bounds import average_case
from vcfast.learners.bayes import draw_posterior
from vcfast.samples import Examples
from vcfast.streams import Streams

ALPHAS = np.array([0.5, 1, 2, 5, 10, 20])
PREDICTED = {
    "gibbs": [0.40956, 0.33836, 0.24031, 0.11801, 0.06153, 0.03111],
    "bayes": [0.32240, 0.25437, 0.17453, 0.08394, 0.04357, 0.02201],
    "max_margin": [0.32885, 0.26571, 0.18848, 0.09383, 0.04918, 0.02491],
}


def posterior(X, y, chains, draws):
    """Run separate chains on one sample."""
    rows = np.tile(np.arange(len(X)), (chains, 1))
    train = Examples(X, rows, y.astype(np.uint8)[rows])
    streams = Streams(Streams.key_for(0), range(chains))
    fits = draw_posterior(train, np.array([len(X)]), streams, draws)
    assert not fits.unfinished.any()
    return fits.voters[:, 0]


def rejection(X, y, rng, count):
    kept, signed = [], with_ones(X) * (2 * y - 1)[:, None]
    while sum(map(len, kept)) < count:
        w = rng.standard_normal((100_000, signed.shape[1]))
        kept.append(w[(w @ signed.T > 0).all(axis=1)])
    return np.vstack(kept)[:count]


@pytest.mark.slow
@pytest.mark.parametrize(("n", "d"), [(1, 1), (4, 6), (8, 2), (12, 4), (40, 2)])
def test_first_and_later_draws_are_those_of_rejection_sampling(n, d, rng):
    X, y = separable(rng, n, d)
    draws, expected = posterior(X, y, 3000, 3), rejection(X, y, rng, 3000)
    probes = rng.standard_normal((d + 1, 4))
    for which in (0, 2):
        for view in (lambda w: w @ probes, lambda w: np.linalg.norm(w, axis=1)):
            assert np.min(stats.ks_2samp(view(draws[:, which]), view(expected)).pvalue) > 2e-4


@pytest.mark.slow
def test_a_thin_version_space_is_sampled_as_its_angle_says(rng):
    """On one input, the consistent directions form an arc, and the posterior is uniform on it."""
    X = rng.random((4000, 1))
    y = X[:, 0] > 0.4
    w = posterior(X, y, 500, 1)[:, 0]
    low, high = np.arctan([X[~y].max(), X[y].min()])
    assert stats.kstest(np.arctan(-w[:, 0] / w[:, 1]), "uniform", (low, high - low)).pvalue > 0.001
    assert stats.kstest(np.sum(w**2, axis=1), "chi2", (2,)).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(("d", "n", "trials"), [(2, 5000, 400), (10, 2000, 400), (29, 150, 600)])
def test_in_thin_spaces_a_draw_cannot_be_told_from_the_target(d, n, trials):
    """Given the sample, the target is itself an exact draw from the posterior."""
    curve = vcfast.sweep(vcfast.Gaussian(d), vcfast.Gibbs(), [n], trials)
    assert not curve.train_errors.any()
    distances = []
    for fit in (curve.replay(trial, n) for trial in range(trials)):
        start = vcfast.train_svm(fit.X, fit.y).weights
        distances.append([w @ start / np.linalg.norm(w) for w in (fit.weights, fit.target)])
    assert stats.wilcoxon(*np.transpose(distances)).pvalue > 0.001


@pytest.mark.parametrize(("d", "n"), [(3, 2000), (29, 150), (20, 2000)])
def test_successive_draws_are_nearly_independent(d, n, rng):
    w = posterior(*separable(rng, n, d), 1, 1500)[0]
    directions = w / np.linalg.norm(w, axis=1, keepdims=True)
    centred = directions - directions.mean(axis=0)
    assert np.sum(centred[1:] * centred[:-1]) / np.sum(centred**2) < 0.35


@pytest.mark.parametrize("name", PREDICTED)
def test_the_predictions_equal_the_published_table(name):
    assert_allclose(getattr(average_case, name)(ALPHAS), PREDICTED[name], atol=6e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "learner", "trials"),
    [
        ("gibbs", vcfast.Gibbs(), 600),
        ("bayes", vcfast.BayesOptimal(), 300),
        ("max_margin", vcfast.SVM(), 1000),
    ],
)
def test_fifty_dimensions_are_within_five_percent_of_the_predictions(name, learner, trials):
    sizes = (50 * ALPHAS[1:4]).astype(int)
    curve = vcfast.sweep(vcfast.Gaussian(50, test_size=4000), learner, sizes, trials)
    assert_allclose(curve.errors.mean(axis=0), PREDICTED[name][1:4], rtol=0.05)
