"""A learner or problem claims nothing by default, and inherits no theorem for code of its own."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import vcfast
from vcfast import SVM, UnitSquare, sweep
from vcfast.bounds.assumptions import Caveat
from vcfast.learners import Learner, Needs
from vcfast.samples import Fits
from vcfast.theory import Fact, Theory


def caveats(learner, problem=None):
    gaps = sweep(problem or UnitSquare(test_size=200), learner, [40], 5, n_jobs=1).gaps()
    return dict(zip(gaps["bound"], gaps["caveat"], strict=True))


class Shifts:
    def fit(self, train, sizes, streams):
        fits = super().fit(train, sizes, streams)
        fits.voters[..., 0] += 0.5
        return replace(fits, consistent=False)


class Mixed(Shifts, SVM):
    pass


class Shifted(SVM):
    def fit(self, train, sizes, streams):
        return Mixed().fit(train, sizes, streams)


class Grandchild(Shifted):
    pass


class Renamed(SVM):
    pass


class Logged(SVM):
    theory = SVM.theory

    def fit(self, train, sizes, streams):
        return super().fit(train, sizes, streams)


@pytest.mark.parametrize("learner", [Shifted(), Mixed(), Grandchild()], ids=repr)
def test_a_subclass_with_its_own_fit_gets_every_bound_with_a_caveat(learner):
    found = caveats(learner)
    assert found.keys() == caveats(SVM()).keys()
    assert all(Caveat.UNPROVED in caveat for caveat in found.values())


@pytest.mark.parametrize("learner", [Renamed(), Logged()], ids=repr)
def test_the_theorems_stay_with_the_same_fit_or_where_they_are_restated(learner):
    assert caveats(learner) == caveats(SVM())
    assert caveats(learner)["scenario"] == ""


def test_the_caveat_is_stored(tmp_path):
    sweep(UnitSquare(), Shifted(), [40], 5).save(path := tmp_path / "c.npz")
    assert vcfast.load(path).gaps()["caveat"].str.contains(Caveat.UNPROVED).all()


class Scored(Fits):
    def __init__(self, shape, score):
        self.unfinished, self.score = np.zeros(shape, bool), score

    def scores(self, trial, size, features):
        return self.score(features)


def rule(score, **members):
    """A learner whose every fit gives these scores."""

    def fit(self, train, sizes, streams):
        return Scored((len(train.rows), len(sizes)), score)

    return type("Rule", (Learner,), {"fit": fit, **members})()


def parabola(X):
    return X[:, 1] - X[:, 0] ** 2


def test_a_learner_that_says_nothing_has_no_vc_dimension_and_no_exact_error():
    curve = sweep(UnitSquare(), rule(parabola), [40], 5)
    assert (curve.vc_dim, curve.exact) == (None, False)
    assert curve.errors.mean() == pytest.approx(1 / 2 - 1 / 3, abs=0.01)
    assert curve.gaps().empty


def test_a_stated_theory_meets_just_the_assumptions_that_it_names():
    found = caveats(rule(parabola, theory=lambda self, n: Theory({Fact.IN_CLASS}, vc_dim=1)))
    assert found["vapnik_additive"] == Caveat.TEST_POINTS
    assert Caveat.INCONSISTENT in found["blumer_upper"] and "scenario" not in found


@pytest.mark.parametrize("scaling", [True, False])
def test_a_table_is_scaled_for_a_learner_that_needs_it(vowels, scaling):
    learner = rule(parabola, needs=Needs(scaling=scaling))
    X = sweep(vcfast.Table(*vowels), learner, [200], 1).replay(0, 200).X
    assert (abs(X.mean()) < 1) == scaling


@pytest.mark.parametrize("score", [lambda X: X, lambda X: X[:, 0] * np.nan, lambda X: 1.0])
def test_scores_of_the_wrong_kind_are_refused(score):
    with pytest.raises(ValueError, match="must give a number for each row"):
        sweep(UnitSquare(), rule(score), [9], 1)


@pytest.mark.parametrize(
    ("options", "name"),
    [({"facts": {"consistant"}}, "facts"), ({"vc_dim": 2.5}, "vc_dim"), ({"vc_dim": -1}, "vc_dim")],
)
def test_a_bad_theory_is_refused(options, name):
    with pytest.raises(ValueError, match=name):
        Theory(**options)


class Repeats(UnitSquare):
    """Each sample is ten examples, over and over."""

    def draw(self, streams, n, with_test):
        sample, again = super().draw(streams, n, with_test), np.arange(n) % 10
        rows, labels = (a.take(again, axis=1) for a in (sample.train.rows, sample.train.labels))
        return replace(sample, train=replace(sample.train, rows=rows, labels=labels))


def test_a_problem_with_its_own_draw_keeps_its_exact_errors_but_no_facts():
    assert Caveat.DEPENDENT in caveats(SVM(), Repeats())["scenario"]
    curve = sweep(Repeats(), SVM(), [10], 5)
    assert curve.exact
    assert_array_equal(curve.errors, sweep(UnitSquare(), SVM(), [10], 5).errors)
