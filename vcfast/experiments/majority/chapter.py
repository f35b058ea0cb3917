"""The claims and figures of Cohn and Tesauro."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vcfast._utils import words
from vcfast._utils.types import Flags, Floats, Indices
from vcfast.curve.decay import Decay, decay
from vcfast.curve.record import Record
from vcfast.curve.summary import half_interval
from vcfast.experiments import claims
from vcfast.plotting import ratios, style
from vcfast.report.curve_set import Run
from vcfast.report.page import Chapter, Finding, Listing, Picture, all_of, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The paper fits the XOR tasks from this size on.
_XOR_FROM = 200
#: A power this near to 1 counts as 1/n.
_NEAR_ONE = 0.25


class Task(NamedTuple):
    """One curve, whose fits count only if they converged, as in the paper."""

    task: str
    curve: Record
    converged: Flags
    #: The sizes at which some fit did, with the mean error there and half its 95% interval.
    n: Indices
    mean: Floats
    margin: Floats
    decay: Decay

    @property
    def bound(self) -> Floats:
        """The value of h/n at those sizes."""
        return (self.curve.theory.vc_dim or 0) / self.n


def _first_size(task: str) -> int:
    return _XOR_FROM if task.endswith("xor") else 0


def measure(task: str, curve: Record) -> Task:
    """Find the mean and the decay of the fits that converged."""
    converged = ~curve.columns["unfinished"] & (curve.columns["mistakes"] == 0)
    has_any, late = converged.any(axis=0), curve.sizes >= _first_size(task)
    errors, kept = curve.errors[:, has_any], converged[:, has_any]
    mean, counts = errors.mean(axis=0, where=kept), kept.sum(axis=0)
    sd = np.sqrt(np.sum((errors - mean) ** 2, axis=0, where=kept) / np.maximum(counts - 1, 1))
    found = decay(curve.sizes[late], curve.errors[:, late], converged[:, late])
    margin = half_interval(sd, counts)
    return Task(task, curve, converged, curve.sizes[has_any], mean, margin, found)


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Judge each task's decay, and whether h/n lies above them all."""
    tasks = {name: measure(notes["tasks"][name], curve) for name, curve in run.curves.items()}
    caption = "On these axes an exponential is a straight line, and a power law bends upwards."
    decays = [
        _decay(task, Picture(name, run.titles[name], caption, partial(_draw, task=task)))
        for name, task in tasks.items()
    ]
    chapter = Chapter(
        "Majority and threshold tasks",
        "Cohn and Tesauro, “Can Neural Networks Do Better Than the Vapnik-Chervonenkis Bounds?”. "
        "They trained by back-propagation; here the SVM learns the two linear tasks, and "
        "scikit-learn's network the two with an XOR. A fit converged if it stopped by itself with "
        "no training error. As in the paper, the claims are judged on those fits alone; the tables "
        "of gaps and the CSV files take every fit.",
        [*decays, _below_bound(tasks)],
        [],
        [_listing(tasks)],
        explains=True,
    )
    return [chapter]


def _decay(task: Task, picture: Picture) -> Finding:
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


def _below_bound(tasks: dict[str, Task]) -> Finding:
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


def _draw_ratios(ax: Axes, tasks: dict[str, Task]) -> None:
    for task, colour in zip(tasks.values(), style.colours(), strict=False):
        n, ratio = task.curve.sizes, np.full(len(task.curve.sizes), np.nan)
        ratio[task.converged.any(axis=0)] = claims.ratios(task.bound, task.mean)
        ratios.draw_ratio(ax, n, ratio, color=colour, label=task.task)
    ratios.finish_ratios(ax, "h/n ÷ mean error")


def _straightness(task: Task) -> list[str]:
    """Give the r² of straight lines through ln(error) and 1/error, which was the paper's test."""
    used = (task.n >= _first_size(task.task)) & (task.mean > 0)
    n, mean = task.n[used], task.mean[used]
    if len(n) < 3 or np.ptp(mean) == 0:
        return ["", ""]
    return [f"{np.corrcoef(n, y)[0, 1] ** 2:.3f}" for y in (np.log(mean), 1 / mean)]


def _listing(tasks: dict[str, Task]) -> Listing:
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


def _draw(ax: Axes, task: Task) -> None:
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
