"""Write a report's blocks as plain text, for a terminal."""

import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator

from vcfast._utils.words import printable
from vcfast.report.page import SUPPORTED, Block, Bullets, Finding, Heading, Listing, Text

_WIDEST, _NARROWEST = 100, 80


def render(blocks: Iterable[Block]) -> str:
    """Return the text and table blocks as plain text. An empty `Text` is a blank line."""
    return "\n".join(line for block in blocks for line in _lines(block))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text) | Text(text):
            yield _wrapped(text)
        case Bullets(title, items):
            yield _wrapped(title)
            yield from (_wrapped(item, "  - ") for item in items)
        case Finding():
            yield _wrapped(block.claim, f"  {block.verdict:<13} ")
            if not (block.is_of_paper and block.verdict == SUPPORTED):  # else only the claim
                yield _wrapped(block.evidence, " " * 18)
        case Listing():
            yield from ("", printable(block.title), _table(block))
            if block.note:
                yield printable(block.note)


def _width() -> int:
    return min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)


def _wrapped(text: str, lead: str = "") -> str:
    """Wrap a paragraph, so that its later lines begin below its first word."""
    wrapper = textwrap.TextWrapper(
        _width(), lead, " " * len(lead), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(printable(text))


def _table(listing: Listing) -> str:
    """Format a table as plain text, without truncating any cell."""
    import rich.box
    import rich.console
    import rich.table
    import rich.text

    table = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for i, name in enumerate(listing.header):
        is_numeric = all(re.match(r"[\d∞]|$|never", row[i]) for row in listing.rows)
        side: rich.console.JustifyMethod = "right" if is_numeric else "left"
        table.add_column(name, justify=side, no_wrap=i != listing.wrap, overflow="fold")
    for row in listing.rows:
        table.add_row(*(rich.text.Text(printable(cell)) for cell in row))
    out, width = io.StringIO(), 400 if listing.wrap is None else _width()
    plain = rich.console.Console(
        file=out, width=width, color_system=None, markup=False, force_jupyter=False
    )
    plain.print(table)
    return out.getvalue().removesuffix("\n")
