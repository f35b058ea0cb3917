"""Read a table's rows. A line below the header is data, is left out for a reason, or is a fault."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from vcfast._utils import checks
from vcfast.reading import sheets
from vcfast.reading.cells import folded, is_comment, spelled
from vcfast.reading.header import Header, find_header
from vcfast.reading.numeric import Marks, shown_mark
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import Options, Roles, assign
from vcfast.reading.text import TextFile


class Grid(NamedTuple):
    """The cells of the data rows, indexed by row number and column position."""

    cells: Any
    names: list[str]
    roles: Roles
    marks: Marks


def read_grid(source: Any, label: str, options: Options, remarks: Remarks) -> Grid:
    """Find the table in a file or a frame, and return its cells as they are written."""
    if not isinstance(source, Path):
        found = [sheets.of_frame(sheets.with_index(source))]
    elif not source.is_file():
        raise ValueError("it is not a file" if source.exists() else "there is no such file")
    elif source.suffix.lower() in sheets.TYPED:
        found = sheets.load(source)
    else:
        text = TextFile(source, options.encoding, remarks)
        found = list(text.readings(label))
    header = find_header(found, label, options.sheet, options.no_header, remarks)
    sheet, names, start = header.sheet, header.names, header.start
    roles = assign(header, label, options, remarks)

    given = checks.choice("decimal", options.decimal, (".", ",")) if options.decimal else ""
    head = list(zip_longest(*sheet.head[start:], [""] * len(names), fillvalue=""))
    numeric = [c for c in roles.features if c not in roles.categorical | roles.as_written]
    shown = "".join({shown_mark(head[c][:100]) for c in numeric})
    shown = shown if len(shown) == 1 else ""
    marks = Marks(given, shown, "" if sheet.separator == ";" else ".")
    if sheet.grid is not None:
        sheets.check_size(lines := len(sheet.grid) - start, len(names))
        cells = sheet.grid[start:].set_axis(range(len(names)), axis=1).reset_index(drop=True)
        cells = cells.infer_objects()  # below its name, a workbook's column may be all numbers
    else:
        # What pandas would lose stays text: a code's leading zero, and 1.394 beside 950.
        words = {roles.label, *roles.groups, *roles.categorical, *roles.as_written}
        for c, column in ((c, "\n".join(head[c])) for c in numeric):
            is_ambiguous = re.search(r"(?m)^\d{3}$", column) and re.search(
                r"(?m)[.,]\d{3}$", column
            )
            words |= {c} if is_ambiguous or re.search(r"(?m)^ *0\d", column) else set()
        markers: dict[int, Any] = dict.fromkeys(range(len(names) + 1), ("",))
        markers |= dict.fromkeys(numeric, (*options.markers, *map(str.lower, options.markers)))
        if sheet.separator == " ":  # so that a short row can be told from one that ends in NA
            markers[header.last] = [""]
        cells, lines = text.body(
            header,
            dtype=dict.fromkeys(words, str),
            na_values=markers | dict.fromkeys(words, ()),
            decimal=given or shown or marks.usual or "\1",  # an ambiguous number stays text
        )
        # Asked for categories at once, pandas would read 042.1 as a number.
        for c in words.difference(numeric):
            cells[c] = cells[c].astype("category")
    return Grid(_data_rows(cells, lines, header, roles, remarks), names, roles, marks)


def _data_rows(grid: Any, lines: int, header: Header, roles: Roles, remarks: Remarks) -> Any:
    """Return the rows that hold data, numbered as a spreadsheet shows them."""
    names, left_out = header.names, remarks.left_out
    grid.index += header.start + 1
    if lines != len(grid):
        _check_quotes(grid, lines, header, remarks)
    left_out["empty"] = _matching(grid, dict.fromkeys([roles.label, *grid], ""))
    if header.sheet.separator and grid[0].dtype.kind == "O":
        marked = grid[0].isin([cell for cell in grid[0].unique() if is_comment(str(cell))])
        if 0 < marked.sum() < grid[0].count() / 2:  # else they are names, as "# 7" may be
            left_out["comment"] = rows = list(grid.index[marked])
            remarks.warnings.append(f"left out comments ({len(rows):,}), from row {rows[0]} on")
    named = [roles.label, *(c for c in roles.features[-3:] if not names[c].startswith("column "))]
    if headers := _matching(grid, {c: folded(names[c]) for c in named}):
        remarks.faults.append(f"row {headers[0]} is a second header: keep one table in the file")
    if unused := left_out["empty"] + left_out["comment"] + headers:
        grid = grid.drop(unused)
    if grid.empty:
        raise ValueError("it has no rows below its header")
    for c in (c for c in grid if not any(names[c : c + 1])):
        if stray := next(((r, s) for r, s in grid[c].dropna().items() if spelled(s)), None):
            cell = f"row {stray[0]}, column {c + 1}: {spelled(stray[1])!r:.60}"
            remarks.faults.append(f"{cell} has no name above it: look for a separator or a quote")
    if header.sheet.separator == " ":
        _refuse_short_rows(grid, header, remarks)
    return grid


def _refuse_short_rows(grid: Any, header: Header, remarks: Remarks) -> None:
    """Record a fault for a short row of space-separated text, whose cells would shift left."""
    last = header.last
    quotes_empty_cells = any(row[last:] == [""] for row in header.sheet.head[header.start :])
    if not quotes_empty_cells and (short := _matching(grid, {last: ""})):
        remarks.faults.append(f"row {short[0]} has too few cells: write NA where one is missing")


def _matching(grid: Any, texts: dict[int, str]) -> list[int]:
    """Return the rows with the given text in each given column. A number never matches."""
    for c, text in texts.items():
        distinct = grid[c].unique() if grid[c].dtype.kind == "O" else ()
        found = grid[c].isin([cell for cell in distinct if folded(spelled(cell)) == text])
        if (grid := grid[found if text else found | grid[c].isna()]).empty:
            break
    return list(grid.index)


def _check_quotes(grid: Any, lines: int, header: Header, remarks: Remarks) -> None:
    """Warn of cells of several lines, and refuse one whose lines look like rows."""
    separator, width = header.sheet.separator, sum(map(bool, header.names))
    cells = (cell for c in grid if grid[c].dtype.kind == "O" for cell in grid[c].items())
    spans = sorted((row, cell) for row, cell in cells if "\n" in str(cell))
    for row, cell in spans:
        marks = cell.replace(", ", "").count(separator)  # without the commas of prose
        if marks >= (breaks := cell.count("\n")) * (width - 1):
            raise ValueError(f"row {row} opens a quote that swallows {breaks:,} more rows")
    if len(grid) + sum(cell.count("\n") for _, cell in spans) != lines:
        raise ValueError(f"its {lines:,} lines make {len(grid):,} rows: look for a stray quote")
    where = f"{len(spans):,} quoted cells, the first in row {spans[0][0]},"
    remarks.warnings.append(f"{where} take several lines: check that no quote is a stray one")
