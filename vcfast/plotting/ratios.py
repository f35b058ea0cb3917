"""The figures that compare bounds with a measurement, and the bounds' labels and line styles.

`draw_gaps` shows each bound's ratio to the measurement against n. `draw_tail` shows, at one size,
the share of trials that exceed each error, and the share that each bound allows.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from vcfast._utils import words
from vcfast._utils.types import Floats, Indices, Settings
from vcfast.bounds import Bound, assumptions
from vcfast.bounds.notation import Family
from vcfast.curve import bound_values, gaps
from vcfast.curve.gaps import Gaps
from vcfast.curve.record import Record
from vcfast.curve.summary import summarize
from vcfast.plotting import shared_axes, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

RATIO_LABEL = "bound ÷ measured error"
PENALTY_LABEL = "penalty ÷ generalization gap"
#: More bounds than this are coloured by their families.
_FEW = 6
#: A tail's bounds are chosen at this delta, which is in the domain of every catalogue bound.
_DELTA = 0.01
#: Each family's Matplotlib colormap.
_SHADES = {
    Family.VC: "Oranges",
    Family.MARGIN: "RdPu",
    Family.COMPRESSION: "Greens",
    Family.MEAN: "Blues",
    Family.UNPROVED: "Purples",
    Family.LOWER: "Greys",
}


def bound_label(gaps: Gaps, name: str, *, of: bool = False) -> str:
    """Return a bound's legend label, with any caveat; `of` adds the statistic that it bounds."""
    bound, caveats = gaps.bounds[name], set().union(*gaps.of(name)["caveat"])
    notes = []
    if of:
        part = "its penalty, " * (gaps.of_penalties and bound.has_penalty)
        notes.append(f"{part}on the {'mean' if bound.statistic == 'mean' else 'percentile'}")
    elif bound.of != "error" or (gaps.of_penalties and not bound.has_penalty):
        notes.append(f"÷ {bound.subject}")
    if bound.side == "lower":
        notes.append("hardest case" if bound.family else "a lower bound")
    elif not assumptions.suits(caveats):
        notes.append("not proved here")
    elif any(isinstance(caveat, assumptions.Declared) for caveat in caveats):
        notes.append("on declared facts")
    return f"{bound.heading} ({'; '.join(notes)})" if notes else bound.heading


def _line_styles(gaps: Gaps) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each bound's name and line style, the loosest first, so the legend is in line order."""
    import matplotlib

    values = gaps.rows.groupby("bound", sort=False)["ratio"].last()
    names, palette = list(values.sort_values(ascending=False, kind="stable").index), style.colours()
    families = {name: gaps.bounds[name].family for name in names}
    for name in names:
        family, colour = families[name], None
        same_family = [other for other in names if families[other] == family]
        if family is not None and len(names) > _FEW:
            colour = matplotlib.colormaps[_SHADES[family]](
                0.95 - 0.5 * same_family.index(name) / len(same_family)
            )
        dashes = ("-", *style.DASHES)[same_family.index(name) % (len(style.DASHES) + 1)]
        label = style.legend_label(bound_label(gaps, name))
        yield name, {"color": colour or next(palette), "linestyle": dashes, "label": label}


def draw_gaps(ax: Axes, gaps: Gaps, settings: Settings) -> None:
    """Draw each bound divided by the statistic that it bounds; under noise, each penalty.

    A ratio to a mean that cannot be told from 0 is all sampling error, and is left out.
    """
    gaps, lines = gaps.judged(), []
    for name, look in _line_styles(gaps):
        ratio = np.where(gaps.column(name, "is_clear"), gaps.column(name, "ratio"), np.nan)
        lines.append(draw_ratio(ax, gaps.column(name, "n"), ratio, **look))
    if not gaps.rows["is_clear"].all():
        note = "Left out: ratios to a mean that these trials cannot tell from 0."
        ax.text(0.01, 0.01, note, transform=ax.transAxes, fontsize=8, color=style.GREY)
    shared_axes.add_lines(ax, settings, [], lines)
    finish_ratios(ax, PENALTY_LABEL if gaps.of_penalties else RATIO_LABEL)


