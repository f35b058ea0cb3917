"""The 1-inclusion graph predictor, by enumeration on small classes."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import vcfast
from vcfast import Finite, OneInclusion, sweep
from vcfast.samples import Examples


def shattered(concepts):
    points = range(concepts.shape[1])
    return max(
        k
        for k in range(len(points) + 1)
        for chosen in itertools.combinations(points, k)
        if len({tuple(row) for row in concepts[:, chosen]}) == 2**k
    )


def most_wrong_when_left_out(concepts, size):
    """Try every target, and every set of `size` points."""
    learner, count, most = OneInclusion(concepts), concepts.shape[1], 0
    matrix = np.arange(count, dtype=float)[:, None]
    for chosen in itertools.combinations(range(count), size):
        others = np.array([np.delete(chosen, k) for k in range(size)])
        for target in concepts.astype(np.uint8):
            train = Examples(matrix, others, target[others])
            said = learner.fit(train, np.array([size - 1]), None).predictions[:, 0]
            assert_array_equal(np.take_along_axis(said, others, axis=1), target[others])
            most = max(most, np.sum(said[range(size), chosen] != target[list(chosen)]))
    return most


def halfplanes(points):
    """Every labeling by a line: tilt the line through each pair of points a little either way."""
    dx, dy = (points[:, None] - points)[~np.eye(len(points), dtype=bool)].T
    angles = np.concatenate([np.arctan2(dx, -dy) + tilt for tilt in (-1e-7, 1e-7)])
    scores = np.column_stack([np.cos(angles), np.sin(angles)]) @ points.T
    sides = (scores[:, None] >= scores[..., None]).reshape(-1, len(points))
    return np.unique(np.vstack([sides, ~sides]), axis=0)


PLACES = np.arange(7)
CLASSES = {
    "thresholds": (np.arange(8)[:, None] <= PLACES, 1),
    "singletons": (np.eye(8, 7, dtype=bool), 1),
    "intervals": (np.array([(a <= PLACES) & (b > PLACES) for a in PLACES for b in range(8)]), 2),
    "halfplanes": (halfplanes(np.random.default_rng(0).random((7, 2))), 3),
    "everything": (np.array(list(itertools.product([False, True], repeat=4))), 4),
}


@pytest.mark.slow
@pytest.mark.parametrize(("concepts", "h"), CLASSES.values(), ids=CLASSES)
def test_of_any_n_plus_one_points_at_most_h_are_wrong_when_each_is_left_out(concepts, h):
    assert OneInclusion(concepts).theory(1).vc_dim == h
    for size in range(2, concepts.shape[1] + 1):
        assert most_wrong_when_left_out(np.unique(concepts, axis=0), size) <= h


@given(st.integers(0, 10**6), st.integers(2, 40), st.sampled_from([0.15, 0.5]))
def test_so_it_is_for_any_class_whose_vc_dimension_it_finds(seed, count, share):
    concepts = np.random.default_rng(seed).random((count, 7)) < share
    h = shattered(concepts)
    assert (OneInclusion(concepts).theory(1).vc_dim or 0) == h
    assert most_wrong_when_left_out(concepts, 7) <= h


def test_so_it_is_across_several_words_of_bits():
    assert most_wrong_when_left_out(np.eye(131, 130, dtype=bool)[::-13], 130) <= 1
    assert most_wrong_when_left_out(np.tri(70, dtype=bool), 70) <= 1


def test_a_sweep_has_exact_errors_and_only_the_theorems_of_the_mean(rng):
    points = rng.random((9, 2))
    concepts = halfplanes(points)
    assert len(concepts) == 74
    y = concepts[30]
    curve = sweep(Finite(points, y), OneInclusion(concepts), [2, 6], 300)
    assert_allclose(curve.errors[7], [np.mean(curve.replay(7, n).model != y) for n in (2, 6)])
    proved = curve.gaps().query("caveat == ''")
    assert set(proved["bound"]) == {"bayes_mean", "gibbs_mean"}
    assert "above" not in set(proved["verdict"])
    shuffled = OneInclusion(rng.permutation(concepts))
    assert_array_equal(sweep(Finite(points, y), shuffled, [2, 6], 300).errors, curve.errors)


def test_identical_rows_are_one_point(rng):
    points, rows = rng.random((9, 2)), np.r_[0:9, 8:0:-1]
    concepts = halfplanes(points)[:, rows]
    curve = sweep(Finite(points[rows], concepts[30]), OneInclusion(concepts), [3], 40)
    wrong = [curve.replay(t, 3).predict(points[rows]) != concepts[30] for t in range(40)]
    assert_allclose(curve.errors[:, 0], np.mean(wrong, axis=1))


@pytest.mark.parametrize(
    ("problem", "concepts", "message"),
    [
        (vcfast.UnitSquare(), np.eye(3), "only a Finite problem"),
        (Finite(np.eye(3), [1, 1, 0]), np.eye(3), "no concept .* gives the problem's labels"),
        (Finite(np.eye(3), [1, 0, 0]), np.eye(4), "a column for each of the problem's 3 rows"),
        (Finite([[0], [1], [1]], [1, 0, 0]), np.eye(3), "tell rows 1 and 2 apart"),
        (None, [0, 1], "must have shape"),
        (None, [[0, 2]], "only 0 and 1"),
    ],
)
def test_a_class_that_does_not_suit_is_refused(problem, concepts, message):
    with pytest.raises(ValueError, match=message):
        sweep(problem, OneInclusion(concepts), [2], 1)
