"""What a report is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from vcfast.curve import gaps, summary
from vcfast.curve.record import Trials
from vcfast.report import curves

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "cannot tell"


def verdict(holds: object, fails: object) -> str:
    """Give the verdict, where a claim can be shown to hold, to fail, or neither."""
    return CONTRADICTED if fails else SUPPORTED if holds else UNDECIDED


def all_of(verdicts: Iterable[str]) -> str:
    """Give the verdict on a claim that has several parts."""
    found = set(verdicts)
    return verdict(found == {SUPPORTED}, CONTRADICTED in found)


@dataclass(frozen=True)
class Result:
    """One curve of a run."""

    name: str
    title: str
    record: Trials
    delta: float

    @cached_property
    def summary(self) -> DataFrame:
        """The curve's rows of curves.csv."""
        return summary.summarize(self.record, self.delta)

    @cached_property
    def gaps(self) -> DataFrame:
        """The curve's rows of gaps.csv."""
        return gaps.compare(self.record, self.summary, None, self.delta)

    @cached_property
    def last_gaps(self) -> dict[str, dict[Any, Any]]:
        """The gaps at the largest size, by bound."""
        rows = self.gaps[self.gaps["n"] == self.record.sizes[-1]]
        return {row["bound"]: row for row in rows.to_dict("records")}

    @cached_property
    def tightest(self) -> dict[str, str]:
        """For each statistic, the least bound that suits this problem and learner."""
        return gaps.tightest(self.record, self.gaps)

    def of(self, bound: str) -> DataFrame:
        """Select one bound's gaps."""
        return self.gaps[self.gaps["bound"] == bound]

    def draw(self, ax: Axes, bounds: Iterable[str], *, worst: bool = False) -> None:
        """Draw the curve with the named bounds."""
        rows = self.gaps[self.gaps["bound"].isin(list(bounds))]
        curves.draw_curve(ax, self.summary, rows, self.delta, worst=worst)

    def picture(self, caption: str = "") -> Picture:
        """Show the curve with the tightest bounds that suit it."""
        caption = caption or "The measured errors, with the tightest bounds that suit this learner."
        return Picture(
            self.name, self.title, caption, lambda ax: self.draw(ax, self.tightest.values())
        )


@dataclass(frozen=True)
class Picture:
    """A figure. One that has a curve's name is shown with that curve."""

    name: str
    title: str
    caption: str
    draw: Callable[[Axes], object]


@dataclass(frozen=True)
class Finding:
    """A claim or a question, with this run's answer and the name of a figure that shows it."""

    claim: str
    verdict: str
    evidence: str
    picture: str | None = None


@dataclass(frozen=True)
class Listing:
    """A small table of text."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Chapter:
    """All that a report says about one experiment."""

    title: str
    introduction: str
    results: Sequence[Result]
    findings: Sequence[Finding]
    pictures: Sequence[Picture]
    listings: Sequence[Listing] = ()
    #: Whether the terminal should give the first finding in full, as the answer that was asked for.
    answers: bool = False
