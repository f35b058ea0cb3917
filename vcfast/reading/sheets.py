"""Find the header of a CSV, TSV or .xlsx file, and read the cells below it in chunks."""

import csv
import hashlib
import io
import itertools
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from vcfast import _checks
from vcfast.reading import cells

MOST_BYTES, MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 2**32, 10**7, 10**4, 25 * 10**7
_HEAD_ROWS, _HEAD_CHARACTERS = 1000, 2**20
_CHUNK_CELLS = 10**6
#: Before 3.1, pandas rounds numbers unless told not to, and cuts a row with too many cells short
#: where that row begins a chunk.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_Rows = list[list[str]]
_K = TypeVar("_K")


class Sheet(ABC):
    """A grid with a header. Rows are numbered as a spreadsheet shows them."""

    #: The decimal mark to expect, where the numbers leave it in doubt.
    usual_decimal = "."

    def __init__(self, path: Path, head: _Rows, header: int) -> None:
        self.path, self.first_row, self.head = path, header + 2, head[header + 1 :]
        self.names = [" ".join(name.split()) for name in head[header]]
        #: One more than any row should have, to catch those that have more.
        self.width = max(map(len, head[header:])) + 1
        self.check_size(0)

    def check_size(self, rows: int) -> None:
        """Refuse a table beyond the limits."""
        columns = len(self.names)
        if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
            raise ValueError(
                f"{self.path} is too large: the limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} "
                f"columns and {MOST_CELLS:,} cells"
            )

    def fingerprint(self) -> str:
        """Hash the file."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @abstractmethod
    def chunks(self, text_columns: Collection[int], decimal: str) -> Iterator[pd.DataFrame]:
        """Yield the rows below the header, counted from 0. A column is numbers, or else text."""


def open_sheet(path: Path, label: str, encoding: str, sheet: str | None) -> Sheet:
    """Open the grid whose header holds the label's name."""
    if not path.is_file():
        raise ValueError(f"{path} is not a file")
    _check_bytes(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip"):
        raise ValueError(
            f"{path}: save it as CSV or .xlsx, which are the formats that vcfast reads"
        )
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _Workbook(path, label, sheet)
    if sheet is not None:
        raise ValueError(f"--sheet is for .xlsx files, not {path}")
    return _Text(path, label, encoding)


def _check_bytes(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(f"{path} is too large: the limit is {MOST_BYTES >> 30} GiB")


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _headers(path: Path, label: str, heads: dict[_K, _Rows]) -> dict[_K, int]:
    """Find in each reading of a file the fullest row that names the label; a title is shorter."""
    found, wanted = {}, cells.folded(label)
    for key, head in heads.items():
        rows = [i for i, row in enumerate(head[:100]) if wanted in map(cells.folded, row)]
        if rows:
            found[key] = max(rows, key=lambda i, head=head: _filled(head[i]))  # type: ignore[misc]
    if found:
        return found

    def words(row: Sequence[str]) -> int:
        return sum(any(map(str.isalpha, cell)) for cell in row)

    likely = max((row for head in heads.values() for row in head[:100]), key=words, default=[])
    if not words(likely):
        raise ValueError(f"{path} has no row of column names")
    names = [name.strip() for name in likely if name.strip()]
    raise ValueError(f"--label: {path} has no column {label!r}; {cells.suggestion(label, names)}")


class _Text(Sheet):
    def __init__(self, path: Path, label: str, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        with self._explained(), path.open(encoding=encoding, newline="") as file:
            start = file.read(_HEAD_CHARACTERS)
            if "\0" in start:
                raise UnicodeError
            lines = io.StringIO(start, newline="").readlines()
            lines = lines[: -1 if file.read(1) else None][:_HEAD_ROWS]
        heads = {mark: self._split(lines, mark) for mark in ",;\t|"}
        headers = _headers(path, label, heads)
        self.separator = max(headers, key=lambda mark: _filled(heads[mark][headers[mark]]))
        self.usual_decimal = "," if self.separator == ";" else "."
        super().__init__(path, heads[self.separator], headers[self.separator])
        with path.open("rb") as file:
            breaks = sum(part.count(b"\n") for part in iter(lambda: file.read(2**22), b""))
        self.check_size(breaks - self.first_row + 1)

    @staticmethod
    def _split(lines: list[str], separator: str) -> _Rows:
        rows: _Rows = []
        with suppress(csv.Error):  # a quote that never closes, under this separator
            rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        return rows

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise ValueError(
                f"{self.path} is not {self.encoding.removesuffix('-sig')} text: save it as CSV "
                "UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16"
            ) from None
        except LookupError as error:
            raise ValueError(f"--encoding: {error}") from None
        except pd.errors.ParserError as error:
            raise ValueError(
                f"{self.path}: {str(error).rpartition('error: ')[2].strip()}"
            ) from None

    def chunks(self, text_columns: Collection[int], decimal: str) -> Iterator[pd.DataFrame]:
        options: dict[str, Any] = {
            "sep": self.separator,
            "encoding": self.encoding,
            "skiprows": self.first_row - 1,
            "header": None,
            "names": list(range(self.width)),
            "index_col": False,
            "dtype": dict.fromkeys(text_columns, str),
            "decimal": decimal,
            "keep_default_na": False,
            "na_values": [""],
            "skip_blank_lines": False,
            "skipinitialspace": True,
            "low_memory": False,
            "chunksize": max(2, _CHUNK_CELLS // self.width),
        }
        exact: dict[str, Any] = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
        count = 0
        with self._explained(), pd.read_csv(self.path, **options, **exact) as reader:
            for chunk in reader:
                count += 1
                yield chunk
        if _OLD_PANDAS and count > 1:  # read again, with the chunks starting one row later
            with self._explained(), pd.read_csv(self.path, **options) as reader:
                reader.get_chunk(1)
                for _ in reader:
                    pass


class _Workbook(Sheet):
    def __init__(self, path: Path, label: str, sheet: str | None) -> None:
        self.path = path
        with self._open() as book:
            titles = [page.title for page in book.worksheets]
            chosen = [t for t in titles if sheet is None or cells.folded(t) == cells.folded(sheet)]
            heads = {t: list(itertools.islice(self._rows(book[t]), _HEAD_ROWS)) for t in chosen}
        if not chosen:
            raise ValueError(
                f"--sheet: {path} has no {sheet!r}; {cells.suggestion(sheet or '', titles)}"
            )
        headers = _headers(path, label, heads)
        tables = [title for title, row in headers.items() if _filled(heads[title][row]) > 1]
        if len(tables) > 1:
            raise ValueError(
                f"{path} has {label!r} in the sheets {_checks.quoted(tables)}: choose with --sheet"
            )
        self.title = (tables or list(headers))[0]
        super().__init__(path, heads[self.title], headers[self.title])

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import openpyxl

        try:
            with zipfile.ZipFile(self.path) as archive:
                _check_bytes(self.path, sum(item.file_size for item in archive.infolist()))
            with closing(openpyxl.load_workbook(self.path, read_only=True, data_only=True)) as book:
                yield book
        except (zipfile.BadZipFile, KeyError, SyntaxError, zlib.error) as error:
            raise ValueError(f"{self.path} is not a readable .xlsx workbook: {error}") from None

    @staticmethod
    def _rows(page: Any) -> Iterator[list[str]]:
        page.reset_dimensions()  # some programs record the wrong extent
        for row in page.iter_rows(values_only=True):
            yield ["" if value is None else str(value) for value in row]

    def chunks(self, text_columns: Collection[int], decimal: str) -> Iterator[pd.DataFrame]:
        with self._open() as book:
            rows, done = itertools.islice(self._rows(book[self.title]), self.first_row - 1, None), 0
            while part := list(itertools.islice(rows, max(1, _CHUNK_CELLS // self.width))):
                width = max(self.width, *map(len, part))
                padded = [row + [""] * (width - len(row)) for row in part]
                yield pd.DataFrame(padded, index=range(done, done + len(part)), dtype=object)
                done += len(part)
