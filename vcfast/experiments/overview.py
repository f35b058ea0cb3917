"""The opening of a report on the papers: how far each family of bounds lies from the errors."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vcfast._utils import words
from vcfast.bounds import CATALOGUE, assumptions
from vcfast.bounds.notation import Family
from vcfast.experiments import claims
from vcfast.plotting import dots, ratios, style
from vcfast.plotting.dots import Dots
from vcfast.report.curve_set import CurveSet
from vcfast.report.curves import Opening
from vcfast.report.page import CONTRADICTED, SUPPORTED, UNDECIDED, Chapter, Listing, Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_QUESTION = "How far do the bounds of learning theory lie from measured errors?"
_HOW = "A ratio is a bound divided by the error that it bounds: its median over sizes and curves."
_CAPPED = "A bound that is mostly 1 or more says nothing, and its ratio is only a floor."
_VERDICTS = {SUPPORTED: "supported", CONTRADICTED: "contradicted", UNDECIDED: "undecided"}


class _Distance(NamedTuple):
    """A bound's median ratio to a study's curves, or to only those that it suits, if any."""

    bound: str
    ratio: float
    suits: bool
    #: Whether the bound applies to some curve without any caveat.
    is_strict: bool
    #: Whether the bound is mostly 1. It then says nothing, and its ratio is only 1 over the error.
    is_capped: bool


def opening(run: CurveSet, chapters: Sequence[Chapter]) -> Opening | None:
    """Return the summary of the chapters that reproduce a paper, or None if there are none."""
    studies = [chapter.paper for chapter in chapters if chapter.paper]
    if not studies:
        return None
    found = {study.setting: _distances(run.only(study.curves)) for study in studies}
    families = [f for f in Family if any(_in_family(f, each) for each in found.values())]
    picture = Picture(
        "families",
        "How far each family of bounds lies from the measurement",
        f"A mark is one bound. {_HOW} {_CAPPED} Bounds on the mean and estimates are set beside "
        f"the mean error, and most others beside its {words.percentile(run.delta)}. A lower bound "
        "speaks only of the hardest distribution. On held-out rows, even a bound that is proved "
        "for the learner does not strictly apply.",
        partial(_draw, families=families, found=found),
    )
    rows = [
        [family, *(_span(_in_family(family, each)) for each in found.values())]
        for family in families
    ]
    table = Listing(picture.title, f"{_HOW}\n{_CAPPED}", ("family", *found), rows, wrap=0)
    sentences = [_vc_bounds(found), _nearest(found), _count_verdicts(chapters, len(studies))]
    papers = words.listed(f"that of {study.authors} {study.setting}" for study in studies)
    context = f"This run repeats {words.spelled(len(studies))} published "
    context += f"{'study' if len(studies) == 1 else 'studies'}: {papers}."
    return Opening(_QUESTION, context, sentences, picture, table)


def _distances(run: CurveSet) -> list[_Distance]:
    """Return each bound's median ratio to the curves, the smallest first."""
    found = []
    for bound in CATALOGUE:
        having = [run.gaps[name] for name in run.names if bound in run.gaps[name].last]
        suited = [gaps for gaps in having if assumptions.suits(gaps.last[bound]["caveat"])]
        if not having:
            continue
        ratio, value = (
            float(np.median(np.concatenate([g.column(bound, column) for g in suited or having])))
            for column in ("ratio", "value")
        )
        is_strict = any(not gaps.last[bound]["caveat"] for gaps in suited)
        found.append(_Distance(bound, ratio, bool(suited), is_strict, is_capped=value >= 1))
    return sorted(found, key=lambda distance: distance.ratio)


def _in_family(family: Family, found: Sequence[_Distance]) -> list[_Distance]:
    return [distance for distance in found if CATALOGUE[distance.bound].family == family]


def _written(distance: _Distance) -> str:
    is_floor = distance.is_capped and np.isfinite(distance.ratio)
    return f"{'over ' if is_floor else ''}{words.times(distance.ratio)}"


def _span(found: Sequence[_Distance]) -> str:
    return words.span(map(_written, (*found[:1], *found[-1:])))


def _vc_bounds(found: Mapping[str, list[_Distance]]) -> str:
    family = {setting: _in_family(Family.VC, each) for setting, each in found.items()}
    least = min(each[0].ratio for each in family.values())
    where = "far above" if least >= claims.LOOSE else "above" if least > 1 else "near or below"
    nearest = words.listed(f"{_written(each[0])} {setting}" for setting, each in family.items())
    has_capped = any(one.is_capped for each in family.values() for one in each)
    capped = ", and some are so large that they mostly say nothing" if has_capped else ""
    return f"The VC bounds lie {where} the errors that they bound: at best {nearest}{capped}."


def _nearest(found: Mapping[str, list[_Distance]]) -> str:
    parts = []
    for setting, each in found.items():
        strict = [one for one in each if one.is_strict]
        if best := next((one for one in strict if not one.is_capped), None):
            clause = (
                f"the nearest theorem is the {CATALOGUE[best.bound].title}, at {_written(best)}"
            )
        else:
            clause = "no theorem says much" if strict else "no theorem strictly applies"
        parts.append(f"{setting} {clause}")
    return f"{words.capitalized('; '.join(parts))}."


def _count_verdicts(chapters: Sequence[Chapter], papers: int) -> str:
    counts = Counter(f.verdict for chapter in chapters for f in chapter.findings if f.is_of_paper)
    if not counts:
        return "This run has none of the paper's own curves, so it judges none of its claims."
    parts = []
    for verdict, word in _VERDICTS.items():
        if count := counts[verdict]:
            many = "all" if count == counts.total() else words.spelled(count)
            parts.append(f"{many} {'is' if count == 1 else 'are'} {word}")
    whose = "the paper's" if papers == 1 else "the papers'"
    return f"Of {whose} {words.spelled(counts.total())} claims, {words.listed(parts)}."


def _draw(ax: Axes, families: Sequence[Family], found: Mapping[str, list[_Distance]]) -> None:
    def marks(some: list[_Distance]) -> Dots:
        informative = [one for one in some if not one.is_capped]
        return Dots(
            filled=[one.ratio for one in informative if one.suits],
            hollow=[one.ratio for one in informative if not one.suits],
            floors=[one.ratio for one in some if one.is_capped],
        )

    series = {
        where: [marks(_in_family(f, each)) for f in families] for where, each in found.items()
    }
    dots.draw_rows(ax, [textwrap.fill(family, 11) for family in families], series)
    ax.plot([], [], "o", color=style.GREY, mfc="white", ms=5, label="not proved for the learner")
    ax.plot([], [], ">", color=style.GREY, ms=5, label="vacuous at most sizes")
    dots.finish_ratios(ax, ratios.RATIO_LABEL, 1, "the measurement")
