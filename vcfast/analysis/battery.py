"""The cases on which an audit tries a bound. Each case's trials take about a tenth of a second."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils.types import Floats
from vcfast._utils.words import counted
from vcfast.analysis import adversaries
from vcfast.data import load_vowels
from vcfast.learners import SVM, BayesOptimal, Gibbs, Learner, LeastSquares, Logistic, Perceptron
from vcfast.learners.box import TightestBox
from vcfast.learners.erm import ERM
from vcfast.learners.one_inclusion import OneInclusion
from vcfast.problems import Gaussian, Problem, UnitCube, UnitSquare
from vcfast.problems.box import UnitBox
from vcfast.problems.finite import Finite
from vcfast.problems.two_gaussians import TwoGaussians

#: The sizes of the cases that are run by their counts, with their trials. At the largest, each
#: trial has its own number of errors, for which a bound must be computed.
_COUNTED = ((100, 4000), (10_000, 4000), (1_000_000, 200))
#: A coin is hardest to call from n flips if its bias is this over sqrt(n).
_WORST_BIAS = 0.376


class Series(NamedTuple):
    """Cases that differ only in scale, in rising order. They show whether a ratio keeps growing."""

    name: str
    #: How the cases differ: "with n", "with h" or "as δ falls".
    along: str


class Case(NamedTuple):
    """A problem and a learner, with the sizes and trials of the audit's screening stage."""

    name: str
    problem: Problem
    learner: Learner
    sizes: Sequence[int]
    trials: int
    series: Series | None = None
    #: Whether no learner could do better here, which is what a lower bound speaks of.
    is_hard_for_all: bool = False


def battery() -> list[Case]:
    """Return the cases, the hard ones first."""
    kinds = _attaining, _adversarial, _rare_points, _coins, _bayesian, _noisy, _ordinary
    return [case for kind in kinds for case in kind()]


def line(points: int) -> Floats:
    """Return the numbers from 0 as the rows of a table."""
    return np.arange(float(points))[:, None]


def coins(chances: ArrayLike) -> Finite:
    """Return even points on a line, each with its own chance of class 1."""
    return Finite(line(np.size(chances)), probabilities=chances)


def nearly_fair(points: int, n: int) -> Floats:
    """Return the chances of class 1 at which n examples of even points leave the most excess."""
    bias = min(_WORST_BIAS * (points / n) ** 0.5, 0.5)
    return 0.5 + bias * (-1.0) ** np.arange(points)


def rare_points(h: int, n: int, labels: ArrayLike) -> Finite:
    """Return a heavy point at the origin, and on each axis one that n draws may miss."""
    return Finite(np.eye(h)[:, 1:], labels, weights=[n - h + 1, *[1] * (h - 1)], scale="none")


def far_point() -> Finite:
    """Return a threshold with one far point, which pulls least squares away from it."""
    return Finite([[0], [1], [2], [100]], [0, 1, 1, 1], weights=[4, 3, 2, 1], scale="none")


def _attaining() -> Iterator[Case]:
    """Yield boxes with every face at stake, which attain h / (n + 1) and the scenario bound."""
    sizes, series = (3, 10, 30, 100, 300, 1000), Series("the tightest box", "with h")
    interval = UnitBox([0], [1])
    yield Case("tightest interval in [0, 1]", interval, TightestBox(), sizes, 8000, series)
    for d, trials in ((2, 4000), (10, 600), (50, 60)):
        cube = UnitBox(np.zeros(d), np.ones(d))
        yield Case(f"tightest box in [0, 1]^{d}", cube, TightestBox(), sizes[1:], trials, series)


def _adversarial() -> Iterator[Case]:
    worst = adversaries.WorstThreshold()
    yield Case("worst consistent threshold", UnitCube(1), worst, (3, 10, 30, 300), 8000)
    series = Series("the worst consistent subset", "with n")
    for ones, points, trials in ((1, 30, 8000), (1, 170, 1500), (1, 1000, 400), (10, 300, 1000)):
        # The mean peaks where `ones` points are still unseen, and the tail later.
        rounds = np.log(points / ones) + np.array([-1, -0.4, 0.2, 1, 2, 2.8])
        yield Case(
            f"worst consistent subset, {ones} of {points:,} points",
            Finite(line(points), np.zeros(points)),
            adversaries.WorstSubset(ones=ones, points=points),
            (points * rounds).astype(int).tolist(),
            trials,
            series if ones == 1 else None,
        )
    for points, trials in ((14, 4000), (70, 8000), (500, 8000)):  # for δ = 0.05, 0.01 and 0.001
        yield Case(
            f"badly oriented 1-inclusion graph of {points} singletons",
            Finite(line(points), np.zeros(points)),
            adversaries.BadOrientation(points=points),
            (points,),
            trials,
            Series("a badly oriented 1-inclusion graph", "as δ falls"),
        )