def draw_ratio(ax: Axes, n: Floats | Indices, ratio: Floats, **look: Any) -> Line2D:
    """Draw ratios against n, skipping those where no error was measured. A lone one is a dot."""
    is_drawn = np.isfinite(ratio) & (ratio > 0)
    padded = np.pad(is_drawn, 1)
    alone = is_drawn & ~padded[:-2] & ~padded[2:]
    if alone.any():
        look |= {"marker": "o", "markersize": 4, "markevery": alone.tolist()}
    return ax.plot(n, np.where(is_drawn, ratio, np.nan), **look)[0]


def finish_ratios(ax: Axes, label: str = RATIO_LABEL) -> None:
    """Mark the ratio 1, and label the axes."""
    n = style.points(ax)[:, 0]
    ax.update_datalim([(n.min(), 0.8), (n.max(), 1.25)])
    ax.axhline(1, color="#c8c8c8", linewidth=3, zorder=1.5)
    style.finish_sizes(ax, label, log="y")
    ax.yaxis.set_major_formatter(lambda value, _: words.times(value))


def chosen(record: Record, bounds: Iterable[Bound | str] | Bound | str | None) -> gaps.Gaps:
    """Return the gaps for a tail: of the given bounds, or else of all suitable quantile bounds."""
    found = gaps.compare(record, summarize(record, _DELTA), bounds, _DELTA)
    if bounds is None:
        return found.only(
            name
            for name, row in found.last.items()
            if row["statistic"] == "quantile" and assumptions.suits(row["caveat"])
        )
    if of_mean := [name for name, bound in found.bounds.items() if bound.statistic == "mean"]:
        raise ValueError(f"bounds: {of_mean[0]} bounds the mean, and says nothing of a tail")
    if others := [bound for bound in found.bounds.values() if bound.column != "error"]:
        raise ValueError(
            f"bounds: {others[0].name} speaks of the {others[0].subject}, and a tail is drawn only "
            "for the error"
        )
    return found


def draw_tail(ax: Axes, record: Record, found: gaps.Gaps) -> None:
    """Draw the share of trials above each error, at one size, and each bound over delta."""
    errors, counts = np.unique(record.errors, return_counts=True)
    # Each step ends at an error, and is the share of trials above all that is less than that.
    shares = counts[::-1].cumsum()[::-1] / record.trials
    label = f"measured: {words.counted(record.trials, 'trial')} at n = {record.sizes[0]:,}"
    x, y, marker = np.r_[0, errors], np.r_[1, shares], "o" if len(errors) == 1 else ""
    measured = ax.step(
        x, y, where="pre", color="black", linewidth=2, marker=marker, zorder=3, label=label
    )

    deltas = special.expit(np.linspace(special.logit(min(1 / record.trials, _DELTA)), 4, 50))
    styles = dict(_line_styles(found))
    bounds = [found.bounds[name] for name in styles]
    values = np.hstack([bound_values.evaluate(record, bounds, delta).value for delta in deltas])
    lines = [
        ax.plot(row, deltas, **styles[b.name])[0] for b, row in zip(bounds, values, strict=True)
    ]
    shared_axes.add_lines(ax, record.settings | {"n": int(record.sizes[0])}, measured, lines)

    style.finish(ax, "error rate, ε", "share of trials above ε; for a bound, δ", log="y")
    ax.yaxis.set_major_formatter(lambda value, _: words.percent(value))
    _error_axis(ax)


def _error_axis(ax: Axes) -> None:
    """Fit the x axis to all axes that share it. It is linear near 0, to save decades of space."""
    errors, shares = style.points(*ax.get_shared_x_axes().get_siblings(ax)).T
    typical = errors[(errors > 0) & (shares <= 0.5)]
    foot = 10 ** np.floor(np.log10(typical.min() if typical.size else 0.01))
    highest = max(np.nanmax(errors), foot)
    ax.set_xscale("symlog", linthresh=foot, linscale=0.4)
    ax.set_xlim(0, 1.25 * highest)
    style.ticks_from_zero(ax.xaxis, foot, 1.25 * highest)
