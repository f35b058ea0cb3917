"""Every public object prints briefly, compares by its contents, and pickles."""

import copy
import html
import inspect
import pickle
import tempfile

import numpy as np
import pandas as pd
import pytest
from oracles import ROOT
from sklearn.naive_bayes import GaussianNB

import vcfast
from vcfast import bounds
from vcfast._utils import hashing

X, Y = (part[::8] for part in vcfast.load_vowels())
FRAME = pd.DataFrame({"f2": np.where(X[:, 0] > 300, np.nan, X[:, 2]), "odd": ["a", "b"] * 76})
BOX = vcfast.UnitBox([0.2, 0.2], [0.8, 0.8])


def disc(rng, n):
    points = rng.uniform(-1, 1, (n, 2))
    return points, (points**2).sum(axis=1) < 0.5


def hebb(X, y, rng):
    return np.append(0, (2 * y - 1) @ X)


def one_over(n):
    return 1 / n


def swept(k, problem=None, learner=None, **options):
    problem, learner = problem or vcfast.UnitSquare(), learner or vcfast.SVM()
    return vcfast.sweep(problem, learner, [20, 30, 45, 70, 100], 20, seed=k, n_jobs=1, **options)


def read(k):
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(X[k:]).add_prefix("f").assign(y=Y[k:]).to_csv(f"{folder}/t.csv", index=False)
        return vcfast.read_table(f"{folder}/t.csv", "y")


#: Each makes an object for k = 0, and another that differs for k = 1.
MAKERS = {
    "UnitSquare": lambda k: vcfast.UnitSquare(noise=k / 10),
    "UnitCube": lambda k: vcfast.UnitCube(500, target=np.arange(501) + k),
    "Gaussian": lambda k: vcfast.Gaussian(3, target=[None, "random"][k]),
    "TwoGaussians": lambda k: vcfast.TwoGaussians(2, 1 + k),
    "UnitBox": lambda k: vcfast.UnitBox([0.1 * k] * 40, [0.9] * 40),
    "Table": lambda k: vcfast.Table(FRAME.rename(columns={"f2": f"f{k}"}), Y),
    "Finite": lambda k: vcfast.Finite(X, Y, weights=1 + k * Y),
    "Distribution": lambda k: vcfast.Distribution(disc, test_size=10 + k),
    "Perceptron": lambda k: vcfast.Perceptron(max_updates=10 + k),
    "SVM": lambda k: vcfast.SVM(C=1 + k),
    "Logistic": lambda k: vcfast.Logistic(ridge=1 + k),
    "LeastSquares": lambda k: vcfast.LeastSquares(ridge=k),
    "Gibbs": lambda k: vcfast.Gibbs(basis=vcfast.Polynomial(1 + k)),
    "BayesOptimal": lambda k: vcfast.BayesOptimal(draws=3 + k),
    "TightestBox": lambda k: vcfast.TightestBox(basis=[None, vcfast.Polynomial(2)][k]),
    "Forest": lambda k: vcfast.Forest(trees=1 + k),
    "Boosting": lambda k: vcfast.Boosting(rounds=1 + k),
    "ERM": lambda k: vcfast.ERM(np.eye(4 + k)),
    "ERM by name": lambda k: vcfast.ERM(["stumps", "intervals"][k]),
    "OneInclusion": lambda k: vcfast.OneInclusion(np.eye(4 + k)),
    "LearningRule": lambda k: vcfast.LearningRule(hebb, vc_dim=3 + k),
    "Polynomial": lambda k: vcfast.Polynomial(1 + k),
    "InverseMultiquadric": lambda k: vcfast.InverseMultiquadric(1 + k),
    "Bound": lambda k: vcfast.Bound(f"mine{k}", one_over, statistic="mean"),
    "Metric": lambda k: vcfast.Metric("m", max, needs="labels", higher_is_better=bool(k)),
    "Quantity": lambda k: vcfast.Quantity(f"q{k}", one_over),
    "Curve": lambda k: swept(k, observe="margin"),
    "Comparison": lambda k: vcfast.compare(BOX, {"a": vcfast.TightestBox()}, [9], 3, seed=k),
    "Replay": lambda k: swept(0).replay(k, 20),
    "Replay of an estimator": lambda k: swept(0, vcfast.Table(X, Y), GaussianNB()).replay(k, 20),
    "Box": lambda k: swept(0, BOX, vcfast.TightestBox()).replay(k, 20).model,
    "Extrapolation": lambda k: swept(k).extrapolate(np.arange(200, 900)),
    "ExamplesNeeded": lambda k: swept(0).examples_needed(0.02 + k / 50),
    "LeastConstant": lambda k: swept(k).least_constant("bayes_mean"),
    "Decay": lambda k: vcfast.sweep(BOX, vcfast.TightestBox(), None, 200, seed=k).decay(),
    "VCEstimate": lambda k: vcfast.estimate_vc_dim(vcfast.Gaussian(2), vcfast.LeastSquares(), k),
    "PerceptronFit": lambda k: vcfast.train_perceptron(np.eye(90 + k), np.arange(90 + k) % 2),
    "SVMFit": lambda k: vcfast.train_svm(X + k, Y),
    "LogisticFit": lambda k: vcfast.train_logistic(X + k, Y),
    "LeastSquaresFit": lambda k: vcfast.train_least_squares(X + k, Y),
    "Data": read,
    "Answer": lambda k: vcfast.plan(vcfast.Table(X, Y), {"a": vcfast.Logistic()}, seed=k, trials=5),
    "Audit": lambda k: vcfast.audit("finite_class", seed=k),
}


