"""What a report is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "cannot tell"


def verdict(holds: object, fails: object) -> str:
    """Give the verdict, where a claim can be shown to hold, to fail, or neither."""
    return CONTRADICTED if fails else SUPPORTED if holds else UNDECIDED


def all_of(verdicts: Iterable[str]) -> str:
    """Give the verdict on a claim that has several parts."""
    found = set(verdicts)
    return verdict(found == {SUPPORTED}, CONTRADICTED in found)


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
    findings: Sequence[Finding]
    pictures: Sequence[Picture]
    listings: Sequence[Listing] = ()
    #: Whether the terminal should give the first finding in full, as the answer that was asked for.
    answers: bool = False
    #: Whether it should give each verdict's evidence.
    explains: bool = False
