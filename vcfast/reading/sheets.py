"""Sheets of cells, the limits on their size, and the formats that a library reads whole."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from python_calamine import CalamineSheet, load_workbook

from vcfast._utils.threads import interruptibly
from vcfast.reading.cells import spelled

MOST_BYTES = 2**32
MOST_ROWS = 10**7
MOST_COLUMNS = 10**4
MOST_CELLS = 25 * 10**7
#: The number of leading rows in which the header is sought.
HEAD_ROWS = 1000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
#: The formats whose cells have types, unlike those of a text file.
TYPED = (*WORKBOOKS, ".dta", ".sav", ".zsav", ".parquet", ".arff")


class Sheet(NamedTuple):
    """A table's first rows as text, and all its cells unless it is text that is yet to be split."""

    head: list[list[str]]
    grid: Any = None
    title: str = ""
    separator: str = ""


class _Interruptible(io.BufferedReader):
    """A file that lets Ctrl-C in at each read, where a library would hold the interpreter."""

    def read(self, size: int | None = -1) -> bytes:
        return super().read(size)


def check_size(rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Raise a ValueError if a table has too many rows, columns, cells or bytes."""
    if max(rows / MOST_ROWS, columns / MOST_COLUMNS, rows * columns / MOST_CELLS) > 1:
        limits = f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        raise ValueError(f"it is too large: the limits are {limits}")
    if size > MOST_BYTES:
        raise ValueError(f"it is too large: the limit is {MOST_BYTES >> 30} GiB, unpacked")


def load(path: Path) -> list[Sheet]:
    """Return the sheets of a file in one of the `TYPED` formats."""
    check_size(size=path.stat().st_size)
    try:
        frames = interruptibly(lambda: _frames(path, path.suffix.lower()))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a damaged file raises errors of every kind, even Rust's panic
        raise ValueError(f"as a {path.suffix} file, {error}") from None
    return [of_frame(grid, title) for title, grid in frames.items()]


def of_frame(grid: Any, title: str = "") -> Sheet:
    """Return a frame as a `Sheet`. Without a title, the frame's column names are the header."""
    rows = HEAD_ROWS if title else 1 + 10 * HEAD_ROWS // (1 + grid.shape[1])
    head = [[spelled(cell) for cell in row] for row in grid[:rows].to_numpy(object)]
    return Sheet(head if title else [list(map(str, grid)), *head], grid, title)


def with_index(frame: Any) -> Any:
    """Return a frame with its index as columns, if the index has names or holds dates."""
    is_data = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    return frame.reset_index(drop=not is_data or not set(frame.index.names).isdisjoint(frame))


def _frames(path: Path, suffix: str) -> dict[str, Any]:
    if suffix in WORKBOOKS:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(size=sum(item.file_size for item in archive.infolist()))
        # An open file is known by its content, and many an .xls is an .xlsx. An .ods past
        # calamine's limit would not be known at all.
        with path.open("rb") as file:
            book = load_workbook(path if suffix == ".ods" else file)
        return {
            title: _grid(book.get_sheet_by_name(title, load_merged_cells=False))
            for title in book.sheet_names
        }
    if suffix in (".dta", ".sav", ".zsav"):
        read: Any = pd.read_stata if suffix == ".dta" else pd.read_spss
        with _Interruptible(io.FileIO(path)) as file:
            frame = read(file)
        for name, column in frame.select_dtypes("category").items():
            if column.cat.categories.inferred_type != "string":  # numbers, with a label or two
                frame[name] = column.astype(object)
        return {"": frame}
    if suffix == ".parquet":
        return {"": _parquet(path)}
    from scipy.io.arff import loadarff

    frame = pd.DataFrame(loadarff(path)[0])
    with path.open("rb") as file:  # SciPy cuts a long row short
        for number, line in enumerate(file, 1):
            bare = re.sub(rb"""'[^']*'|"[^"]*"|^\s*[%@].*""", b"", line)
            if bare.rstrip(b", \r\n").count(b",") >= frame.shape[1]:
                raise ValueError(f"line {number} has more cells than there are attributes")
    nominal = frame.select_dtypes(object).map(bytes.decode).astype("category")
    return {"": frame.assign(**nominal)}


def _parquet(path: Path) -> Any:
    from pyarrow.parquet import read_metadata

    check_size((about := read_metadata(path)).num_rows, about.num_columns)
    frame = with_index(pd.read_parquet(path))
    # Only categories of text come back as such. Codes would pass for numeric values.
    written = (about.schema.to_arrow_schema().pandas_metadata or {}).get("columns", ())
    coded = {column["field_name"] for column in written if column["pandas_type"] == "categorical"}
    return frame.astype({name: "category" for name in frame if str(name) in coded})


def _grid(sheet: CalamineSheet) -> Any:
    """Return a sheet's cells, read row by row: that beats `read_excel`, and lets Ctrl-C in."""
    margin = [""] * (sheet.start or (0, 0))[1]  # the empty columns at the left
    return pd.DataFrame([margin + row for row in sheet.iter_rows()], dtype=object)
