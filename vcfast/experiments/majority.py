"""The four tasks of Cohn and Tesauro, on which the error falls exponentially or as a power.

The two majority tasks have bits for inputs; the two threshold tasks are their real-valued versions.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import vcfast
from vcfast._utils import words
from vcfast._utils.types import Flags, Floats, Indices
from vcfast.curve.decay import Decay, decay
from vcfast.curve.record import Record
from vcfast.curve.summary import half_interval
from vcfast.experiments import claims
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study, chosen
from vcfast.plotting import ratios, style
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Chapter, Finding, Listing, Picture, all_of, verdict
from vcfast.sweeps import SweepOptions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TASKS = ("majority", "threshold", "majority-xor", "threshold-xor")
_INPUTS = 50  #: of the two linear tasks
_XOR_INPUTS = 26
_TEST_POINTS = 2048
_HIDDEN_UNITS = 3  #: of the network that learns the XOR tasks
#: The paper fits the XOR tasks from this size on.
_XOR_FROM = 200
#: A power this near to 1 counts as 1/n.
_NEAR_ONE = 0.25


@dataclass(frozen=True, kw_only=True)
class Majority(Study):
    """The tasks of Cohn and Tesauro, on which exponential curves are told from power laws.

    Parameters
    ----------
    tasks : list of {"majority", "threshold", "majority-xor", "threshold-xor"}
        The tasks to run.
    """

    tasks: Sequence[str] = TASKS

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve for each task: the SVM's, or on an XOR task a small network's."""
        tasks = chosen("tasks", self.tasks, TASKS)
        curves = [_network(task) if task.endswith("xor") else _halfspace(task) for task in tasks]
        return Setup(
            curves, {"tasks": {c.name: task for c, task in zip(curves, tasks, strict=True)}}
        )

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter that judges each task's decay, and whether every curve is below h/n."""
        tasks = {
            name: _summarize(notes["tasks"][name], curve) for name, curve in run.curves.items()
        }
        caption = "On these axes an exponential is a straight line, and a power law bends upwards."
        decays = [
            _decay(task, Picture(name, run.titles[name], caption, partial(_draw, task=task)))
            for name, task in tasks.items()
        ]
        chapter = Chapter(
            "Majority and threshold tasks",
            "Cohn and Tesauro, “Can Neural Networks Do Better Than the Vapnik-Chervonenkis "
            "Bounds?”. They trained by back-propagation; here the SVM learns the two linear "
            "tasks, and scikit-learn's network the two with an XOR. A fit converged if it "
            "stopped by itself with no training error. As in the paper, the claims are judged on "
            "those fits alone; the tables of gaps and the CSV files take every fit.",
            [*decays, _below_bound(tasks)],
            [],
            [_listing(tasks)],
        )
        return [chapter]


def _problem(task: str, fact: str) -> vcfast.Distribution:
    sample = dict(zip(TASKS, (majority, threshold, majority_xor, threshold_xor), strict=True))[task]
    return vcfast.Distribution(sample, test_size=_TEST_POINTS, facts=[fact])


def _halfspace(task: str) -> CurveSpec:
    title = f"{task.capitalize()} of {_INPUTS} inputs, SVM"
    problem = _problem(task, "halfspace")
    return CurveSpec(f"{task}-svm", title, problem, vcfast.SVM(), range(40, 501, 20), 100)


def _network(task: str) -> CurveSpec:
    from sklearn.neural_network import MLPClassifier

    # With much less weight decay than this, most fits end in a poor local minimum.
    network = MLPClassifier(
        (_HIDDEN_UNITS,), activation="tanh", solver="lbfgs", alpha=0.05, max_iter=2000
    )
    weights = _HIDDEN_UNITS * (_XOR_INPUTS + 2) + 1  # the paper takes these for h
    title = f"{task.capitalize().replace('xor', 'XOR')}, network of {weights} weights"
    problem, sizes = _problem(task, "noise_free"), [40, *range(100, 1001, 100)]
    return CurveSpec(f"{task}-network", title, problem, network, sizes, 40, weights, is_slow=True)


def _more_than_half(X: Floats) -> Flags:
    return np.asarray(X.sum(axis=1) > X.shape[1] / 2)


