"""Finished blocks kept on disk, so that a sweep can go on after it was stopped.

A checkpoint is a folder with the sweep's settings and a journal. Each record of the journal has a
checksum, so one that was cut short is recognized, dropped and run again.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from vcfast import _files, contents
from vcfast._types import Columns, Indices, Settings
from vcfast.curve.record import Record, blank_columns, trial_bytes

FORMAT_VERSION = 2
SETTINGS, JOURNAL = "checkpoint.json", "blocks.bin"
_SPAN = struct.Struct("<QQ")  # a record's first trial and its number of trials
_CHECKSUM = struct.Struct("<I")
#: What it means when a setting that is a hash differs.
_HASHED = {
    "data": "the data has changed",
    "inputs": "the table's column names, types or labels have changed",
    "weights": "the rows' weights have changed",
    "concepts": "the concepts have changed",
    "examples": "sample now draws other examples",
    "contents": "the contents of the estimator's parameters have changed",
    "order": "the order in time has changed",
}
#: What it means when a setting differs that vcfast itself derives from a table.
CORRECTIONS = {
    "copies": "copies of a row now stay on one side of each split",
    "untested_rows": "a group far larger than the others is now only trained on",
    "clipped_cells": "extreme cells are now clipped",
}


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


def stored_settings(folder: Path) -> Settings | None:
    """Read a checkpoint's settings, if it has begun."""
    path = folder / SETTINGS
    return _read(path)["settings"] if path.exists() else None


def forget_code(folder: Path) -> None:
    """Note that other code than the first adds trials, so that no one hash vouches for them all."""
    stored = _read(folder / SETTINGS)
    if "code" in stored["settings"]:
        stored["settings"]["code"] = contents.UNKNOWN
        _files.write_json(folder / SETTINGS, stored.pop("format_version"), stored)


def _read(path: Path) -> dict[str, Any]:
    return _files.read_json(path, FORMAT_VERSION, {"settings": dict})


def require_same(folder: Path, stored: Settings, given: Settings, defaults: Settings) -> None:
    """Refuse to mix results from different settings, and name the differences.

    An option that is newer than the stored run was at its default there.
    """
    stored, given = json.loads(json.dumps([{**defaults, **stored}, given]))
    differences = [
        _HASHED.get(name)
        or (stored.get("data") == given.get("data") and CORRECTIONS.get(name))
        or f"{name} was {stored.get(name)!s:.200} and is now {given.get(name)!s:.200}"
        for name in {**stored, **given}
        if stored.get(name) != given.get(name)
    ]
    if differences:
        raise ValueError(f"{folder} holds a different run: {'; '.join(differences[:5])}")


def require_same_learner(folder: Path, stored: Settings, given: Settings) -> None:
    """Refuse another learner by its name alone, since all its options differ as well."""
    before, now = ({"learner": settings.get("learner")} for settings in (stored, given))
    require_same(folder, before, now, {})


class Journal:
    """The records of finished blocks. Each holds its trials' columns, one after another."""

    def __init__(self, file: BinaryIO, settings: Settings, extra: Sequence[str]) -> None:
        self.file, self.settings, self.extra = file, settings, extra
        self.sizes: Indices = settings["sizes"]

    def records(self) -> Iterator[tuple[range, Columns]]:
        """Read the whole records, then cut off whatever follows them."""
        each = trial_bytes(self.sizes, self.extra)
        length, end = self.file.seek(0, 2), self.file.seek(0)
        while len(span := self.file.read(_SPAN.size)) == _SPAN.size:
            start, count = _SPAN.unpack(span)
            if not 0 < count * each <= length - end:
                break
            part = blank_columns(count, self.sizes, self.extra)
            for column in part.values():
                self.file.readinto(column.data)  # type: ignore[attr-defined]
            if self.file.read(_CHECKSUM.size) != _checksum(span, part):
                break
            end = self.file.tell()
            yield range(start, start + count), part
        self.file.truncate(end)

    def append(self, block: range, part: Columns) -> None:
        """Add a record."""
        span = _SPAN.pack(block.start, len(block))
        cells = (column.data for column in part.values())
        self.file.writelines([span, *cells, _checksum(span, part)])
        self.file.flush()

    def adopt(self, finished: Record) -> None:
        """Start from a finished run's trials, unless that was done before."""
        if sum(len(block) for block, _ in self.records()) < finished.trials:
            self.append(range(finished.trials), finished.columns)


@contextmanager
def open_journal(
    folder: Path, settings: Settings, extra: Mapping[str, str], defaults: Settings
) -> Iterator[Journal]:
    """Open a checkpoint for a sweep with these settings, making it if need be.

    `extra` has a fingerprint for each column beyond the standard ones.
    """
    columns = [{"name": name, "fingerprint": mark} for name, mark in extra.items()]
    with _files.locked(folder):
        path = folder / SETTINGS
        if path.exists():
            stored = _read(path)
            before, now = _comparable(stored["settings"], settings)
            require_same_learner(folder, before, now)
            require_same(folder, before, now, defaults)
            _require_same_columns(path, stored.get("columns", []), columns)
            settings = {**defaults, **stored["settings"]}
        elif (folder / JOURNAL).exists():
            raise ValueError(f"{folder} has a {JOURNAL} but no {SETTINGS} to say what it holds")
        elif columns:
            _files.write_json(path, 2, {"settings": settings, "columns": columns})
        else:
            _files.write_json(path, 1, {"settings": settings})
        with (folder / JOURNAL).open("a+b") as file:
            yield Journal(file, settings, list(extra))


def _comparable(stored: Settings, given: Settings) -> list[Settings]:
    """Leave out what may differ for one estimator. Running it again shows if its code matters."""
    if "contents" not in given:
        return [stored, given]
    # The text of equal parameters can differ, as by the order of a set.
    ignored = ("code", "learner.") if stored.get("contents") == given["contents"] else ("code",)
    return [{k: v for k, v in s.items() if not k.startswith(ignored)} for s in (stored, given)]


def _require_same_columns(path: Path, stored: list[Settings], given: list[Settings]) -> None:
    with _files.damage_reported(path, "is damaged"):
        before, now = ([column["name"] for column in columns] for columns in (stored, given))
    require_same(path.parent, {"metrics": before}, {"metrics": now}, {})
    if changed := [new["name"] for old, new in zip(stored, given, strict=True) if old != new]:
        raise ValueError(f"{path.parent} holds a different run: metric {changed[0]} has changed")


def _checksum(span: bytes, part: Columns) -> bytes:
    value = zlib.crc32(span)
    for column in part.values():
        value = zlib.crc32(column.data, value)
    return _CHECKSUM.pack(value)
