"""What a report is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "cannot tell"
#: In the place of a verdict, for the answer to a question.
MEASURED = "measured"


def verdict(holds: object, fails: object) -> str:
    """Give the verdict, where a claim can be shown to hold, to fail, or neither."""
    return CONTRADICTED if fails else SUPPORTED if holds else UNDECIDED


def all_of(verdicts: Iterable[str]) -> str:
    """Give the verdict on a claim that has several parts."""
    found = set(verdicts)
    return verdict(found == {SUPPORTED}, CONTRADICTED in found)


@dataclass(frozen=True)
class Picture:
    """A figure, and the name of its file."""

    name: str
    title: str
    caption: str
    draw: Callable[[Axes], object]


@dataclass(frozen=True)
class Finding:
    """A claim or a question, with this run's answer and a figure that shows it."""

    claim: str
    verdict: str
    evidence: str
    picture: Picture | None = None
    #: The bounds that it speaks of, whose formulas and sources stand with it.
    bounds: Sequence[str] = ()
    #: Where its paper has it, and whether it is one of that paper's claims.
    section: str = ""
    is_of_paper: bool = False


@dataclass(frozen=True)
class Listing:
    """A small table of text."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Study:
    """A paper that some curves reproduce."""

    authors: str
    setting: str  #: such as "on the vowels"
    curves: Sequence[str]


@dataclass(frozen=True)
class Opening:
    """A question with its answer, which the page shows in a figure and the terminal in a table."""

    question: str
    #: What was run.
    context: str
    sentences: Sequence[str]
    picture: Picture
    table: Listing


@dataclass(frozen=True)
class Chapter:
    """All that a report says about one experiment."""

    title: str
    introduction: str
    findings: Sequence[Finding]
    #: Beside those of its findings.
    pictures: Sequence[Picture]
    listings: Sequence[Listing] = ()
    #: Whether the terminal should give the first finding in full, as the answer that was asked for.
    answers: bool = False
    #: Whether it should give each verdict's evidence.
    explains: bool = False
    study: Study | None = None
