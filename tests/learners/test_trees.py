"""The forest and boosting are scikit-learn's, at any size, on any problem, whatever the workers."""

import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import tree_tables
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from tree_oracles import endless_forest
from tree_tables import KINDS, probabilities

import vcfast
from vcfast import Boosting, Forest, Table, sweep
from vcfast.samples import Examples, Sample
from vcfast.streams import Streams

BOTH = pytest.mark.parametrize("learner", [Forest(trees=10), Boosting(rounds=10)], ids=repr)
#: Ties, both zeros, neighbouring doubles, and the ends of the range.
AWKWARD = st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52, 1 + 2**-51, 2.0, 3.0, 5e-324, -1e140, 1e140])


def split(kind, seed=0):
    X, y = kind(np.random.default_rng(seed))
    n = 2 * len(y) // 3
    return X[:n], y[:n], X[n:], y[n:], y.max() + 1


def by_class(model, said, classes):
    out = np.zeros((len(said), classes))
    out[:, model.classes_] = said
    return out


def scikit_boosting(X, y, asked, classes, rounds=100):
    model = HistGradientBoostingClassifier(max_iter=rounds, early_stopping=False).fit(X, y)
    return by_class(model, model.predict_proba(asked), classes)


def distance_from_scikit_forest(kind, **options):
    """Give the root mean square of the probabilities' z-scores, which is 1 for pure noise."""
    X, y, asked, _, classes = split(kind)
    model = RandomForestClassifier(2000, random_state=0, **options).fit(X, y)
    narrow = asked.astype(np.float32)
    each = [by_class(model, tree.predict_proba(narrow, False), classes) for tree in model]
    variance, mean = np.var(each, axis=0), np.mean(each, axis=0)
    apart = probabilities(Forest(trees=20_000), X, y, asked, classes) - mean
    varies = variance > 0.005  # below that, too few trees differ for a z-score
    assert np.abs(apart[~varies]).max(initial=0) < 0.01
    return np.sqrt(np.mean(apart[varies] ** 2 / variance[varies] / (1 / 2000 + 1 / 20_000)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_forest_is_scikit_learns(kind):
    assert distance_from_scikit_forest(kind) < 1.25


@pytest.mark.slow
def test_that_would_notice_one_more_column_for_each_split():
    assert distance_from_scikit_forest(tree_tables.plain, max_features=4) > 1.5


@pytest.mark.slow
@given(st.data(), st.integers(1, 5), st.integers(1, 4), st.integers(2, 4))
def test_a_small_forest_has_the_exact_probabilities(data, n, d, classes):
    X = data.draw(arrays(float, (n + 3, d), elements=AWKWARD, fill=st.nothing()))
    y = data.draw(arrays(int, n, elements=st.integers(0, classes - 1), fill=st.nothing()))
    said = probabilities(Forest(trees=40_000), X[:n], y, X, classes)
    assert_allclose(said, endless_forest(X[:n], y, X, classes), atol=0.0125)  # five standard errors


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [tree_tables.ties, tree_tables.tied_classes, tree_tables.constant_columns, KINDS[-1]]
)
def test_boosting_has_scikit_learns_probabilities_where_no_gains_tie(kind):
    X, y, asked, _, classes = split(kind)
    expected = scikit_boosting(X, y, asked, classes)
    assert_allclose(probabilities(Boosting(), X, y, asked, classes), expected, atol=1e-6)


@pytest.mark.parametrize("n", [256, 510, 5003, 70_000])
def test_boosting_bins_a_column_at_its_quantiles(n, rng):
    X = rng.standard_normal((n + 500, 1)).round(3 if n > 1000 else 9)
    y = (rng.random(n) < 0.5 + np.sin(3 * X[:n, 0]) / 3).astype(int)
    ordered, places = np.sort(X[:n, 0]), np.arange(1, 255) * n
    cuts = (ordered[(places - 1) // 255] + ordered[places // 255]) / 2
    bins = np.searchsorted(cuts, X)
    expected = scikit_boosting(bins[:n], y, bins, 2, rounds=3)
    seen = np.isin(bins[:, 0], bins[:n])
    said = probabilities(Boosting(rounds=3), X[:n], y, X)
    assert_allclose(said[seen], expected[seen], atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_boostings_error_and_auc_are_within_noise_of_scikit_learns(kind):
    def measures(said, y):
        return np.mean(said.argmax(axis=1) != y), metrics.roc_auc_score(y == y.max(), said[:, -1])

    apart = []
    for seed in range(6):
        X, y, asked, truth, classes = split(kind, seed)
        ours = probabilities(Boosting(rounds=30), X, y, asked, classes)
        theirs = scikit_boosting(X, y, asked, classes, rounds=30)
        apart.append(np.subtract(measures(ours, truth), measures(theirs, truth)))
    assert np.all(np.abs(np.mean(apart, axis=0)) < 0.015)


@BOTH
@given(st.data(), st.integers(1, 300), st.integers(1, 20), st.integers(2, 6))
def test_degenerate_tables_get_probabilities_that_are_equal_for_equal_rows(
    learner, data, n, d, classes
):
    X = data.draw(arrays(float, (n, d), elements=AWKWARD))
    y = data.draw(arrays(int, n, elements=st.integers(0, classes - 1)))
    said = probabilities(learner, X, y, X, classes)
    assert said.min() >= -1e-15
    assert_allclose(said.sum(axis=1), 1)
    assert not said[:, np.bincount(y, minlength=classes) == 0].any()
    _, first, inverse = np.unique(X + 0.0, axis=0, return_index=True, return_inverse=True)
    assert_array_equal(said, said[first[inverse.ravel()]])


@BOTH
def test_a_fit_does_not_depend_on_the_rows_that_it_scores(learner):
    X, y, asked, _, _ = split(tree_tables.many_classes)
    alone = [probabilities(learner, X, y, row[None])[0] for row in asked[:20]]
    assert_array_equal(probabilities(learner, X, y, asked)[:20], alone)


def test_a_forest_with_one_bit_left_for_its_weights_is_the_same():
    X, y, *_ = split(tree_tables.ties)
    rows, sizes = np.arange(len(y))[None], np.array([len(y)])

    def fitted(matrix):
        train = Examples(matrix, rows, y[None].astype(np.uint16), n_classes=2049)
        fits = Forest().fit(train, sizes, Streams((1, 2), range(1)))
        said = fits.score_together(train, slice(None), slice(None))
        return said, fits.count_mistakes(train, sizes)

    for small, large in zip(fitted(X), fitted(np.resize(X, (2**18 + 1, 4))), strict=True):
        assert_array_equal(small, large)


def test_too_many_rows_of_many_classes_are_refused():
    y = np.arange(110_000) % 10_000
    table = Table(y[:, None], y, test_size=10)
    with pytest.raises(ValueError, match="rows times classes"):
        sweep(table, Forest(), [10], 1)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_tree_may_be_thousands_of_nodes_deep(classes):
    X, y = np.arange(9000.0)[:, None], np.arange(9000) % classes
    right = probabilities(Forest(trees=1), X, y, X).argmax(axis=1) == y
    # The bag's 63% are right, and a row outside it takes the class of the nearest one inside.
    assert 0.62 < right.mean() < 0.7


@pytest.mark.slow
def test_a_forest_takes_more_rows_than_sixteen_bits_count(rng):
    X = rng.standard_normal((150_000, 4))
    table = Table(X, X[:, 0] * X[:, 1] + X[:, 2] > rng.normal(0, 0.3, len(X)), test_size=20_000)
    learners = {"ours": Forest(trees=3), "theirs": RandomForestClassifier(3)}
    ours, theirs = vcfast.compare(table, learners, [130_000], 1, n_jobs=1).curves.values()
    assert_allclose(ours.errors, theirs.errors, atol=0.01)
    assert_allclose(ours.train_errors, theirs.train_errors, atol=0.003)


def problems():
    X, y = tree_tables.tied_classes(np.random.default_rng(1))
    groups = np.arange(len(y)) // 7
    return {
        "table": Table(X, y > 1),
        "classes in uneven groups": Table(X, y, groups=groups**2 // 50, sampling="groups"),
        "copies": Table(X[:, :2], y, sampling="replacement"),
        "population": vcfast.Finite(X[:90], y[:90] > 1),
        "square": vcfast.UnitSquare(noise=0.1, test_size=300),
    }


@BOTH
@pytest.mark.parametrize("name", problems())
@pytest.mark.parametrize("nested", [True, False])
def test_a_sweep_reports_what_its_replays_predict(learner, name, nested):
    curve = sweep(problems()[name], learner, [1, 20, 150], 3, nested=nested, n_jobs=1)
    for trial, s in np.ndindex(curve.errors.shape):
        fit = curve.replay(trial, curve.sizes[s])
        assert curve.errors[trial, s] == np.mean(fit.predict(fit.X_test) != fit.y_test)
        assert curve.train_errors[trial, s] == np.mean(fit.predict(fit.X) != fit.y)


@BOTH
def test_weighted_rows_and_a_basis_are_scored_too(learner, rng):
    X, y = tree_tables.plain(rng)
    weights, learner = rng.random(len(y)), type(learner)(basis=vcfast.Polynomial(2))
    curve = sweep(vcfast.Finite(X, y, weights=weights), learner, [100], 2)
    wrong = curve.replay(1, 100).predict(X) != y
    assert curve.errors[1, 0] == pytest.approx(np.average(wrong, weights=weights))


@BOTH
@pytest.mark.parametrize("kind", [tree_tables.plain, tree_tables.many_classes])
def test_metrics_get_the_labels_and_probabilities(learner, kind, rng):
    own = vcfast.Metric(
        "wrong", lambda y, said: np.mean(y != said), needs="labels", higher_is_better=False
    )
    curve = sweep(Table(*kind(rng)), learner, [10, 200], 2, metrics=["brier", "auc", own], n_jobs=1)
    assert_allclose(curve.values("wrong"), curve.errors)
    assert np.all(curve.values("auc")[:, 1] > 0.6)
    assert np.all(np.diff(curve.values("brier")) < 0)


def test_below_forty_examples_boosting_gives_the_shares_and_a_tie_goes_to_class_0(rng):
    X, y = tree_tables.plain(rng)
    assert_allclose(probabilities(Boosting(), X[:39], y[:39], X)[:, 1], y[:39].mean())
    fit = sweep(Table(X, y, sampling="balanced"), Boosting(), [20], 1).replay(0, 20)
    assert not fit.predict(X).any()


@BOTH
@pytest.mark.parametrize("name", ["table", "square"])
def test_a_seed_gives_the_same_whatever_the_workers_sizes_and_trials(learner, name):
    problem = problems()[name]
    whole = sweep(problem, learner, [30, 90, 200], 24, n_jobs=1).errors
    assert_array_equal(sweep(problem, learner, [30, 90, 200], 24, n_jobs=3).errors, whole)
    copy = pickle.loads(pickle.dumps(learner))
    assert_array_equal(sweep(problem, copy, [90, 200], 5).errors, whole[:5, 1:])
    assert not np.array_equal(sweep(problem, learner, [30, 90, 200], 24, seed=1).errors, whole)


def test_a_problem_may_refill_one_array_for_each_sample():
    class Refilled(vcfast.problems.Problem):
        d, test_rows, reused = 1, 100, np.empty((200, 1))

        def draw(self, streams, n, with_test):
            X, trials = self.reused, len(streams.trials)
            X[:, 0] = np.random.default_rng(n).normal(size=200)
            rows = np.tile(np.arange(200), (trials, 1))
            train, test = (Examples(X, r, X[r, 0] > 0) for r in (rows[:, :n], rows[:, 100:]))
            return Sample(train, test)

        def draw_centres(self, streams, m):
            raise NotImplementedError

        def settings(self):
            return {}

    assert sweep(Refilled(), Forest(), [80, 90], 1, nested=False).errors.max() < 0.1


@pytest.mark.slow
def test_trees_run_in_other_processes():
    arguments = problems()["table"], Forest(trees=5), [50], 6
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert_array_equal(sweep(*arguments, executor=executor).errors, sweep(*arguments).errors)


@pytest.mark.slow
@pytest.mark.parametrize("learner", [Forest(trees=1), Boosting(rounds=1)], ids=repr)
def test_memory_is_flat_in_the_trials_and_the_sizes(learner, rng):
    X = rng.standard_normal((100_000, 2))
    table = Table(X, X[:, 0] > 0, test_size=99_000)

    def peak(sizes, trials):
        tracemalloc.start()
        sweep(table, learner, range(100, 100 + sizes), trials, n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak(2, 40) < 1.2 * peak(2, 10) and peak(400, 1) < 1.2 * peak(100, 1)


@BOTH
def test_no_bound_is_claimed(learner):
    curve = sweep(problems()["square"], learner, [50], 5)
    assert curve.vc_dim is None and curve.replay(0, 50).weights is None


@pytest.mark.parametrize("count", [0, 1.5, True, "9", 10**7])
def test_bad_counts_are_named(count):
    with pytest.raises(ValueError, match="trees"):
        Forest(trees=count)
    with pytest.raises(ValueError, match="rounds"):
        Boosting(rounds=count)
