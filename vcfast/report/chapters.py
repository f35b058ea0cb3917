"""A chapter of a report: what one experiment found, with its figures and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vcfast.report.page import Block, Finding, Fold, Group, Heading, Listing, Picture, Text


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
