"""Read text files: delimited text with pandas, and LIBSVM's format with scikit-learn."""

import bz2
import gzip
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from vcfast._utils.threads import interruptibly
from vcfast.reading import sheets
from vcfast.reading.header import Header
from vcfast.reading.remarks import Remarks
from vcfast.reading.sheets import HEAD_ROWS, MOST_COLUMNS, TYPED, Sheet, check_size

_LONGEST_LINE = 2**24
_BYTES_FOR_ENCODING = 2**23
#: Before 3.1, pandas rounds numbers, and cuts a long row short at the start of a chunk.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT: dict[str, Any] = (
    {"float_precision": "round_trip", "low_memory": False} if _OLD_PANDAS else {}
)
_UNREAD = """.7z .db .docx .feather .h5 .html .json .jsonl .mat .npy .npz .numbers .pdf .pkl .rar
.rda .rdata .rds .sas7bdat .sqlite .tar .tgz .xlsb .xml .xpt .xz .zst"""
#: Excel's encodings, the strictest first. Left to rank them, the library takes ≤5 for cp1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: A line that a spreadsheet took for one cell, and so saved in quotes.
_QUOTED_LINE = re.compile(r'^"(?=.*[,;\t|].*")((?:[^"\n]|"")*+)"(?:(?<!;");*)?$', re.M)
_LIBSVM = re.compile(r"(#.*\n)*([-+.\d]+ *\n)*[-+.\d]+([ \t]+\d+:[-+.\deE]+)+\s*(#|$)", re.M)


