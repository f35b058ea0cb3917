"""Find a file's table and its header. No row that looks like data is ever above the header."""

from collections import Counter
from functools import lru_cache
from itertools import compress, count, zip_longest
from statistics import mode
from typing import NamedTuple

from vcfast._utils import checks
from vcfast.reading.cells import MISSING, folded, is_comment, number, suggestion
from vcfast.reading.numeric import shown_mark
from vcfast.reading.remarks import Remarks
from vcfast.reading.sheets import Sheet, check_size


class Header(NamedTuple):
    """A table's column names, and where its data starts."""

    sheet: Sheet
    #: The names as the file has them, with "" for a column that must stay empty.
    written: list[str]
    #: The same names, with a number added to each repeat.
    names: list[str]
    #: The number of rows above the data.
    start: int
    has_row_names: bool = False

    @property
    def last(self) -> int:
        """The position of the last named column."""
        return max(c for c, name in enumerate(self.names) if name)


def find_header(
    sheets: list[Sheet], label: str, title: str | None, no_header: bool, remarks: Remarks
) -> Header:
    """Return the header of the best of `sheets`: a workbook's, or a text's one per separator."""
    sheet = _choose(sheets, None if no_header else label, title, remarks)
    check_size(columns=max(map(len, sheet.head), default=0))
    if sheet.grid is not None and not sheet.title:  # the format declares its columns
        start = _more_header_rows(sheet.head[1:], 0, remarks)
        return Header(sheet, sheet.head[0], _numbered(sheet.head[0], remarks), start)
    if not (rows := _rows(sheet)):
        raise ValueError("it has no row of column names, nor any other with two cells")
    start = min(rows) if no_header else _header_row(sheet, label, remarks) + 1
    remarks.left_out["title"] = list(range(1, start + 1 if no_header else start))
    names = [" ".join(name.split()) for name in sheet.head[start - 1]]
    start += 0 if no_header else _more_header_rows(sheet.head[start:], start, remarks)
    body = [row for i, row in rows.items() if i >= start]
    used = {c for row in body for c, cell in enumerate(row) if cell.strip()}
    if no_header:
        names = [str(c + 1) if c in used else "" for c in range(max(used) + 1)]
    elif (bare := names[0].lstrip("# ")) and folded(bare) not in map(folded, names):
        names[0] = bare
    # A column without a name counts if it has cells, as the index that pandas writes does.
    names = [name or (f"column {c + 1}" if c in used else "") for c, name in enumerate(names)]
    firsts = {row[0] for row in body if len(row) == len(names) + 1 and not shown_mark(row[:1])}
    if has_row_names := len(names) in used and len(firsts) == len(body) > 1:
        names.insert(0, "row name")
        remarks.warnings.append("the header is one cell short, so each row starts with its name")
    names += [""] * (max(map(len, sheet.head[start:]), default=0) - len(names))
    return Header(sheet, names, _numbered(names, remarks), start, has_row_names)


def _numbered(written: list[str], remarks: Remarks) -> list[str]:
    names, seen = [], Counter[str]()
    for name in written:
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    if added := [name for name, old in zip(names, written, strict=True) if name != old]:
        remarks.assumed.append(f"names that repeat are numbered: {checks.quoted(added, 8)}")
    return _numbered(names, remarks) if added else names


def _choose(sheets: list[Sheet], label: str | None, title: str | None, remarks: Remarks) -> Sheet:
    def rank(sheet: Sheet) -> tuple[bool, float]:
        """Prefer a sheet with the label, then the one with most rows as long as its header.

        A space counts for less as a separator, since text has spaces too.
        """
        width, rows = (Counter(map(len, _rows(sheet).values())).most_common(1) or [(1, 0)])[0]
        named = [len(sheet.head[i]) for i in _rows_naming(sheet, label)] if label else [width]
        even = rows * min(1, width / min(named, default=1))
        return bool(rows and named), even / 1.5 if sheet.separator == " " else even

    if title is not None:
        titles = [sheet.title for sheet in sheets]
        if not (sheets := [s for s in sheets if s.title and folded(s.title) == folded(title)]):
            advice = suggestion(title, titles) if any(titles) else "it is not a workbook"
            raise ValueError(f"{remarks.spell('--sheet', title)}: there is no such sheet; {advice}")
    if len(fitting := [s for s in sheets if s.title and rank(s)[0]]) < 2:
        return max(sheets, key=rank)
    tables = [s for s in fitting if not (label and _is_codebook(s, label, fitting))] or fitting
    if tables[1:]:
        advice = f"choose one, as in {remarks.spell('--sheet', tables[0].title)}"
        raise ValueError(f"the sheets {checks.quoted([s.title for s in tables])} all fit: {advice}")
    remarks.assumed.append(f"the sheet {tables[0].title!r} is read, since only it has rows of data")
    return tables[0]


