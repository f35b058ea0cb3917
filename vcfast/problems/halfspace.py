"""Problems whose inputs have a known distribution and whose target is a halfspace.

A linear classifier's error is then exact: an area or a volume for uniform inputs on the unit square
or cube, and a bivariate normal probability for standard normal inputs.
"""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from vcfast._kernels import area, draws, volume
from vcfast._utils import checks
from vcfast._utils.types import Floats, Settings
from vcfast._utils.values import same
from vcfast.problems.base import Problem, behaves_as
from vcfast.samples import Examples, Fits, Sample
from vcfast.streams import Streams, Use
from vcfast.theory import Fact, Theory

TEST_POINTS = 10_000
MOST_INPUTS = 10**6
MAX_CUBE_DIMENSION = volume.MAX_DIMENSION


class Halfspace(Problem):
    """Independent points, labelled by a halfspace, with each label flipped at the rate `noise`."""

    #: The point about which each input is symmetric.
    _centre: float

    def __init__(self, d: int, target: ArrayLike | None, noise: float, test_size: int) -> None:
        self.d = checks.whole("d", d, 1, MOST_INPUTS)
        self.noise = checks.real("noise", noise, 0, 0.5)
        self.test_rows = checks.whole("test_size, a number of points here,", test_size)
        if behaves_as(self, Halfspace):
            clean = set() if self.noise else {Fact.HALFSPACE_TARGET}
            self.facts, self.bayes_error = frozenset({Fact.INDEPENDENT, *clean}), self.noise
        self.target: Floats | None = None  # None stands for a random one in each trial
        if target is None:
            self.target = self._default_target()
        elif isinstance(target, str):
            checks.choice("target, unless it is weights,", target, ["random"])
        else:
            weights = checks.weights("target", target, self.d)
            self.target = checks.trainable("target", weights).copy()
            if self.facts and np.count_nonzero(weights[1:]) <= 1:
                self.facts |= {Fact.STUMP_TARGET}

    def is_exact_for(self, theory: Theory) -> bool:
        """Return whether the fits are halfspaces, whose disagreement has a formula."""
        return theory.is_halfspace

    def error_of_best(self, theory: Theory) -> float | None:
        """Return the noise if the class holds the target, or else the best stump's error.

        Given one input, the others are symmetric about their centre. So the best stump on it is the
        target with the others set to that centre.
        """
        found = 0.5 if self.bayes_error == 0.5 else super().error_of_best(theory)
        has_formula = self.bayes_error is not None and self.is_exact_for(theory)
        if (
            found is not None
            or self.target is None
            or not (has_formula and Fact.STUMPS in theory.facts)
        ):
            return found
        slopes = self.target[1:]
        biases = self.target[0] + self._centre * (slopes.sum() - slopes)
        best = np.argmax(np.abs(slopes))  # the inputs are alike, so the steepest tells the most
        stump = np.append(biases[best], np.where(np.arange(self.d) == best, slopes, 0))
        differ = self._disagreement(stump[None, None], self.target[None]).item()
        return float(self.noise + (1 - 2 * self.noise) * differ)

    @abstractmethod
    def _default_target(self) -> Floats: ...

    @abstractmethod
    def _random_targets(self, streams: Streams) -> Floats: ...

    @abstractmethod
    def _points(self, streams: Streams, use: Use, n: int) -> Floats: ...

    @abstractmethod
    def _disagreement(self, weights: Floats, targets: Floats) -> Floats: ...

    def settings(self) -> Settings:
        """Return the dimension, the target, the noise and the test size."""
        target = "random" if self.target is None else self.target.tolist()
        return {"d": self.d, "target": target, "noise": self.noise, "test_size": self.test_rows}

    def __repr__(self) -> str:
        return self._as_call(self.d, **self._unusual_options())

    def _unusual_options(self) -> dict[str, object]:
        options: dict[str, object] = {}
        if not same(self.target, self._default_target()):
            options["target"] = "random" if self.target is None else self.target
        if self.noise:
            options["noise"] = self.noise
        if self.test_rows != TEST_POINTS:
            options["test_size"] = self.test_rows
        return options

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Draw n training examples for each trial, and fresh test points if asked."""
        if self.target is None:
            targets = self._random_targets(streams)
        else:
            targets = np.repeat(self.target[None], len(streams.trials), axis=0)

        def examples(use: Use, noise_use: Use, count: int) -> Examples:
            points = self._points(streams, use, count)
            labels = np.empty(points.shape[:2], dtype=np.uint8)
            draws.label(points, targets, labels)
            if self.noise:
                labels ^= streams.uniform(noise_use, count) < self.noise
            return Examples.stacked(points, labels)

        test = examples(Use.TEST, Use.TEST_NOISE, self.test_rows) if with_test else None
        return Sample(examples(Use.TRAINING, Use.TRAINING_NOISE, n), test, targets)

    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw m centres for each trial, from the distribution of the inputs."""
        return self._points(streams, Use.CENTRES, m)

    def score(self, sample: Sample, fits: Fits) -> Floats:
        """Return each fit's error rate, noise included: exactly, unless there are test points."""
        if sample.test is not None:
            return super().score(sample, fits)
        assert sample.targets is not None
        differ = self._differ(fits, sample.targets)
        return self.noise + (1 - 2 * self.noise) * differ if self.noise else differ

    def _differ(self, fits: Fits, targets: Floats) -> Floats:
        weights = fits.weights
        assert weights is not None
        if self.target is not None:  # all the fits as one long run against the one target
            weights, targets = weights.reshape(1, -1, self.d + 1), targets[:1]
        return self._disagreement(weights, targets).reshape(fits.unfinished.shape)


