"""Go on from a checkpoint, but only if its trials are those that this sweep would give.

Finished blocks kept on disk, so that a sweep can go on after it was stopped.

A checkpoint is a folder with the sweep's settings and a journal. Each record of the journal has a
checksum, so one that was cut short is recognized, dropped and run again.
"""

import inspect
import json
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from vcfast._utils import files, hashing
from vcfast._utils.types import Columns, Indices, Settings
from vcfast.curve.record import Record, agree, blank_columns, trial_bytes
from vcfast.metrics import scoring
from vcfast.sweeps import workers
from vcfast.sweeps.job import Job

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
        folder / files.LOCK,
        *folder.glob(files.PARTIAL),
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
        stored["settings"]["code"] = hashing.UNKNOWN
        files.write_json(folder / SETTINGS, stored.pop("format_version"), stored)


def _read(path: Path) -> dict[str, Any]:
    return files.read_json(path, FORMAT_VERSION, {"settings": dict})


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
    with files.locked(folder):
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
            files.write_json(path, 2, {"settings": settings, "columns": columns})
        else:
            files.write_json(path, 1, {"settings": settings})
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
    with files.damage_reported(path, "is damaged"):
        before, now = ([column["name"] for column in columns] for columns in (stored, given))
    require_same(path.parent, {"metrics": before}, {"metrics": now}, {})
    if changed := [new["name"] for old, new in zip(stored, given, strict=True) if old != new]:
        raise ValueError(f"{path.parent} holds a different run: metric {changed[0]} has changed")


def _checksum(span: bytes, part: Columns) -> bytes:
    value = zlib.crc32(span)
    for column in part.values():
        value = zlib.crc32(column.data, value)
    return _CHECKSUM.pack(value)


#: How many stored trials are run again when the settings cannot vouch for a user's code.
_WITNESSES = 3
#: What the first release did not record of an estimator.
_HASHES = ("contents", "inputs", "replaces_seeds")


@contextmanager
def resumed(
    folder: Path, pool: workers.Pool, record: Record
) -> Iterator[tuple[Journal, list[range]]]:
    """Hold a checkpoint, and copy its trials into the record. Give its journal and its blocks."""
    job = pool.job
    prints = {metric.name: scoring.fingerprint(metric) for metric in job.metrics}
    prints |= dict.fromkeys(job.observed.names, "observed")  # a stored trial shows a change
    with open_journal(folder, job.settings, prints, _assumed(job)) as journal:
        done = []
        for block, part in journal.records():
            record.put(block.start, part)
            done.append(block)
        blocks = sorted(done, key=lambda block: block.start)
        kept = [t for t in islice(chain(*blocks), _WITNESSES) if t < record.trials]
        same_code = journal.settings.get("code") == job.settings.get("code") != hashing.UNKNOWN
        if kept and job.needs.own_rows and not same_code:
            _require_same_trials(folder, pool, record, kept, must_repeat=True)
        elif kept and job.has_own_code:
            witnesses = kept if job.functions else kept[:1]
            _require_same_trials(folder, pool, record, witnesses, must_repeat=False)
        if job.needs.own_rows and not same_code:
            forget_code(folder)
        yield journal, done


def _assumed(job: Job) -> Settings:
    """Give the settings that an older checkpoint may lack, and is then taken to share."""
    makers = (type(job.problem), type(job.learner))
    options = (p for maker in makers for p in inspect.signature(maker).parameters.values())
    defaults = {"seed": "0", "nested": "True"} | {p.name: repr(p.default) for p in options}
    # A setting that is no JSON value, such as a basis, is its own repr.
    return {
        name: value
        for name, value in job.settings.items()
        if (name in _HASHES and job.needs.own_rows)
        or (name in defaults and defaults[name] in (repr(value), value))
    }


def _require_same_trials(
    folder: Path, pool: workers.Pool, record: Record, trials: list[int], must_repeat: bool
) -> None:
    """Run stored trials again, to notice an edit or an option that the settings leave out."""
    for trial in trials:
        now = workers.run_again(pool, trial)
        if agree(record.columns, trial, now):
            continue
        # A user's learner with randomness of its own never repeats a trial, and so shows nothing.
        if must_repeat or agree(workers.run_again(pool, trial), 0, now):
            raise ValueError(
                f"{folder} holds a different run: trial {trial} now gives other results, so the "
                "problem, the learner, a metric or a quantity has changed, or an earlier vcfast "
                "measured it wrongly"
            )
