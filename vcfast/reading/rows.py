"""Account for each line below the header: it is in a row, left out for a reason, or a fault."""

from typing import Any

from vcfast.reading.cells import folded, is_comment, spelled
from vcfast.reading.header import Header
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import Roles


def data_rows(grid: Any, lines: int, header: Header, roles: Roles, remarks: Remarks) -> Any:
    """Give the rows that hold data, numbered as a spreadsheet shows them."""
    names, left_out = header.names, remarks.left_out
    grid.index += header.start + 1
    if lines != len(grid):
        _question_quotes(grid, lines, header, remarks)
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
    """Between spaces an empty cell cannot be seen, and those after it would move to the left."""
    last = header.last
    quotes_empty_cells = any(row[last:] == [""] for row in header.sheet.head[header.start :])
    if not quotes_empty_cells and (short := _matching(grid, {last: ""})):
        remarks.faults.append(f"row {short[0]} has too few cells: write NA where one is missing")


def _matching(grid: Any, texts: dict[int, str]) -> list[int]:
    """Find the rows that have these cells. A number is never one of them."""
    for c, text in texts.items():
        distinct = grid[c].unique() if grid[c].dtype.kind == "O" else ()
        found = grid[c].isin([cell for cell in distinct if folded(spelled(cell)) == text])
        if (grid := grid[found if text else found | grid[c].isna()]).empty:
            break
    return list(grid.index)


def _question_quotes(grid: Any, lines: int, header: Header, remarks: Remarks) -> None:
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