class UnitCube(Halfspace):
    """Uniform inputs on the unit cube, labelled by a halfspace.

    A linear classifier's error, or a box's, is exact up to 12 dimensions.

    Parameters
    ----------
    d : int
        The dimension.
    target : array-like of shape (d + 1,) or "random", optional
        Weights, bias first. By default class 1 is where the inputs sum to d / 2 or more.
        "random" gives each trial a plane through the centre, in a uniform direction.
    noise : float
        The chance that a label is flipped, at most 0.5. The error counts the flips.
    test_size : int
        The fresh points in each trial that estimate an error which is not exact.
    """

    _centre = 0.5

    def __init__(
        self,
        d: int,
        *,
        target: ArrayLike | None = None,
        noise: float = 0.0,
        test_size: int = TEST_POINTS,
    ) -> None:
        super().__init__(d, target, noise, test_size)

    def _default_target(self) -> Floats:
        return np.concatenate([[-self.d / 2], np.ones(self.d)])

    def _random_targets(self, streams: Streams) -> Floats:
        targets = streams.normal(Use.TARGET, self.d + 1)
        targets[:, 0] = -targets[:, 1:].sum(axis=1) / 2
        return targets

    def _points(self, streams: Streams, use: Use, n: int) -> Floats:
        return streams.uniform(use, n, self.d)

    def _disagreement(self, weights: Floats, targets: Floats) -> Floats:
        return cube_disagreement(weights, targets)

    def is_exact_for(self, theory: Theory) -> bool:
        """Return whether the fits are halfspaces or boxes, in at most 12 dimensions."""
        takes_box = theory.is_box and behaves_as(self, Halfspace)
        return self.d <= MAX_CUBE_DIMENSION and (theory.is_halfspace or takes_box)

    def _differ(self, fits: Fits, targets: Floats) -> Floats:
        if fits.boxes is None:
            return super()._differ(fits, targets)
        return box_disagreement(targets[:, None], fits.boxes)


class UnitSquare(UnitCube):
    """Uniform inputs on the unit square, where a line's error is an exact area.

    Parameters
    ----------
    target : array-like of shape (3,) or "random", optional
        Weights, bias first. By default class 1 is where x2 >= x1. "random" gives each trial a line
        through the centre.
    noise : float
        The chance that a label is flipped, at most 0.5. The error counts the flips.
    test_size : int
        The test points in each trial, for an error that cannot be exact: that of a basis, a vote or
        a non-linear estimator.
    """

    def __init__(
        self, *, target: ArrayLike | None = None, noise: float = 0.0, test_size: int = TEST_POINTS
    ) -> None:
        super().__init__(2, target=target, noise=noise, test_size=test_size)

    def __repr__(self) -> str:
        return self._as_call(**self._unusual_options())

    def _default_target(self) -> Floats:
        return np.array([0.0, -1.0, 1.0])


def cube_disagreement(weights: Floats, targets: Floats) -> Floats:
    """Return the volume of the unit cube on which `weights[t, i]` and `targets[t]` differ."""
    out = np.empty(weights.shape[:2])
    (area if weights.shape[2] == 3 else volume).disagreement(weights, targets, out)
    return out