def test_every_public_class_is_tried():
    classes = {name for name in vcfast.__all__ if inspect.isclass(getattr(vcfast, name))}
    assert classes - MAKERS.keys() == {"NotSeparableError"}, "give the new class a line in MAKERS"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", MAKERS)
def test_it_prints_compares_and_pickles(name):
    thing, other = MAKERS[name](0), MAKERS[name](1)
    shown = repr(thing)
    assert (
        name.split()[0] in shown and len(shown) <= 160 and "\n" not in shown and "0x" not in shown
    )
    for twin in (pickle.loads(pickle.dumps(thing)), copy.copy(thing), copy.deepcopy(thing)):
        assert (twin == thing) is True and (twin != thing) is False and repr(twin) == shown
    for stranger in (other, None, "text", 3):
        assert (thing == stranger) is False and (thing != stranger) is True


@pytest.mark.parametrize(
    ("thing", "shown"),
    [
        (vcfast.UnitSquare(), "UnitSquare()"),
        (
            vcfast.UnitCube(2, target=[0, 1, -0.5], noise=0.1),
            "UnitCube(2, target=[0, 1, -0.5], noise=0.1)",
        ),
        (vcfast.Gaussian(4, target=None, test_size=9), "Gaussian(4, target=None, test_size=9)"),
        (BOX, "UnitBox([0.2, 0.2], [0.8, 0.8])"),
    ],
)
def test_a_small_problem_prints_as_its_call(thing, shown):
    assert repr(thing) == shown and eval(shown, {type(thing).__name__: type(thing)}) == thing


def test_problems_and_curves_are_still_keys_and_a_users_own_problems_are_told_apart():
    class Mine(vcfast.UnitCube):
        def __init__(self, d, shift=0):
            super().__init__(d)
            self.shift = shift

    curve = swept(0)
    assert {BOX: 1, curve: 2}[copy.copy(curve)] == 2
    assert Mine(2, shift=1) != Mine(2) == Mine(2) != vcfast.UnitCube(2)


@pytest.mark.parametrize("problem", [None, vcfast.Table(X, Y)])
def test_a_stored_curve_equals_the_original(tmp_path, problem):
    (curve := swept(0, problem, metrics="auc", observe="margin")).save(tmp_path / "c.npz")
    assert vcfast.load(tmp_path / "c.npz") == curve


def test_results_and_bounds_pickle_with_their_lambdas():
    rule = vcfast.LearningRule(lambda X, y, rng: lambda points: points[:, 1] > X[:, 1].mean())
    curve = swept(0, learner=rule, observe=[vcfast.Quantity("ones", lambda fit: fit.y.mean())])
    mine = vcfast.Bound("mine", lambda n: 2 / n, statistic="mean")
    again, fit, bound = pickle.loads(pickle.dumps([curve, curve.replay(3, 30), mine]))
    assert again == curve and fit == again.replay(3, 30) and bound(8) == 0.25


def test_a_checkpoint_still_sees_the_formula_within_a_bound():
    first, second = (
        vcfast.Bound("b", f, statistic="mean") for f in (lambda n: 1 / n, lambda n: 2 / n)
    )
    twin = vcfast.Bound("b", lambda n: 1 / n, statistic="mean")
    assert hashing.digest(first) == hashing.digest(twin) != hashing.digest(second)


@pytest.mark.parametrize("name", bounds.CATALOGUE)
def test_a_bound_shows_the_formula_of_the_manual_and_comes_back_from_a_pickle(name):
    bound, formula = bounds.CATALOGUE[name], bounds.CATALOGUE[name].notation
    shown = html.unescape(bound._repr_html_())
    assert bound.heading in shown and formula in shown and bound.source in shown
    manual = (ROOT / "docs/reference/bounds.md").read_text(encoding="utf-8")
    entry = manual.partition(f"### `{name}`")[2].partition("\n#")[0]
    assert bound.heading in entry and f"> {formula}\n" in entry and bound.source in entry
    assert pickle.loads(pickle.dumps(bound)) == bound


def test_a_users_bound_shows_its_own_code_as_text():
    mine = vcfast.Bound("scenario", lambda n: 1 / n * (n > 0), statistic="mean", source="<i>")
    shown = mine._repr_html_()
    assert "1 / n * (n &gt; 0)" in shown and "<i>" not in shown and "Scenario" not in shown
    typed = vcfast.Bound("typed", eval("lambda n, vc_dim: vc_dim / n"), statistic="mean")
    assert "a function of n, vc_dim" in typed._repr_html_()
