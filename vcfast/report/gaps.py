"""The bounds of a page, each with its formula, its assumptions and its source.

How many times too large each bound is: an overview, and a shaded table for each curve.
"""

from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np

from vcfast._utils import words
from vcfast.bounds import BY_NAME, assumptions, descriptions, display
from vcfast.bounds.descriptions import DESCRIPTIONS, Family
from vcfast.curve.gaps import Gaps
from vcfast.report.curve_set import Run
from vcfast.report.page import Listing

MOST_COLUMNS = 6
_SHADES = (1.5, 3, 10, 30)  # the ratios at which a cell gets darker


class Row(NamedTuple):
    """One bound: a (text, style) for each size shown."""

    bound: str
    cells: list[tuple[str, str]]
    caveat: str
    tightest: bool


class View(NamedTuple):
    """One curve's table."""

    sentences: list[str]
    sizes: list[int]
    groups: dict[str, list[Row]]
    #: Whether it holds something that must not be folded away.
    is_urgent: bool


def view(run: Run, curve: str) -> View:
    """Lay out every bound's ratio at a few sizes, the tightest first."""
    sizes, gaps = run.curves[curve].sizes, run.gaps[curve]
    shown = sizes[np.unique(np.linspace(0, len(sizes) - 1, MOST_COLUMNS).round().astype(int))]
    rows = gaps.rows[gaps.rows["n"].isin(shown)].to_dict("records")
    cells = {(row["bound"], row["n"]): _cell(row) for row in rows}
    headings = {
        ("upper", "mean"): "Upper bounds on the mean",
        ("upper", "quantile"): f"Upper bounds on the {words.percentile(run.delta)}",
    }
    groups: dict[str, list[Row]] = {heading: [] for heading in (*headings.values(), "Lower bounds")}
    for name, last in sorted(gaps.last.items(), key=lambda item: item[1]["value"]):
        row = [cells.get((name, n), ("", "")) for n in shown]
        groups[headings.get((last["side"], last["statistic"]), "Lower bounds")].append(
            Row(name, row, assumptions.printed(last["caveat"]), name in gaps.tightest.values())
        )
    groups = {heading: members for heading, members in groups.items() if members}
    broken = _broken(gaps)
    return View(_sentences(run, curve, broken), shown.tolist(), groups, bool(broken) or not groups)


def _broken(gaps: Gaps) -> list[str]:
    """Name the theorems that apply, and that the measurement is above."""
    rows = gaps.rows[(gaps.rows["verdict"] == "above") & (gaps.rows["caveat"].map(len) == 0)]
    return [f"the {descriptions.title(name)}" for name in rows["bound"].unique()]


def _cell(row: dict[Any, Any]) -> tuple[str, str]:
    if row["verdict"] == "vacuous":
        return "–", "vacuous"
    text = words.times(row["ratio"]) + ("?" if row["verdict"] == "undecided" else "")
    if row["side"] == "lower":
        return text, ""
    if row["verdict"] == "above":
        return f"{text}!", "broken"
    return text, f"shade{np.searchsorted(_SHADES, row['ratio'])}"


def _sentences(run: Run, curve: str, broken: list[str]) -> list[str]:
    gaps, n = run.gaps[curve], run.curves[curve].sizes[-1]
    sentences = []
    if run.curves[curve].theory.vc_dim is None:
        sentences.append(
            "This learner's VC dimension is unknown, so the bounds that need it are left out; "
            "--vc-dim supplies one."
        )
    elif all(row["caveat"] for row in gaps.last.values()):
        sentences.append("No bound strictly applies here.")
    for statistic, name in sorted(gaps.tightest.items()):
        row = gaps.last[name]
        of = "mean" if statistic == "mean" else words.percentile(run.delta)
        status = "suits this learner" if row["caveat"] else "truly applies"
        sentences.append(
            f"On the {of}, the tightest that {status} is the {descriptions.title(name)}: "
            f"{words.number(row['value'])} at n = {n:,} against a measured "
            f"{words.number(row['measured'])} ({words.times(row['ratio'])})."
        )
    if undecided := int((gaps.rows["verdict"] == "undecided").sum()):
        sentences.append(
            f"More trials are needed to decide {undecided:,} of {len(gaps.rows):,} comparisons."
        )
    if unfinished := int(run.summaries[curve]["unfinished"].sum()):
        sentences.append(f"Fits that stopped short, and are counted as they stood: {unfinished:,}.")
    if broken:
        sentences.append(
            f"The measurement is above {words.listed(broken)}, whose assumptions hold: unless a "
            "longer run clears it, that is a bug or a discovery."
        )
    return sentences


def overview(run: Run) -> list[Listing]:
    """List, for the mean and the quantile, the tightest bound that suits each curve at its end."""
    marks = {
        "*": "* suits the learner, but has a caveat about the measurement or a declared fact.",
        "†": "† not proved for this learner and problem, nor is any on this statistic.",
    }
    tables = []
    for statistic, of, fallback in (
        ("mean", "mean error", "bayes_mean"),
        ("quantile", words.percentile(run.delta), "hypergeometric"),
    ):
        rows, used = [], set()
        for name in run.curves:
            last, gaps = run.summaries[name].iloc[-1], run.gaps[name]
            gap = gaps.last.get(gaps.tightest.get(statistic, fallback))
            row = [run.titles[name], f"{int(last['n']):,}", words.number(last[statistic])]
            is_unproved = statistic not in gaps.tightest
            if gap is None or gap["verdict"] == "vacuous" or (is_unproved and gap["ratio"] < 1):
                rows.append([*row, "none", ""])
                continue
            mark = "" if not gap["caveat"] else "*" if assumptions.suits(gap["caveat"]) else "†"
            used.add(mark)
            rows.append(
                [*row, descriptions.heading(gap["bound"]) + mark, words.times(gap["ratio"])]
            )
        note = "\n".join(text for mark, text in marks.items() if mark in used)
        header = ("curve", "n", "measured", "tightest bound", "ratio")
        tables.append(Listing(f"The {of} at the largest size", note, header, rows))
    return tables


class Entry(NamedTuple):
    """One bound. Its `name` is what code and the CSV files call it."""

    name: str
    title: str
    family: Family
    limits: str
    formula: str
    symbols: str
    conditions: str
    source: str


def entries(used: Set[str]) -> dict[str, Entry]:
    """Describe some bounds of the catalogue, a family at a time."""
    names = [name for f in Family for name in DESCRIPTIONS if DESCRIPTIONS[name].family == f]
    return {name: _entry(name) for name in names if name in used}


def _entry(name: str) -> Entry:
    bound, (_, family, formula) = BY_NAME[name], DESCRIPTIONS[name]
    return Entry(
        name=name,
        title=descriptions.heading(name),
        family=family,
        limits=display.limits(bound),
        formula=formula,
        symbols=display.symbols(formula),
        conditions=display.conditions(bound),
        source=bound.source,
    )
