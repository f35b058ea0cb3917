"""Tables and findings on standard output."""

import re
import shutil
import textwrap
from collections.abc import Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from vcfast._utils.words import printable
from vcfast.report import gaps, metrics
from vcfast.report.curve_set import Run
from vcfast.report.page import SUPPORTED, Chapter, Listing, Opening

_WIDTH, _NARROWEST = 100, 80


def show_listing(listing: Listing, *, wrap: int | None = None) -> None:
    """Print a table. Only the column at the index `wrap` is ever wrapped, and nothing is cut."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for i, name in enumerate(listing.header):
        numeric = all(re.match(r"[\d∞]|$|never", row[i]) for row in listing.rows)
        side: JustifyMethod = "right" if numeric else "left"
        table.add_column(name, justify=side, no_wrap=i != wrap, overflow="fold")
    for row in listing.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(highlight=False, markup=False)
    room = max(console.width, _NARROWEST) if console.is_terminal else _WIDTH
    console.width = 400 if wrap is None else room
    console.print()
    console.print(listing.title, style="bold")
    console.print(table)
    if listing.note:
        print(printable(listing.note))


def show_report(run: Run, chapters: Sequence[Chapter], opening: Opening | None = None) -> None:
    """Print the answer, the verdicts, the metrics, and how far the bounds lie."""
    if opening:
        _show_wrapped(opening.question)
        for sentence in opening.sentences:
            _show_wrapped(sentence, "  - ")
    for chapter in (chapter for chapter in chapters if chapter.findings):
        if chapter.study:
            print()
        print(printable(chapter.title + (f" ({chapter.study.authors})" if chapter.study else "")))
        if chapter.answers:
            _show_wrapped(chapter.findings[0].evidence)
            continue
        for finding in chapter.findings:
            _show_wrapped(finding.claim, f"  {finding.verdict:<13} ")
            if chapter.explains or finding.verdict != SUPPORTED:
                _show_wrapped(finding.evidence, " " * 18)
    if len(run.metrics) > 1 or not run.has_bounds:
        show_listing(metrics.listing(run))
    if run.has_bounds:
        for table in [opening.table] if opening else gaps.overview(run):
            show_listing(table, wrap=0)


def _show_wrapped(text: str, lead: str = "") -> None:
    """Print a paragraph, whose later lines begin below its first word."""
    width = min(max(shutil.get_terminal_size((_WIDTH, 0)).columns, _NARROWEST), _WIDTH)
    wrapper = textwrap.TextWrapper(width, lead, " " * len(lead), break_on_hyphens=False)
    print(wrapper.fill(printable(text)))