def _is_codebook(sheet: Sheet, label: str, sheets: list[Sheet]) -> bool:
    """Return whether a sheet only describes the columns.

    Below the label's name, such a sheet has descriptions or other columns' names, not labels.
    """
    i, c = min(_rows_naming(sheet, label).items())
    names = {name for other in sheets for name in other.head[min(_rows_naming(other, label))]}
    below = _column(sheet.head[i + 1 :], c)
    return not _repeats(below) or len(names.intersection(below) - {label}) > 1


def _more_header_rows(rows: list[list[str]], above: int, remarks: Remarks) -> int:
    """Count the rows of units or questions under the names, whose cells are unlike the data's."""
    shapes = [list(map(_shape, row[:200])) for row in rows[:100]]
    columns = [Counter(filter(None, cells)) for cells in zip_longest(*shapes)]
    regular = [2 * sum(n for n in seen.values() if n > 1) > seen.total() for seen in columns]
    extra = 0
    for i, row in enumerate(shapes[:5]):
        cells = compress(zip(row, columns, strict=False), regular)
        are_odd = [seen[one] < min(3, seen.total() / 3) for one, seen in cells if one]
        if are_odd and all(are_odd) and (are_odd[1:] or 2 * sum(map(bool, row)) < len(row)):
            extra = i + 1
        elif any(row):
            break
    remarks.left_out["header"] = list(range(above + 1, above + extra + 1))
    remarks.assumed += [f"the header goes on to row {above + extra}"] if extra else []
    return extra


def _header_row(sheet: Sheet, label: str, remarks: Remarks) -> int:
    firsts = _column(list(_rows(sheet).values()), 0)
    across = [row[1:] for row in sheet.head if row and folded(row[0]) == folded(label)]
    if across and _repeats(across[0]) and len(across[0]) > 5 and not _repeats(firsts):
        raise ValueError(f"{label!r} names a row, so each example is a column: transpose the table")
    shapes = {i: [_shape(cell) for cell in row] for i, row in list(_rows(sheet).items())[:200]}
    columns = [Counter(filter(None, cells)) for cells in zip_longest(*shapes.values())]
    numeric = [2 * sum(seen[s] for s in seen if s[0] == "\0") >= seen.total() for seen in columns]
    extents = [max(compress(count(), row), default=0) for row in sheet.head]
    usual = mode(extents[i] for i in reversed(shapes))
    filled = sum(map(any, columns[: usual + 1]))  # a title may be wider than the table

    def is_data(i: int) -> bool:
        """Return whether row `i` is complete, has numbers in place, and is half like other rows."""
        alike = sum(seen[shape] > 1 for shape, seen in zip(shapes[i], columns, strict=False))
        starts = [shape[0] for shape in compress(shapes[i], numeric) if shape]
        in_place = not starts or 2 * starts.count("\0") > len(starts)
        return in_place and len(shapes[i]) > usual and 2 * alike >= filled

    def fit(i: int) -> tuple[bool, int, int]:
        """Prefer the first row that is as wide as the table, and else the last such comment."""
        return i in shapes, -abs(extents[i] - usual), -i if i in shapes else i

    first, naming = next(filter(is_data, shapes), len(sheet.head)), _rows_naming(sheet, label)
    if above := [i for i in naming if i < first]:
        return max(above, key=fit)
    advice = f"give {remarks.spell('--no-header')}, and a number or last as the label"
    advice = f"If the columns have no names, {advice}"
    if first not in naming:
        names = sheet.head[max([i for i in shapes if i < first] or [first], key=fit)]
        near = suggestion(label, [name.strip() for name in names])
        raise ValueError(f"there is no column {label!r}; {near}\n{advice}")
    names = list(filter(None, sheet.head[first]))
    warning = f"row {first + 1} looks like data, not like a header. {advice}"
    if names != list(map(str, range(len(names)))):  # as pandas numbers its columns
        if columns[naming[first]][_shape(label)] > 1:
            raise ValueError(warning)
        remarks.warnings += [] if numeric[naming[first]] else [warning]
    return first


def _rows(sheet: Sheet) -> dict[int, list[str]]:
    return {i: row for i, row in enumerate(sheet.head) if any(row[1:]) and not is_comment(row[0])}


def _rows_naming(sheet: Sheet, label: str) -> dict[int, int]:
    """Return the label's column in each row that holds the label's name beside other cells."""
    wanted, rows = folded(label).strip("# '"), enumerate(sheet.head[:200])
    cells = ((i, c, cell) for i, row in rows if any(row[1:]) for c, cell in enumerate(row))
    return {i: c for i, c, cell in cells if cell and folded(cell).strip("# '") == wanted}


def _column(rows: list[list[str]], c: int) -> list[str]:
    return [row[c] for row in rows if any(row[c : c + 1])]


def _repeats(cells: list[str]) -> bool:
    return len(set(cells)) <= len(cells) / 2 > 0


@lru_cache(1000)
def _shape(cell: str) -> str:
    """Return a cell's pattern: its folded text, or for a number a null character and the unit."""
    if cell.strip() in MISSING:
        return ""
    if cell.lstrip("-").replace(".", "", 1).isdigit():  # most are, and this is quicker
        return "\0"
    return f"\0{one.unit}" if (one := number(cell)) else folded(cell)
