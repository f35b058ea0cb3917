"""Finished blocks kept on disk, so that a sweep can go on after it was stopped.

A checkpoint is a folder with the sweep's settings and a journal. Each record of the journal has a
checksum, so one that was cut short is recognized, dropped and run again.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from vcfast import _files
from vcfast._types import Indices, Settings
from vcfast.curve.record import Measurements

FORMAT_VERSION = 1
SETTINGS, JOURNAL = "checkpoint.json", "blocks.bin"
_SPAN = struct.Struct("<QQ")  # a record's first trial and its number of trials
_CHECKSUM = struct.Struct("<I")


def remove(folder: Path) -> None:
    """Delete a checkpoint. The journal goes first, since it means nothing without the settings."""
    for path in (
        folder / JOURNAL,
        folder / SETTINGS,
        folder / _files.LOCK,
        *folder.glob(_files.PARTIAL),
    ):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def require_same(folder: Path, stored: Settings, given: Settings) -> None:
    """Refuse to mix results from different settings, and name the differences."""
    given = json.loads(json.dumps(given))
    differences = [
        "the data has changed"
        if name == "data"
        else f"{name} was {stored.get(name)!s:.200} and is now {given.get(name)!s:.200}"
        for name in {**stored, **given}
        if stored.get(name) != given.get(name)
    ]
    if differences:
        raise ValueError(f"{folder} holds a different run: {'; '.join(differences[:5])}")


class Journal:
    """The records of finished blocks."""

    def __init__(self, file: BinaryIO, sizes: Indices) -> None:
        self.file, self.sizes = file, sizes

    def records(self) -> Iterator[tuple[range, Measurements]]:
        """Read the whole records, then cut off whatever follows them."""
        trial_bytes = sum(array.nbytes for array in Measurements.zeros(1, self.sizes))
        length, end = self.file.seek(0, 2), self.file.seek(0)
        while len(span := self.file.read(_SPAN.size)) == _SPAN.size:
            start, count = _SPAN.unpack(span)
            if not 0 < count * trial_bytes <= length - end:
                break
            part = Measurements.zeros(count, self.sizes)
            for array in part:
                self.file.readinto(array.data)  # type: ignore[attr-defined]
            if self.file.read(_CHECKSUM.size) != _checksum(span, part):
                break
            end = self.file.tell()
            yield range(start, start + count), part
        self.file.truncate(end)

    def append(self, trials: range, part: Measurements) -> None:
        """Add a record."""
        span = _SPAN.pack(trials.start, len(trials))
        self.file.writelines([span, *(array.data for array in part), _checksum(span, part)])
        self.file.flush()

    def adopt(self, finished: Measurements) -> None:
        """Start from a finished run's trials, unless that was done before."""
        if sum(len(trials) for trials, _ in self.records()) < len(finished.errors):
            self.append(range(len(finished.errors)), finished)


@contextmanager
def open_journal(folder: Path, settings: Settings) -> Iterator[Journal]:
    """Open a checkpoint for a sweep with these settings, making it if need be."""
    with _files.locked(folder):
        path = folder / SETTINGS
        if path.exists():
            stored = _files.read_json(path, FORMAT_VERSION, {"settings": dict})
            require_same(folder, stored["settings"], settings)
        elif (folder / JOURNAL).exists():
            raise ValueError(f"{folder} has a {JOURNAL} but no {SETTINGS} to say what it holds")
        else:
            _files.write_json(path, FORMAT_VERSION, {"settings": settings})
        with (folder / JOURNAL).open("a+b") as file:
            yield Journal(file, settings["sizes"])


def _checksum(span: bytes, part: Measurements) -> bytes:
    value = zlib.crc32(span)
    for array in part:
        value = zlib.crc32(array.data, value)
    return _CHECKSUM.pack(value)
