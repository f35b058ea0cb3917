"""A curve's file: a versioned NumPy archive, without pickle."""

import json
import zipfile
from pathlib import Path

import numpy as np

from vcfast import _checks, _files
from vcfast.curve.record import Measurements, Trials

FORMAT_VERSION = 1
_DETAILS = ("vc_dim", "max_compression", "table_rows")


def write(trials: Trials, path: Path) -> None:
    """Store a record."""
    about = {name: getattr(trials, name) for name in _DETAILS}
    about |= {"facts": sorted(trials.facts), "settings": trials.settings}
    with _files.replacing(path) as file:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            about=json.dumps(about),
            sizes=trials.sizes.astype(np.int64),
            **trials.measured._asdict(),
        )


def read(path: Path) -> Trials:
    """Read a record back, and check all of it."""
    with (
        path.open("rb") as file,
        _files.damage_reported(path, "is truncated, or is not a vcfast curve"),
    ):
        if not zipfile.is_zipfile(file):
            raise ValueError("it is not a whole .npz file")
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        version = archive["format_version"].item()
    _files.check_version(path, version, FORMAT_VERSION)
    with _files.damage_reported(path, "is damaged"), np.load(path, allow_pickle=False) as archive:
        _checks.reserve("its contents", sum(item.file_size for item in archive.zip.infolist()))
        about = json.loads(archive["about"].item())
        details = {name: about[name] and _checks.whole(name, about[name]) for name in _DETAILS}
        sizes = _checks.sizes(archive["sizes"])
        measured = Measurements(*(archive[name] for name in Measurements._fields))
        _check_measurements(measured, sizes)
        facts, settings = frozenset(about["facts"]), dict(about["settings"])
        return Trials(sizes, measured, facts, settings=settings, **details)


def _check_measurements(measured: Measurements, sizes: np.ndarray) -> None:
    shape = (max(1, len(measured.errors)), len(sizes))
    for name, array, kind, most in zip(
        Measurements._fields, measured, "fuub", (1, sizes, sizes, 1), strict=True
    ):
        if array.shape != shape or array.dtype.kind != kind:
            raise ValueError(f"{name} has the wrong shape or type")
        if not (array.min() >= 0 and np.all(array.max(axis=0) <= most)):
            raise ValueError(f"{name} is out of range")
