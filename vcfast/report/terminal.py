"""Tables and findings on standard output."""

import re
import shutil
import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vcfast.report import looseness, metrics
from vcfast.report.content import Chapter, Listing
from vcfast.report.escapes import printable
from vcfast.report.run import Run


def show_listing(listing: Listing, *, wrap_last: bool = False) -> None:
    """Print a table. Only a last column of prose is ever wrapped, and nothing is cut."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for i, name in enumerate(listing.header):
        numeric = all(re.match(r"[\d∞]|$|never", row[i]) for row in listing.rows)
        wraps = wrap_last and i == len(listing.header) - 1
        table.add_column(name, justify="right" if numeric else "left", no_wrap=not wraps)
    for row in listing.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(highlight=False, markup=False)
    console.width = (max(console.width, 60) if console.is_terminal else 100) if wrap_last else 400
    console.print()
    console.print(listing.title, style="bold")
    console.print(table)
    if listing.note:
        print(printable(listing.note))


def show_report(run: Run, chapters: Sequence[Chapter]) -> None:
    """Print the verdicts, the metrics, and the overview of the gaps."""
    for chapter in (chapter for chapter in chapters if chapter.findings):
        print(printable(chapter.title))
        for finding in chapter.findings[: 1 if chapter.answers else None]:
            line = f"  {finding.verdict:<13} {finding.claim}"
            print(printable(finding.evidence if chapter.answers else line))
            if chapter.explains:
                print(printable(f"  {'':<13} {finding.evidence}"))
    if len(run.metrics) > 1 or not run.has_bounds:
        show_listing(metrics.listing(run))
    if run.has_bounds:
        _show_gaps(run)


def _show_gaps(run: Run) -> None:
    whole = looseness.overview(run)
    grid = [whole.header, *whole.rows]
    width = sum(max(map(len, column)) + 2 for column in zip(*grid, strict=True)) - 2
    if not sys.stdout.isatty() or width <= shutil.get_terminal_size().columns:
        show_listing(whole)
        return
    for part, note in ((slice(2, 5), ""), (slice(5, 8), whole.note)):  # the mean, the quantile
        header, *rows = ([*row[:2], *row[part]] for row in grid)
        show_listing(Listing(whole.title, note, header, rows))
