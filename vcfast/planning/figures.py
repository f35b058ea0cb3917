"""A plan's two figures: the simulated approach to the best AUC, and the measured curves."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from vcfast._utils import words
from vcfast.planning.enough import Enough
from vcfast.planning.question import Question
from vcfast.planning.text import AnswerText
from vcfast.planning.wording import rounded
from vcfast.plotting import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The y axis spans this many tolerances below the best AUC.
_TOLERANCES = 4
#: The y axis spans the measured curves from this share of the largest size on.
_SHOWN = 1 / 4


def draw_simulation(question: Question, found: Enough, ax: Axes) -> None:
    """Draw the simulated AUC where it nears its best, with the tolerance and the size."""
    assert found.enough
    best, within, (n, low, high) = found.auc[0], question.within, found.enough.values()
    sizes, assured = found.curve["n"], found.curve["assured"]
    share = words.percent(question.assured)
    ax.plot(
        sizes, assured, "o-", markersize=3.5, color=style.BLUE, label=f"{share} of samples reach"
    )
    ax.plot(sizes, found.curve["mean"], color=style.SKY, linewidth=1, label="their mean")
    if sizes[-1] < n:
        ax.plot([sizes[-1], n], [assured[-1], best - within], "--", color=style.BLUE)
    ax.axhline(best, color=style.GREY, linestyle=":", label="with ample data")
    label = f"within {within:g} of that"
    ax.axhline(best - within, color="black", linestyle="-.", linewidth=1, label=label)
    ax.axvline(n, color="black", linewidth=0.8, label=f"enough: about {n:,} rows")
    ax.axvspan(low, high, color=style.GREY, alpha=0.12, linewidth=0, label="its range")
    ax.set_xlim(low / 1.6, high * 1.6)
    ax.set_ylim(max(best - _TOLERANCES * within, 0.45), best + within / 3)
    style.finish(ax, "rows to collect", "AUC of logistic regression", log="x")


def draw_curves(text: AnswerText, ax: Axes) -> None:
    """Draw the late part of each learner's curve, its extension, the target and the size needed."""
    question, best = text.question, text.best
    needs = [one.needed.n for one in text.forecasts if one.needed and one.needed.n]
    needs = [] if question.prevalence else needs
    start = min([_SHOWN * best.n, *(n / 2 for n in needs)])
    end = max([2 * best.n, *question.at, *(1.2 * n for n in needs)])
    for forecast, colour, marker in zip(text.forecasts, style.colours(), cycle(style.MARKERS)):
        n = forecast.measured.sizes
        first = max(int(np.searchsorted(n, start * 1.05)) - 1, 0)
        n, mean, low, high = (part[first:] for part in (n, *forecast.band))
        label = style.legend_label(forecast.name)
        ax.plot(n, mean, marker=marker, markersize=3.5, color=colour, label=label)
        if not forecast.no_extension:
            further = np.geomspace(n[-1], end, 40)
            ahead = forecast.at(further)
            ax.plot(further, ahead.mean, "--", color=colour)
            n, low, high = np.r_[n, further], np.r_[low, ahead.low], np.r_[high, ahead.high]
        ax.fill_between(n, low, high, color=colour, alpha=0.14, linewidth=0)
    if any(forecast.ahead for forecast in text.forecasts):
        ax.plot([], [], "--", color=style.GREY, label="extrapolated")
    if question.target is not None:
        label = f"target, {text.metric.value(question.target, exact=True)}"
        _draw_level(ax, question.target, label, "black", "-.", reach=0.5)
        if best.scale.two_sided:
            mirrored = 2 * best.scale.best - question.target
            ax.axhline(mirrored, color="black", linestyle="-.", linewidth=1)
    if best.baseline is not None:
        label = f"guessing, {text.metric.value(best.baseline)}"
        _draw_level(ax, best.baseline, label, style.GREY, ":", reach=0)
    if needs:
        share = f" for {words.percent(question.assurance)} of samples" if question.assurance else ""
        label = f"needed{share}: about {rounded(min(needs))} rows"
        ax.axvline(min(needs), color="black", linewidth=0.8, label=label)
    at = ", with the pilot's prevalence" if question.prevalence else ""
    style.finish(ax, f"training rows{at}", text.metric.title, log="x")
    ax.yaxis.label.set_parse_math(False)
    if text.metric.in_percent:
        ax.set_ylim(bottom=max(ax.get_ylim()[0], 0))
        ax.yaxis.set_major_formatter(lambda value, _: words.percent(value))
    if best.scale.two_sided and best.scale.best > 0:  # a small sample's value can be huge
        ax.set_ylim(0, max(2 * best.scale.best, 1.2 * best.now.mean))


def _draw_level(ax: Axes, level: float, label: str, colour: str, dashes: str, reach: float) -> None:
    """Draw a level line, unless it lies further from the axis than `reach` times its length."""
    low, high = ax.get_ylim()
    if abs(level - (low + high) / 2) > (0.5 + reach) * (high - low):
        ax.plot([], [], " ", label=f"{label}, is off the scale")
        return
    ax.axhline(level, color=colour, linestyle=dashes, linewidth=1, label=label)
    ax.update_datalim([(ax.dataLim.x0, level)])
    ax.autoscale_view()
