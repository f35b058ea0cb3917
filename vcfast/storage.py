"""Stored files: versioned, without pickle, and written whole or not at all."""

import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from vcfast import _checks
from vcfast.trials import Measurements, Trials

FORMAT_VERSION = 1
#: Matches a file that is still being written.
PARTIAL = ".*.partial"
_DETAILS = ("vc_dim", "max_compression", "table_rows")


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    partial = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:  # it outlives a power cut too
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def _check_version(path: Path, version: object, known: int) -> None:
    """Refuse a file from a later release."""
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{path} is damaged: its format version is {version!r}")
    if version > known:
        raise ValueError(
            f"{path} has format version {version}, from a newer vcfast; this one reads up to "
            f"version {known}, so upgrade it"
        )


def write_json(path: Path, version: int, content: dict[str, Any]) -> None:
    """Store a small, versioned description."""
    with replacing(path) as file:
        file.write(json.dumps({"format_version": version, **content}, indent=1).encode())


def read_json(path: Path, known_version: int, fields: Mapping[str, type]) -> dict[str, Any]:
    """Read a description back; it must hold these fields, with these types."""
    with _damage(path, "is truncated, or was not written by vcfast"):
        content = dict(json.loads(path.read_bytes()))
        version = content["format_version"]
    _check_version(path, version, known_version)
    for name, kind in fields.items():
        if not isinstance(content.get(name), kind):
            raise ValueError(f"{path} is damaged: it lacks {name!r}")
    return content


def write(trials: Trials, path: Path) -> None:
    """Store a record."""
    about = {name: getattr(trials, name) for name in _DETAILS}
    about |= {"facts": sorted(trials.facts), "settings": trials.settings}
    with replacing(path) as file:
        np.savez(
            file,
            format_version=FORMAT_VERSION,
            about=json.dumps(about),
            sizes=trials.sizes.astype(np.int64),
            **trials.measured._asdict(),
        )


def read(path: Path) -> Trials:
    """Read a record back, and check all of it."""
    with path.open("rb") as file, _damage(path, "is truncated, or is not a vcfast curve"):
        if not zipfile.is_zipfile(file):
            raise ValueError("it is not a whole .npz file")
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        version = archive["format_version"].item()
    _check_version(path, version, FORMAT_VERSION)
    with _damage(path, "is damaged"), np.load(path, allow_pickle=False) as archive:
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


@contextmanager
def _damage(path: Path, verdict: str) -> Iterator[None]:
    try:
        yield
    except (
        EOFError,
        KeyError,
        MemoryError,
        NotImplementedError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"{path} {verdict}: {error}") from None
