"""A slip in a user's own problem, learner or bound gives the right number or a clear error."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import vcfast
from vcfast import SVM, LeastSquares, UnitSquare
from vcfast.learners import Learner
from vcfast.learners.linear import LinearFits, blank_fits, linear_theory
from vcfast.problems import Problem
from vcfast.samples import Examples, Fits, Sample
from vcfast.streams import Use


class Line(Problem):
    """Its options spoil the points or the labels, and `settings` leaves them out."""

    d, test_rows = 1, 200

    def __init__(self, points=lambda x: x, labels=lambda y: y.astype(np.uint8)):
        self.points, self.labels = points, labels

    def settings(self):
        return {}

    def draw(self, streams, n, with_test):
        def examples(use, count):
            x = streams.uniform(use, count, 1)
            return Examples.stacked(self.points(x), self.labels(x[..., 0] > 0.3))

        return Sample(examples(Use.TRAINING, n), examples(Use.TEST, 200))

    def draw_centres(self, streams, m):
        return streams.uniform(Use.CENTRES, m, 1)


class Rule(Fits):
    def __init__(self, shape, rule):
        self.unfinished, self.rule = np.zeros(shape, bool), rule

    def predict(self, trial, size, features):
        return self.rule(features[:, 0])


class Fixed(Learner):
    """Its option is no dataclass field."""

    def __init__(self, rule):
        self.rule = rule

    def fit(self, train, sizes, streams):
        return Rule((len(train.rows), len(sizes)), self.rule)


def errors(problem, learner, trials=3, **options):
    return vcfast.sweep(problem, learner, [5, 40], trials, **options).errors


@pytest.mark.parametrize("parent", [SVM, vcfast.Perceptron, vcfast.Gibbs, vcfast.BayesOptimal])
@pytest.mark.parametrize("restates", [False, True])
def test_the_mistakes_of_a_parents_changed_fits_are_counted(parent, restates):
    class Shifted(parent):
        if restates:
            theory = parent.theory

        def fit(self, train, sizes, streams):
            fits = super().fit(train, sizes, streams)
            fits.voters[..., 0] += 0.3 * np.linalg.norm(fits.voters[..., 1:], axis=-1)
            return fits

    curve = vcfast.sweep(UnitSquare(test_size=50), Shifted(), [60], 2)
    fit = curve.replay(1, 60)
    assert curve.train_errors[1, 0] == np.mean(fit.predict(fit.X) != fit.y) > 0.1


@pytest.mark.parametrize("problem", [UnitSquare(), vcfast.Gaussian(2), Line()], ids=type)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_named(problem, bad):
    class Broken(Learner):
        def fit(self, train, sizes, streams):
            fits = blank_fits(train, sizes)
            fits.voters[:] = 1
            fits.voters[np.array(streams.trials) == 2, 1:, :, 1] = bad
            return fits

    with pytest.raises(ValueError, match=r"Broken.fit .* not finite in trial 2 at size n = 40"):
        errors(problem, Broken())


@pytest.mark.parametrize(
    "rule",
    [lambda x: np.sign(x - 0.3), lambda x: x, lambda x: x[:, None] > 0.3, lambda x: 1],
    ids=["signs", "shares", "a column", "one number"],
)
def test_predictions_must_be_labels(rule):
    with pytest.raises(ValueError, match=r"Rule\.predict must give 0 or 1 for each row"):
        errors(Line(), Fixed(rule))


@pytest.mark.parametrize("kind", [bool, int, float])
def test_labels_may_have_any_type(kind):
    assert not errors(Line(), Fixed(lambda x: (x > 0.3).astype(kind))).any()
    given = errors(Line(labels=lambda y: y.astype(kind)), LeastSquares())
    assert_array_equal(given, errors(Line(), LeastSquares()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": lambda y: 2 * y - 1}, "labels 0 and 1, not -1"),
        ({"labels": lambda y: y + np.uint8(1)}, "labels 0 and 1, not 2"),
        ({"labels": lambda y: y[..., None]}, r"labels of shape \(trials, examples\)"),
        ({"points": lambda x: np.tile(x, 2)}, "d = 1 inputs, not 2"),
        ({"points": lambda x: x * np.nan}, "(?i)nan"),
        ({"points": lambda x: x[:, :9], "labels": lambda y: y[:, :9]}, "40 or more rows"),
    ],
)
def test_a_bad_sample_is_named(options, message):
    with pytest.raises(ValueError, match=r"Line\.draw") as caught:
        errors(Line(**options), LeastSquares())
    caught.match(message)


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (lambda shape: None, "fit must return a Fits, not NoneType"),
        (lambda shape: Rule((), None), "fit must set unfinished"),
        (
            lambda shape: LinearFits(np.ones((*shape, 1, 1)), np.zeros(shape, bool)),
            "fit must give each trial and size a bias and {d} weights",
        ),
        (lambda shape: Rule(shape, None), "theory says is_halfspace, but its fits have no weights"),
    ],
)
@pytest.mark.parametrize("problem", [UnitSquare(), Line()], ids=["exact", "test points"])
def test_bad_fits_are_named(problem, made, message):
    class Mine(Learner):
        def theory(self, n_features):
            return linear_theory(None, n_features)

        def fit(self, train, sizes, streams):
            return made((len(train.rows), len(sizes)))

    with pytest.raises(ValueError, match=f"Mine.{message.format(d=problem.d)}"):
        errors(problem, Mine())


def test_a_checkpoint_notices_what_the_settings_leave_out(tmp_path):
    learner = Fixed(lambda x: x > 0.5)
    errors(Line(), learner, checkpoint=tmp_path)
    for changed in (Line(), Fixed(lambda x: x > 0.6)), (Line(points=np.sqrt), learner):
        with pytest.raises(ValueError, match=r"the (learner|problem) has changed"):
            errors(*changed, checkpoint=tmp_path)
    assert_array_equal(errors(Line(), learner, 6, checkpoint=tmp_path), errors(Line(), learner, 6))


def test_a_learner_with_its_own_randomness_still_resumes(tmp_path, rng):
    learner = Fixed(lambda x: rng.random(len(x)) < 0.5)
    first = errors(Line(), learner, checkpoint=tmp_path, n_jobs=1)
    assert_array_equal(errors(Line(), learner, 5, checkpoint=tmp_path, n_jobs=1)[:3], first)


@pytest.mark.parametrize(
    ("option", "other"), [(np.int64(3), np.int64(4)), (np.arange(3), np.ones(3)), (min, max)]
)
def test_any_option_can_be_stored_and_told_apart(tmp_path, option, other):
    @dataclass(frozen=True, kw_only=True)
    class Tuned(SVM):
        knob: object = None

    learner = Tuned(knob=option)
    for trials in (2, 4):
        curve = vcfast.sweep(UnitSquare(), learner, [9], trials, checkpoint=tmp_path / "kept")
    curve.save(tmp_path / "curve.npz")
    assert vcfast.load(tmp_path / "curve.npz").settings == curve.settings
    with pytest.raises(ValueError, match="knob was"):
        vcfast.sweep(UnitSquare(), replace(learner, knob=other), [9], checkpoint=tmp_path / "kept")


@pytest.mark.parametrize(
    "formula",
    [
        lambda n, vc_dim: np.max([vc_dim / n, 1 / n]),
        lambda n, vc_dim: np.sum([2 / n, 1 / n]),
        lambda n, vc_dim: vc_dim / n * np.min([1 + 0 * n, n / 10]) * np.max(n) / n,
    ],
)
def test_a_formula_that_reduces_its_arrays_is_applied_to_each_entry(formula):
    mine = vcfast.Bound("mine", formula, statistic="mean")
    assert_allclose(mine([50, 2000, 300], vc_dim=3), [0.06, 0.0015, 0.01])
    assert mine.sample_size(0.0101, vc_dim=3) == 298


def test_a_formulas_failure_names_its_bound():
    mine = vcfast.Bound("mine", lambda n: sum(range(n)), statistic="mean")
    with pytest.raises(TypeError, match="formula of mine, whose arguments are floats"):
        mine([5, 6])