def _rare_points() -> Iterator[Case]:
    for h, n, trials in ((2, 100, 20_000), (10, 100, 10_000), (50, 300, 1000)):
        name, sizes = f"{h} points, all but one rare", (n // 2, n, 2 * n)
        yield Case(
            f"{name}, with guesses at the unseen",
            rare_points(h, n, np.zeros(h)),
            adversaries.Guesser(points=h),
            sizes,
            trials,
            is_hard_for_all=True,
        )
        problem = rare_points(h, n, np.arange(h) > 0)
        yield Case(f"{name}, with the SVM", problem, SVM(), (*sizes, 4 * n), trials // 8)


def _coins() -> Iterator[Case]:
    """Yield cases whose errors stray by 1 / sqrt(n), at sizes where that far exceeds 1 / n."""
    two_labels, constants = Finite(line(2), [0, 1]), ERM([[0, 0], [1, 1]])
    majority, closure = adversaries.Majority(points=1), adversaries.Closure(points=1)
    for name, problem, learner in (
        ("two constant classifiers on coin flips", coins([0.5]), majority),
        ("two constant classifiers on a coin of 1%", coins([0.01]), majority),
        ("two constant classifiers on two points with two labels", two_labels, majority),
        ("a stable compression scheme on coin flips", coins([0.5]), closure),
        ("a stable compression scheme on a coin of 1%", coins([0.01]), closure),
        ("a stable compression scheme on two points with two labels", two_labels, closure),
        ("a fixed classifier on coin flips", coins([0.5]), ERM([[0]])),
        ("a fixed classifier on a coin of 1%", coins([0.01]), ERM([[0]])),
        ("a fixed classifier on two points with two labels", two_labels, ERM([[0, 0]])),
    ):
        for n, trials in _COUNTED:
            yield Case(name, problem, learner, (n,), trials, Series(name, "with n"))
    name = "all labelings of equally likely points, on coin flips"
    for points, trials in ((10, 200), (100, 100), (900, 50)):
        flips, erm = coins(np.full(points, 0.5)), adversaries.Majority(points=points)
        sizes = (points, 10 * points, 1_000_000)
        title = f"all labelings of {points} points, on coin flips"
        yield Case(title, flips, erm, sizes, trials, Series(name, "with h"))
    for points, share in ((2, 1), (30, 10)):
        name = f"all labelings of {counted(points, 'point')}, on nearly fair coins"
        for n, trials in _COUNTED:
            problem, erm = coins(nearly_fair(points, n)), adversaries.Majority(points=points)
            yield Case(name, problem, erm, (n,), trials // share, Series(name, "with n"), True)
    name = "two constant classifiers on two points of nearly equal weight"
    for n, trials in _COUNTED:
        heavier = nearly_fair(1, n).item()
        problem = Finite(line(2), [0, 1], weights=[1 - heavier, heavier])
        yield Case(name, problem, constants, (n,), trials, Series(name, "with n"))


def _bayesian() -> Iterator[Case]:
    """Yield the Bayesian learners on their own prior, whose errors grow with the dimension."""
    for d, trials in ((2, 600), (10, 150), (40, 30)):
        problem, sizes = Gaussian(d, test_size=2000), (5 * d, 15 * d)
        for name, learner, more in (
            ("Bayes vote", BayesOptimal(draws=31), 1),
            ("Gibbs", Gibbs(), 3),
        ):
            title, series = (
                f"{name} on Gaussian inputs, d = {d}",
                Series(f"{name} on Gaussian inputs", "with h"),
            )
            yield Case(title, problem, learner, sizes, more * trials, series)


def _noisy() -> Iterator[Case]:
    """Yield noisy cases whose fits are halfspaces, and so have margins."""
    for d, sizes, trials in ((1, (10, 100, 1000), 2000), (99, (125, 200, 400), 60)):
        problem = Gaussian(d, noise=0.5)
        yield Case(f"least squares on coin flips, d = {d}", problem, LeastSquares(), sizes, trials)
    flips, sizes = Gaussian(1, noise=0.5), (10, 100, 1000)
    yield Case("least squares on many coin flips", flips, LeastSquares(), (30_000,), 40)
    yield Case("stumps on coin flips", flips, ERM("stumps"), sizes, 400)
    yield Case("stumps on two Gaussians", TwoGaussians(1, 2), ERM("stumps"), sizes, 400)
    noisy = UnitSquare(noise=0.1)
    yield Case("logistic regression on the square, 10% noise", noisy, Logistic(), sizes, 500)


def _ordinary() -> Iterator[Case]:
    square, sizes = UnitSquare(), (10, 30, 100, 300, 1000)
    series = Series("the SVM", "with h")
    yield Case("SVM on the square", square, SVM(), sizes, 2000, series)
    for d, loads, trials in ((20, (30, 100, 300), 400), (100, (500, 1000), 10)):
        yield Case(f"SVM on Gaussian inputs, d = {d}", Gaussian(d), SVM(), loads, trials, series)
    yield Case("least squares beside a far point", far_point(), LeastSquares(), (100, 30_000), 40)
    yield Case("perceptron on the square", square, Perceptron(), sizes[:3], 1000)
    yield Case("least squares on the square", square, LeastSquares(), sizes, 1000)
    yield Case("stumps on the square", square, ERM("stumps"), sizes, 500)
    yield Case("SVM on the vowels", Finite(*load_vowels()), SVM(), sizes, 1000)
    thresholds = np.arange(60) >= np.arange(61)[:, None]
    places, graph = Finite(line(60), thresholds[30]), OneInclusion(thresholds)
    yield Case("1-inclusion graph of thresholds", places, graph, (3, 10, 30), 2000)
