"""Text files, which pandas alone splits into cells."""

import bz2
import gzip
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from vcfast.reading.header import Header
from vcfast.reading.sheets import HEAD_ROWS, MOST_COLUMNS, TYPED, Sheet, check_size, patiently

_LONGEST_LINE = 2**24
#: Before 3.1, pandas rounds numbers, and cuts a long row short at the start of a chunk.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT = {"float_precision": "round_trip", "low_memory": False} if _OLD_PANDAS else {}
_UNREAD = """.7z .db .docx .feather .h5 .html .json .jsonl .mat .npy .npz .numbers .pdf .pkl .rar
.rda .rdata .rds .sas7bdat .sav .sqlite .tar .tgz .xlsb .xml .xpt .xz .zst"""


def readings(path: Path, encoding: str) -> Iterator[Sheet]:
    """Split the first lines at each separator."""
    with _open(path, encoding) as file:
        lines = _piece(file).split("\n")[:HEAD_ROWS]
    lines = [re.sub("^#+ +", "#\xa0", line) for line in lines]  # so "#" is no cell of its own
    for separator in "\t;|, ":
        width = min(max(line.count(separator) for line in lines), MOST_COLUMNS) + 2
        # pandas pads rows, so their ends are marked. A last line closes any quote that is open.
        end = f"{separator}\1"
        text = f"{end}\n".join([separator.join("x" * width), *lines, '"x"'])
        options = {"dtype": object, "usecols": range(width), "skipinitialspace": True}
        grid = _split(io.StringIO(text), separator, width, **options)[1:-1].fillna("")
        rows = [row[: [*row, "\1"].index("\1")] for row in grid.to_numpy().tolist()]
        yield Sheet([[cell.replace(end, "") for cell in row] for row in rows], separator=separator)


def body(path: Path, encoding: str, header: Header, **options: Any) -> tuple[Any, int]:
    """Give the rows below the header, and the count of the lines that they take."""
    separator, start, width = header.sheet.separator, header.start, len(header.names)
    above = start + sum(cell.count("\n") for row in header.sheet.head[:start] for cell in row)
    lines, size, spaced = -above, 0, False
    with _open(path, encoding) as file:  # refuse before the slow part
        while piece := _piece(file):
            lines, size = lines + piece.count("\n", 0, -1) + 1, size + len(piece)
            check_size(lines, width, size)
            spaced = spaced or (" " in piece and f"{separator} " in piece)
        is_plain = file.newlines in ("\n", "\r\n") and type(file.buffer) is io.BufferedReader
    with _open(path, encoding) as file:
        if is_plain and above == start:  # given a path, pandas uses all cores
            file = path.absolute()
            options |= {"skiprows": start, "encoding": encoding, "compression": None}
        else:
            for _ in range(above):
                file.readline()
        try:  # one column more catches the rows that have too many cells
            return _split(file, separator, width + 1, skipinitialspace=spaced, **options), lines
        except pd.errors.ParserError as error:
            raise ValueError(_explained(str(error), start - options.get("skiprows", 0))) from None


def _open(path: Path, encoding: str) -> Any:
    name, suffix = path.name, path.suffix.lower()
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
    if suffix == ".zip":
        archive = zipfile.ZipFile(path)
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise ValueError(f"it holds {len(names):,} files: unpack the one to read")
        check_size(size=archive.getinfo(name := names[0]).file_size)
    inner = Path(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix
    if inner in (*TYPED, *_UNREAD.split()):
        advice = " while it is packed" if inner in TYPED else ": save it as CSV"
        raise ValueError(f"vcfast does not read the format {inner}{advice}")
    stream = archive.open(name) if suffix == ".zip" else openers.get(suffix, open)(path, "rb")
    return io.TextIOWrapper(stream, encoding)


def _piece(file: Any) -> str:
    """Read a megabyte or so, in whole lines."""
    piece, rest = file.read(2**20), file.readline(_LONGEST_LINE)
    if "\0" in piece or "\0" in rest:  # pandas would end a cell there
        raise UnicodeError
    if len(rest) == _LONGEST_LINE:
        raise ValueError(f"it is too large: the limit for a line is {_LONGEST_LINE >> 20} MiB")
    return str(piece + rest)


def _split(source: Any, separator: str, width: int, **options: Any) -> Any:
    options |= {"sep": r"\s+" if separator == " " else separator, "names": range(width)}
    options |= {"index_col": False, "keep_default_na": False, "skip_blank_lines": False}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return patiently(pd.read_csv, source, header=None, **options, **_EXACT).result()


def _explained(message: str, skipped: int) -> str:
    if found := re.search(r"fields in line (\d+)", message):
        return f"row {skipped + int(found[1])} has more cells than the header"
    if found := re.search(r"string starting at row (\d+)", message):
        return f"row {skipped + int(found[1]) + 1} opens a quote that never closes"
    return message
