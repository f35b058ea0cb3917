"""The one model of a report: blocks of text, figures and tables, for a page or a terminal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from vcfast.bounds import Bound

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "cannot tell"
#: Stands for the verdict in a finding that answers a question.
MEASURED = "measured"


def verdict(holds: object, fails: object) -> str:
    """Return the verdict: contradicted if `fails`, else supported if `holds`, else undecided."""
    return CONTRADICTED if fails else SUPPORTED if holds else UNDECIDED


def all_of(verdicts: Iterable[str]) -> str:
    """Return the verdict on a claim that holds only if all of its parts do."""
    found = set(verdicts)
    return verdict(found == {SUPPORTED}, CONTRADICTED in found)


@dataclass(frozen=True)
class Heading:
    """A heading. Those of level 2 are listed by `Contents`, under `short` if it is given."""

    text: str
    level: int = 2
    anchor: str = ""
    short: str = ""


@dataclass(frozen=True)
class Contents:
    """Links to the page's main headings."""


@dataclass(frozen=True)
class Text:
    """A paragraph."""

    text: str
    style: Literal["", "note", "quote", "strong", "in-print"] = ""


@dataclass(frozen=True)
class Bullets:
    """A list under a title."""

    title: str
    items: Sequence[str]
    style: Literal["", "warnings"] = ""


@dataclass(frozen=True)
class Picture:
    """A figure, and the name of its file. It is drawn only when the report is written."""

    name: str
    title: str
    caption: str
    draw: Callable[[Axes], object]


@dataclass(frozen=True)
class Finding:
    """A claim or a question, with this run's answer.

    Attributes
    ----------
    claim : str
    verdict : str
        "supported", "contradicted" or "cannot tell"; or, for a question, a status like "measured".
    evidence : str
        The numbers behind the verdict, in words.
    is_of_paper : bool
        Whether a published study makes the claim.
    """

    claim: str
    verdict: str
    evidence: str
    picture: Picture | None = field(default=None, repr=False)
    #: The bounds that the claim is about. The page shows their formulas and sources with it.
    bounds: Sequence[Bound] = field(default=(), repr=False)
    #: Where a paper makes the claim, such as its authors and a section.
    source: str = field(default="", repr=False)
    is_of_paper: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Listing:
    """A small table of text. A terminal wraps only the column at the index `wrap`."""

    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    wrap: int | None = None


class RatioRow(NamedTuple):
    """One bound's row of `Ratios`, with a text and a style for each size."""

    bound: Bound
    cells: Sequence[tuple[str, str]]
    caveat: str
    is_tightest: bool


@dataclass(frozen=True)
class Ratios:
    """A shaded table of each bound's ratio to the measurement, in groups under their titles."""

    sizes: Sequence[int]
    groups: Mapping[str, Sequence[RatioRow]]


@dataclass(frozen=True)
class Glossary:
    """Some bounds, each with its formula, its assumptions and its source."""

    bounds: Sequence[Bound]


@dataclass(frozen=True)
class Group:
    """Blocks that belong together. The style "pair" sets them side by side where there is room."""

    blocks: Sequence[Block]
    style: str = ""


@dataclass(frozen=True)
class Fold:
    """Blocks that a page shows when their title is clicked."""

    title: str
    blocks: Sequence[Block]
    anchor: str = ""
    is_open: bool = False
    style: str = ""


Block: TypeAlias = (
    Heading
    | Contents
    | Text
    | Bullets
    | Picture
    | Finding
    | Listing
    | Ratios
    | Glossary
    | Group
    | Fold
)


@dataclass(frozen=True)
class Report:
    """All that a run has to show."""

    title: str
    #: What the page shows.
    blocks: Sequence[Block]
    #: What a terminal shows.
    summary: Sequence[Block]
    #: The files beside the page and its figures, such as CSV tables, by name.
    files: Mapping[str, bytes]
    #: What was run, for the foot of the page.
    about: Mapping[str, str]

    @property
    def findings(self) -> list[Finding]:
        """The report's findings, in order."""
        return [block for block in _walk(self.blocks) if isinstance(block, Finding)]

    @property
    def pictures(self) -> list[Picture]:
        """The report's figures in order, each once."""
        shown = (getattr(block, "picture", block) for block in _walk(self.blocks))
        return list({one.name: one for one in shown if isinstance(one, Picture)}.values())


def _walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Group | Fold):
            yield from _walk(block.blocks)


@dataclass(frozen=True)
class Paper:
    """A published study that some curves reproduce."""

    authors: str
    setting: str  #: such as "on the vowels"
    curves: Sequence[str]


@dataclass(frozen=True)
class Chapter:
    """All that a report says about one experiment."""

    title: str
    introduction: str
    findings: Sequence[Finding]
    pictures: Sequence[Picture] = ()
    listings: Sequence[Listing] = ()
    paper: Paper | None = None

    def blocks(self, anchor: str, folded: bool) -> Iterator[Block]:
        """Yield the chapter's blocks for a page. `folded` hides figures that no finding shows."""
        yield Heading(self.title, anchor=anchor)
        if self.introduction:
            yield Text(self.introduction)
        yield from self.findings
        shown = {finding.picture.name for finding in self.findings if finding.picture}
        others = [picture for picture in self.pictures if picture.name not in shown]
        if others and folded:
            title = f"{self.title}: the data and each curve ({len(others)} figures)"
            yield Fold(title, [Group(others, "pair")])
        elif others:
            yield Group(others, "pair more")
        yield from self.listings

    def summary(self) -> Iterator[Block]:
        """Yield the chapter's heading and findings for a terminal; nothing if it has none."""
        if self.findings and self.paper:
            yield from (Text(""), Heading(f"{self.title} ({self.paper.authors})"))
        elif self.findings:
            yield Heading(self.title)
        yield from self.findings