class TextFile:
    """A text file, compressed or not, in the given encoding or else in one of Excel's."""

    def __init__(self, path: Path, encoding: str | None, remarks: Remarks) -> None:
        check_size(size=path.stat().st_size)
        self.path, self.encoding, self.spell = path, encoding or _encoding(path), remarks.spell
        if self.encoding == "cp1252" != encoding:
            remarks.assumed.append("the file is read as cp1252, Excel's Western encoding")
        with self._open() as file:
            self.head = next(self._pieces(file), "")
        quoted = _QUOTED_LINE.findall(self.head)
        self.has_quoted_lines = len(quoted) > 2 or any('""' in line for line in quoted)

    def readings(self, label: str) -> Iterator[Sheet]:
        """Yield the first lines as split at each possible separator.

        A LIBSVM file yields one sheet, whose unnamed label column is given the name `label`.
        """
        if _LIBSVM.match(self.head):
            yield self._libsvm(label)
            return
        head = _unquoted(self.head) if self.has_quoted_lines else self.head
        if keel := re.match(r"(?is)\s*@relation\b.*?\n@data\b", head):  # a line for each name
            names = re.findall(r"(?im)^@attribute\s+'?((?<=')[^']*|[^\s{]+)", keel[0])
            head = "\n" * keel[0].count("\n") + ",".join(names) + head[keel.end() :]
        # So that "#" is no cell of its own.
        lines = [re.sub("^#+ +", "#\xa0", line) for line in head.split("\n")[:HEAD_ROWS]]
        for separator in "\t;|, ":
            width = min(max(line.count(separator) for line in lines), MOST_COLUMNS) + 2
            # pandas pads rows, so their ends are marked. A last line closes any open quote.
            end = f"{separator}\1"
            text = f"{end}\n".join([separator.join("x" * width), *lines, '"x"'])
            options = {"dtype": object, "usecols": range(width), "skipinitialspace": True}
            grid = _split(io.StringIO(text), separator, width, **options)[1:-1].fillna("")
            rows = [row[: [*row, "\1"].index("\1")] for row in grid.to_numpy().tolist()]
            yield Sheet([[c.replace(end, "") for c in row] for row in rows], separator=separator)

    def body(self, header: Header, **options: Any) -> tuple[Any, int]:
        """Return the rows below the header, and the number of lines that they span."""
        separator, start, width = header.sheet.separator, header.start, len(header.names)
        above = start + sum(cell.count("\n") for row in header.sheet.head[:start] for cell in row)
        lines, options["skipinitialspace"], is_plain = self._survey(width, separator, above)
        with self._open() as file:
            for _ in range(above):
                file.readline()
            if self.has_quoted_lines:
                file = io.StringIO(_unquoted(file.read()))
            elif is_plain and above == start:  # given a path, pandas uses all cores
                options |= {"skiprows": start, "encoding": self.encoding, "compression": None}
                file, start = self.path.absolute(), 0
            try:  # one column more catches the rows that have too many cells
                return _split(file, separator, width + 1, **options), lines
            except pd.errors.ParserError as error:
                raise ValueError(_explained(str(error), start)) from None

    def _libsvm(self, label: str) -> Sheet:
        """Read a LIBSVM file in pieces, which lets Ctrl-C in and checks the size limits early."""
        from sklearn.datasets import load_svmlight_file

        frames, rows, columns, first = [], 0, 0, 1
        with self._open() as file:
            for piece in self._pieces(file):
                X, y = load_svmlight_file(io.BytesIO(piece.encode()), zero_based=True)
                rows, columns = rows + len(y), max(columns, X.shape[1])
                check_size(rows, columns)
                frames.append(pd.DataFrame(X.toarray(), pd.Index(y, name=label)))
                first = X.indices.min(initial=first)
        frame = pd.concat(frames).fillna(0).iloc[:, first:]
        return sheets.of_frame(frame.add_prefix("x").reset_index())

    def _survey(self, width: int, separator: str, above: int) -> tuple[int, bool, bool]:
        """Check the size limits, and return what `body` needs to know of the whole file.

        That is the number of lines below the header, whether a space follows any separator, and
        whether the file is uncompressed and has plain line endings.
        """
        lines, size, spaced = -above, 0, False
        with self._open() as file:
            for piece in self._pieces(file):
                lines, size = lines + piece.count("\n", 0, -1) + 1, size + len(piece)
                check_size(lines, width, size)
                spaced = spaced or (" " in piece and f"{separator} " in piece)
            is_packed = type(file.buffer) is not io.BufferedReader
            return lines, spaced, file.newlines in ("\n", "\r\n") and not is_packed

    def _open(self) -> Any:
        return io.TextIOWrapper(_unpacked(self.path), self.encoding)

    def _pieces(self, file: Any) -> Iterator[str]:
        """Yield the text a megabyte or so at a time, in whole lines."""
        try:
            while piece := file.read(2**20):
                if len(rest := file.readline(_LONGEST_LINE)) == _LONGEST_LINE:
                    raise ValueError(f"the limit for a line is {_LONGEST_LINE >> 20} MiB")
                if "\0" in piece or "\0" in rest:  # pandas would end a cell there
                    raise UnicodeError
                yield piece + rest
        except UnicodeError:
            raise ValueError(
                f"it is not {self.encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or "
                f"name its encoding, as in {self.spell('--encoding', 'cp1252')}"
            ) from None


def _encoding(path: Path) -> str:
    with _unpacked(path) as file:
        start = file.read(_BYTES_FOR_ENCODING) + file.readline(_LONGEST_LINE)
    start += bytes(len(start) % 2)  # the other half of a line's end in UTF-16
    fitting = charset_normalizer.from_bytes(start, cp_isolation=_ENCODINGS, threshold=1e9)
    name = min((one.encoding for one in fitting), key=_ENCODINGS.index, default="utf_8")
    return name.replace("utf_8", "utf-8-sig")


def _unquoted(text: str) -> str:
    return _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)


def _unpacked(path: Path) -> Any:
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
    return archive.open(name) if suffix == ".zip" else openers.get(suffix, open)(path, "rb")


def _split(source: Any, separator: str, width: int, **options: Any) -> Any:
    options |= {"sep": r"\s+" if separator == " " else separator, "names": range(width)}
    options |= {"index_col": False, "keep_default_na": False, "skip_blank_lines": False}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return interruptibly(lambda: pd.read_csv(source, header=None, **options, **_EXACT))


def _explained(message: str, skipped: int) -> str:
    if found := re.search(r"fields in line (\d+)", message):
        return f"row {skipped + int(found[1])} has more cells than the header"
    if found := re.search(r"string starting at row (\d+)", message):
        return f"row {skipped + int(found[1]) + 1} opens a quote that never closes"
    return message