def majority(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Draw n rows of bits, of class 1 where more than half of the bits are 1."""
    X = rng.integers(0, 2, (n, _INPUTS), dtype=bool).astype(float)
    return X, _more_than_half(X)


def threshold(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Draw n rows of values in [0, 1], of class 1 where their mean is above a half."""
    X = rng.random((n, _INPUTS))
    return X, _more_than_half(X)


def majority_xor(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Draw n rows of bits, of class 1 where the last differs from the majority of the others."""
    X = rng.integers(0, 2, (n, _XOR_INPUTS), dtype=bool).astype(float)
    return X, _more_than_half(X[:, :-1]) != X[:, -1]


def threshold_xor(rng: np.random.Generator, n: int) -> tuple[Floats, Flags]:
    """Draw n rows, of class 1 where the last input, a bit, differs from the others' threshold."""
    X = rng.random((n, _XOR_INPUTS))
    X[:, -1] = X[:, -1] < 0.5
    return X, _more_than_half(X[:, :-1]) != X[:, -1]


class _Task(NamedTuple):
    """One task's curve, with statistics of only the fits that converged, as in the paper."""

    task: str
    curve: Record
    converged: Flags
    #: The sizes at which some fit converged, with the mean error there and half its 95% interval.
    n: Indices
    mean: Floats
    margin: Floats
    decay: Decay

    @property
    def bound(self) -> Floats:
        """The value of h/n at each of the sizes `n`."""
        return (self.curve.theory.vc_dim or 0) / self.n


def _first_size(task: str) -> int:
    return _XOR_FROM if task.endswith("xor") else 0


def _summarize(task: str, curve: Record) -> _Task:
    """Return the mean error and the decay of a curve's converged fits."""
    converged = ~curve.columns["unfinished"] & (curve.columns["mistakes"] == 0)
    has_any, late = converged.any(axis=0), curve.sizes >= _first_size(task)
    errors, kept = curve.errors[:, has_any], converged[:, has_any]
    mean, counts = errors.mean(axis=0, where=kept), kept.sum(axis=0)
    sd = np.sqrt(np.sum((errors - mean) ** 2, axis=0, where=kept) / np.maximum(counts - 1, 1))
    found = decay(curve.sizes[late], curve.errors[:, late], converged[:, late])
    margin = half_interval(sd, counts)
    return _Task(task, curve, converged, curve.sizes[has_any], mean, margin, found)


def _decay(task: _Task, picture: Picture) -> Finding:
    kind, exponent = task.decay.kind, task.decay.exponent or 0
    evidence = f"{words.capitalized(task.decay.reason)}."
    if kind == "power":
        evidence += f" Its exponent is {exponent:.2f}; within {_NEAR_ONE} of 1 counts as 1/n."
    if failed := np.count_nonzero(~task.converged):
        evidence += f" {failed:,} of {task.converged.size:,} fits did not converge."
    if task.task.startswith("majority"):
        is_slower, is_network = kind == "power", task.task.endswith("xor")
        law, found = "exponentially", verdict(kind == "exponential", is_slower and not is_network)
        if is_slower and is_network:
            evidence += " Our network's weight decay may slow it, so this refutes nothing."
    else:
        is_near = kind == "power" and abs(exponent - 1) <= _NEAR_ONE
        law, found = "as 1/n", verdict(is_near, kind == "exponential")
    return Finding(f"On the {task.task} task the error falls {law}.", found, evidence, picture)


def _below_bound(tasks: dict[str, _Task]) -> Finding:
    verdicts, parts = [], []
    for task in tasks.values():
        above, below = task.mean - task.margin > task.bound, task.mean + task.margin < task.bound
        verdicts.append(verdict(task.n.size and below.all(), above.any()))
        parts.append(f"{np.max(task.mean / task.bound, initial=0):.2f} on {task.task}")
    evidence = f"The mean error's greatest share of h/n is {words.listed(parts)}."
    picture = Picture(
        "majority-bound",
        "The ratio of h/n to each task's mean error",
        "h is the number of weights. A line above 1× is a curve below h/n.",
        partial(_draw_ratios, tasks=tasks),
    )
    return Finding("Every curve lies below h/n.", all_of(verdicts), evidence, picture)


def _draw_ratios(ax: Axes, tasks: dict[str, _Task]) -> None:
    for task, colour in zip(tasks.values(), style.colours(), strict=False):
        n, ratio = task.curve.sizes, np.full(len(task.curve.sizes), np.nan)
        ratio[task.converged.any(axis=0)] = claims.ratios(task.bound, task.mean)
        ratios.draw_ratio(ax, n, ratio, color=colour, label=task.task)
    ratios.finish_ratios(ax, "h/n ÷ mean error")


def _straightness(task: _Task) -> list[str]:
    """Format the r² of straight lines through ln(error) and 1/error, which is the paper's test."""
    used = (task.n >= _first_size(task.task)) & (task.mean > 0)
    n, mean = task.n[used], task.mean[used]
    if len(n) < 3 or np.ptp(mean) == 0:
        return ["", ""]
    return [f"{np.corrcoef(n, y)[0, 1] ** 2:.3f}" for y in (np.log(mean), 1 / mean)]


def _listing(tasks: dict[str, _Task]) -> Listing:
    rows = [
        [
            task.task,
            f"{task.converged.size:,}",
            f"{np.count_nonzero(~task.converged):,}",
            task.decay.kind,
            *_straightness(task),
        ]
        for task in tasks.values()
    ]
    return Listing(
        "Each task's decay",
        "The paper chose the law whose line against n has the higher r², on the XOR tasks from "
        f"n = {_XOR_FROM} on. That always picks one, even where neither fits.",
        ("task", "fits", "not converged", "decay", "r² of ln(error)", "r² of 1/error"),
        rows,
    )


def _draw(ax: Axes, task: _Task) -> None:
    sizes, h = task.curve.sizes, task.curve.theory.vc_dim or 0
    low, high = np.maximum(task.mean - task.margin, 1e-12), np.minimum(task.mean + task.margin, 1)
    ax.fill_between(task.n, low, high, color=style.BLUE, alpha=0.2, linewidth=0)
    label = "mean of the converged fits, with its 95% interval"
    ax.plot(task.n, task.mean, "o-", color=style.BLUE, markersize=3.5, label=label)
    if not task.converged.all():
        everything = task.curve.errors.mean(axis=0)
        ax.plot(sizes, everything, "s:", color=style.VERMILION, markersize=3, label="mean of all")
    style.draw_bound(ax, sizes, np.minimum(h / sizes, 1), f"h/n, for h = {h}")
    style.finish(ax, style.SIZE_LABEL, "error rate")
    style.error_axis(ax)