def box_disagreement(weights: Floats, boxes: Floats) -> Floats:
    """Return the volume of the unit cube where halfspaces and boxes differ. Shapes broadcast.

    Stretched to the unit cube, a box's share in a halfspace is one more volume of a halfspace.
    """
    low, high = np.clip(boxes[..., 0, :], 0, 1), np.clip(boxes[..., 1, :], 0, 1)
    sides, slopes = np.maximum(high - low, 0), weights[..., 1:]
    bias = weights[..., :1] + np.sum(slopes * low, axis=-1, keepdims=True)
    share = _volume(np.concatenate([bias, slopes * sides], axis=-1))
    return np.asarray(np.clip(_volume(weights) + sides.prod(axis=-1) * (1 - 2 * share), 0, 1))


def _volume(weights: Floats) -> Floats:
    """Return each halfspace's volume in the unit cube: its disagreement with the empty one."""
    empty = -np.eye(1, weights.shape[-1])
    flat = np.ascontiguousarray(weights).reshape(1, -1, weights.shape[-1])
    return cube_disagreement(flat, empty).reshape(weights.shape[:-1])


class Gaussian(Halfspace):
    """Standard normal inputs, labelled by a halfspace.

    A linear classifier's error is exact in any dimension.

    Parameters
    ----------
    d : int
        The dimension.
    target : "random" or array-like of shape (d + 1,)
        Weights, bias first. "random" gives each trial N(0, 1) weights, which is the prior of
        `Gibbs` and `BayesOptimal`. None means class 1 where the inputs sum to 0 or more.
    noise : float
        The chance that a label is flipped, at most 0.5. The error counts the flips.
    test_size : int
        The test points in each trial, for an error that cannot be exact: that of a basis, a vote or
        a non-linear estimator.
    """

    _centre = 0.0

    def __init__(
        self,
        d: int,
        *,
        target: ArrayLike | None = "random",
        noise: float = 0.0,
        test_size: int = TEST_POINTS,
    ) -> None:
        super().__init__(d, target, noise, test_size)
        if self.target is None and behaves_as(self, Halfspace):
            self.facts |= {Fact.NORMAL_TARGETS}

    def _unusual_options(self) -> dict[str, object]:
        """Return the options for the repr, always with the target, whose default differs here."""
        return {"target": None} | super()._unusual_options()

    def _default_target(self) -> Floats:
        return np.concatenate([[0.0], np.ones(self.d)])

    def _random_targets(self, streams: Streams) -> Floats:
        return streams.normal(Use.TARGET, self.d + 1)

    def _points(self, streams: Streams, use: Use, n: int) -> Floats:
        return streams.normal(use, n, self.d)

    def _disagreement(self, weights: Floats, targets: Floats) -> Floats:
        """Apply Owen's formula: two T functions, plus 1 where the offsets differ in sign."""
        (h, u), (k, v) = _standardize(weights), _standardize(targets[:, None])
        # Half-angle forms keep their digits when the planes are nearly parallel or opposite.
        apart, along = np.sum((u - v) ** 2, axis=-1), np.sum((u + v) ** 2, axis=-1)
        sine = np.maximum(np.sqrt(apart * along) / 2, 1e-100)

        def owen(h: Floats, k: Floats) -> Floats:
            rise = np.where(apart < along, (k - h) + h * apart / 2, (k + h) - h * along / 2)
            return np.asarray(special.owens_t(h, rise / (h * sine)))

        return np.asarray(np.clip(2 * (owen(h, k) + owen(k, h)) + ((h < 0) != (k < 0)), 0, 1))


def _standardize(weights: Floats) -> tuple[Floats, Floats]:
    """Return each plane's offset, never quite 0, and its unit normal."""
    largest = np.abs(weights).max(axis=-1, keepdims=True)
    weights = weights / np.where(largest > 0, largest, 1)
    bias, slopes = weights[..., 0], weights[..., 1:]
    length = np.sqrt(np.sum(slopes**2, axis=-1))
    # A plane more than 40 from the origin gives one label to everything, whatever its normal.
    constant = np.abs(bias) >= 40 * length
    length = np.where(constant, 1, length)
    offset = np.where(constant, np.where(bias < 0, -40, 40), bias / length)
    normal = np.where(constant[..., None], slopes.shape[-1] ** -0.5, slopes / length[..., None])
    return np.where(np.abs(offset) < 1e-30, 1e-30, offset), normal
