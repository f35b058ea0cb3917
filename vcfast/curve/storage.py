"""A curve's file: a versioned NumPy archive, without pickle."""

import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from vcfast._utils import checks, files
from vcfast._utils.types import Columns, Indices, Settings
from vcfast.curve.record import STANDARD, Record, blank_columns
from vcfast.samples import Luck
from vcfast.theory import Fact, Theory, known_facts

FORMAT_VERSION = 2


def _array_names(extra: Iterable[str]) -> dict[str, str]:
    """Name each column's array. Those are file names, so users' own names stay out of them."""
    names = dict(zip(STANDARD, ("errors", "mistakes", "compression", "unfinished"), strict=True))
    return names | {name: f"column_{i}" for i, name in enumerate(extra)}


def write(record: Record, path: Path) -> None:
    """Store a record, in the oldest format that holds it."""
    about: dict[str, Any] = {
        "vc_dim": record.theory.vc_dim,
        "max_compression": record.theory.max_compression_size,
        "table_rows": record.table_rows,
        "facts": sorted(record.theory.facts),
        "settings": record.settings,
    }
    if record.luck:
        about["luck"] = record.luck._asdict()
    if record.theory.class_size:
        about["class_size"] = record.theory.class_size
    if record.theory.declared or record.theory.contradicted:
        about["declared"] = sorted(record.theory.declared)
        about["contradicted"] = sorted(record.theory.contradicted)
    more = {**record.extra, **dict.fromkeys(record.observed)}
    if more:
        about["columns"] = [{"name": name, "higher_is_better": up} for name, up in more.items()]
    arrays: dict[str, Any] = {
        "format_version": 2 if more else 1,
        "about": json.dumps(about),
        "sizes": record.sizes.astype(np.int64),
        **{array: record.columns[name] for name, array in _array_names(more).items()},
    }
    # An older np.savez leaves its archive open on a full disk, and prints a traceback at exit.
    with files.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read(path: Path) -> Record:
    """Read a record back, and check all of it."""
    foreign = files.damage_reported(path, "is truncated, or is not a vcfast curve")
    with path.open("rb") as file, foreign:
        if not zipfile.is_zipfile(file):
            raise ValueError("it is not a whole .npz file")
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        version = archive["format_version"].item()
    files.check_version(path, version, FORMAT_VERSION)
    with files.damage_reported(path, "is damaged"), np.load(path, allow_pickle=False) as archive:
        checks.reserve("its contents", sum(item.file_size for item in archive.zip.infolist()))
        about = json.loads(archive["about"].item())
        extra = _extra_columns(about["columns"]) if version >= 2 else {}
        sizes = checks.sizes(archive["sizes"])
        columns = {name: archive[array] for name, array in _array_names(extra).items()}
        _check_columns(columns, sizes, extra)
        theory = Theory(
            known_facts(about["facts"]),
            vc_dim=about["vc_dim"],
            max_compression_size=about["max_compression"],
            class_size=about.get("class_size"),
            declared=known_facts(about.get("declared", ())),
            contradicted=known_facts(about.get("contradicted", ())),
        )
        rows = about["table_rows"] and checks.whole("table_rows", about["table_rows"])
        settings = dict(about["settings"])
        metrics = {name: bool(up) for name, up in extra.items() if up is not None}
        observed = tuple(name for name in extra if name not in metrics)
        luck = None if Fact.EXACT in theory.facts else _luck(about, rows, settings)
        return Record(sizes, columns, theory, settings, rows, metrics, luck, observed)


def _luck(about: dict[str, Any], rows: int | None, settings: Settings) -> Luck | None:
    """Read a table's luck. Where a file lacks it, its rows count as independent and even."""
    if "luck" in about:
        stored = about["luck"]
        return Luck(
            checks.real("held_out", stored["held_out"], 0, 2**62),
            checks.real("units", stored["units"], 1, 2**62),
            tuple(checks.whole("class_rows", rows) for rows in stored["class_rows"]),
            checks.whole("rows", stored.get("rows", 0), 0),
            checks.whole("periods", stored.get("periods", 0), 0),
        )
    return Luck(settings.get("test_size", rows / 4) / rows, rows) if rows else None


def _extra_columns(listed: list[dict[str, Any]]) -> dict[str, bool | None]:
    """Say of each whether higher is better; None for a quantity."""
    extra = {str(column["name"]): column["higher_is_better"] for column in listed}
    if len({*STANDARD, *extra}) < len(STANDARD) + len(listed):
        raise ValueError("two columns have one name")
    return extra


def _check_columns(columns: Columns, sizes: Indices, extra: Iterable[str]) -> None:
    shape = (max(1, len(columns["error"])), len(sizes))
    limits = dict(zip(STANDARD, (1, sizes, sizes, 1), strict=True))
    blank = blank_columns(0, sizes, extra)
    for name, array in _array_names(extra).items():
        column = columns[name]
        if column.shape != shape or column.dtype.kind != blank[name].dtype.kind:
            raise ValueError(f"{array} has the wrong shape or type")
        if name in limits:
            valid = column.min() >= 0 and np.all(column.max(axis=0) <= limits[name])
        else:
            valid = not np.isinf(column).any()
        if not valid:
            raise ValueError(f"{array} is out of range")
