"""Find the table in a file. No row that looks like data is ever above the header."""

from collections import Counter
from itertools import compress, count, zip_longest
from statistics import mode
from typing import NamedTuple

from vcfast import _checks
from vcfast.reading.cells import MISSING, amount, folded, is_comment, suggestion
from vcfast.reading.remarks import Remarks
from vcfast.reading.sheets import Sheet, check_size


class Header(NamedTuple):
    """A name for each cell of a row, or "" where none may be, and the count of rows above."""

    sheet: Sheet
    names: list[str]
    start: int
    has_row_names: bool = False

    @property
    def last(self) -> int:
        """The place of the last column with a name."""
        return max(c for c, name in enumerate(self.names) if name)


def find_header(
    sheets: list[Sheet], label: str, title: str | None, no_header: bool, remarks: Remarks
) -> Header:
    """Choose among a workbook's sheets or a text's separators, and name the columns."""
    sheet = _choose(sheets, None if no_header else label, title)
    check_size(columns=max(map(len, sheet.head), default=0))
    if sheet.title:
        remarks.about_gaps = "; an error, or a formula without a stored value, counts as missing"
    elif sheet.grid is not None:  # the format declares its columns
        return Header(sheet, sheet.head[0], 0)
    if not (rows := _rows(sheet)):
        raise ValueError("it has no row of column names, nor any other with two cells")
    start = min(rows) if no_header else _header_row(sheet, label, remarks.warnings) + 1
    remarks.left_out["title"] = list(range(1, start + 1 if no_header else start))
    body = [row for i, row in rows.items() if i >= start]
    used = {c for row in body for c, cell in enumerate(row) if cell.strip()}
    if no_header:
        names = [str(c + 1) if c in used else "" for c in range(max(used) + 1)]
    else:
        names = [" ".join(name.split()) for name in sheet.head[start - 1]]
        if (bare := names[0].lstrip("# ")) and folded(bare) not in map(folded, names):
            names[0] = bare
        # A column without a name counts if it has cells, as the index that pandas writes does.
        names = [name or (f"column {c + 1}" if c in used else "") for c, name in enumerate(names)]
    firsts = {row[0] for row in body if len(row) == len(names) + 1 and not amount(row[0])[1].mark}
    if has_row_names := len(names) in used and len(firsts) == len(body) > 1:
        names.insert(0, "row name")
        remarks.warnings.append("the header is one cell short, so each row starts with its name")
    names += [""] * (max(map(len, sheet.head[start:]), default=0) - len(names))
    return Header(sheet, names, start, has_row_names)


def _choose(sheets: list[Sheet], label: str | None, title: str | None) -> Sheet:
    def rank(sheet: Sheet) -> tuple[bool, float]:
        """Prefer a sheet with the label, then rows of one length. Words have spaces too."""
        even = max(Counter(map(len, _rows(sheet).values())).values(), default=0)
        has_label = bool(even and (label is None or _naming(sheet, label)))
        return has_label, even / 1.5 if sheet.separator == " " else even

    if title is not None:
        titles = [sheet.title for sheet in sheets]
        if not (sheets := [s for s in sheets if s.title and folded(s.title) == folded(title)]):
            advice = suggestion(title, titles) if any(titles) else "it is not a workbook"
            raise ValueError(f"--sheet: there is no {title!r}; {advice}")
    if len(titles := [s.title for s in sheets if s.title and rank(s)[0]]) > 1:
        raise ValueError(f"the sheets {_checks.quoted(titles)} all fit: choose one with --sheet")
    return max(sheets, key=rank)


def _header_row(sheet: Sheet, label: str, warnings: list[str]) -> int:
    shapes = {i: [_shape(cell) for cell in row] for i, row in list(_rows(sheet).items())[:200]}
    columns = [Counter(filter(None, cells)) for cells in zip_longest(*shapes.values())]
    numeric = [2 * seen["0"] >= seen.total() for seen in columns]
    extents = [max(compress(count(), row), default=0) for row in sheet.head]
    usual = mode(extents[i] for i in reversed(shapes))
    filled = sum(map(any, columns[: usual + 1]))  # a title may be wider than the table

    def is_data(i: int) -> bool:
        """Whether it is whole, has numbers in place, and half its cells are like others below."""
        alike = sum(seen[shape] > 1 for shape, seen in zip(shapes[i], columns, strict=False))
        amounts = list(filter(None, compress(shapes[i], numeric)))
        in_place = not amounts or 2 * amounts.count("0") > len(amounts)
        return in_place and len(shapes[i]) > usual and 2 * alike >= filled

    def fit(i: int) -> tuple[bool, int, int]:
        """Prefer the first row that is as wide as the table, and else the last such comment."""
        return i in shapes, -abs(extents[i] - usual), -i if i in shapes else i

    first, naming = next(filter(is_data, shapes), len(sheet.head)), _naming(sheet, label)
    if above := [i for i in naming if i < first]:
        return max(above, key=fit)
    advice = "If the columns have no names, pass --no-header, and a number or last as --label"
    if first not in naming:
        names = sheet.head[max([i for i in shapes if i < first] or [first], key=fit)]
        near = suggestion(label, [name.strip() for name in names])
        raise ValueError(f"--label: there is no column {label!r}; {near}\n{advice}")
    names = list(filter(None, sheet.head[first]))
    doubt = f"row {first + 1} looks like data, not like a header. {advice}"
    if names != list(map(str, range(len(names)))):  # as pandas numbers its columns
        if columns[naming[first]][_shape(label)] > 1:
            raise ValueError(doubt)
        warnings += [] if numeric[naming[first]] else [doubt]
    return first


def _rows(sheet: Sheet) -> dict[int, list[str]]:
    return {i: row for i, row in enumerate(sheet.head) if any(row[1:]) and not is_comment(row[0])}


def _naming(sheet: Sheet, label: str) -> dict[int, int]:
    """Give the rows that hold the label's name among others, and its column in each."""
    wanted, rows = folded(label).lstrip("# "), enumerate(sheet.head[:200])
    cells = ((i, c, cell) for i, row in rows if any(row[1:]) for c, cell in enumerate(row))
    return {i: c for i, c, cell in cells if cell and folded(cell).lstrip("# ") == wanted}


def _shape(cell: str) -> str:
    if cell.strip() in MISSING:
        return ""
    return folded(cell) if amount(cell)[1].kind == "text" else "0"
