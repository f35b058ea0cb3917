"""Atomic writes, versioned JSON files, and a lock on a folder."""

import hashlib
import itertools
import json
import os
import re
import sys
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

LOCK = ".lock"
#: Matches a file that is still being written.
PARTIAL = ".*.partial"
#: The names that Windows takes for devices, whatever follows them after a dot.
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
#: How long to wait for a file that another program has open. A virus scanner soon lets go.
_PAUSES = (0.01, 0.03, 0.1, 0.3)


def is_device(name: str) -> bool:
    """Return whether this is Windows, and it takes the name for a device's."""
    return sys.platform == "win32" and bool(_DEVICES.fullmatch(name.lower().split(".")[0]))


def file_name(text: str) -> str:
    """Return a safe file name for some text. Different texts stay distinct on any file system."""
    plain = re.sub(r"[^a-z0-9_]+", "-", text.lower())[:60].strip("-")
    if is_device(plain):
        plain = f"name-{plain}"
    if plain == text:
        return plain
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{plain or 'name'}.{digest[:8]}"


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
        for pause in _PAUSES:
            with suppress(PermissionError):
                partial.replace(path)
                return
            time.sleep(pause)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_all(contents: Iterable[tuple[Path, bytes]]) -> list[str]:
    """Write files in place of any older ones, and return a line on each that had to stay.

    Windows keeps a file that Excel has open. Its new content then goes beside it, under a new name.
    """

    def write(path: Path, content: bytes) -> None:
        with replacing(path, durable=False) as file:
            file.write(content)

    kept = []
    for path, content in contents:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write(path, content)
        except PermissionError:
            if not path.is_file():
                raise
            names = (path.with_stem(f"{path.stem}-{i}") for i in itertools.count(2))
            write(spare := next(name for name in names if not name.exists()), content)
            kept.append(f"{path} is the old one, and the new one is {spare.name}")
    return kept


def require_none_kept(kept: Sequence[str]) -> None:
    """Raise a PermissionError with the lines on the files that could not be replaced."""
    if kept:
        raise PermissionError(
            "all is written, but a file that is open in another program, such as Excel, cannot be "
            f"replaced: {'; '.join(kept)}"
        )


def check_version(path: Path, version: object, known: int) -> None:
    """Raise a ValueError if a file's format version is invalid, or newer than `known`."""
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"{path} is damaged: its format version is {version!r}")
    if version > known:
        raise ValueError(
            f"{path} has format version {version}, from a newer vcfast; this one reads up to "
            f"version {known}, so upgrade it"
        )


def write_json(path: Path, version: int, content: dict[str, Any]) -> None:
    """Write a JSON file atomically, with its format version."""
    with replacing(path) as file:
        file.write(json.dumps({"format_version": version, **content}, indent=1).encode())


def read_json(path: Path, known_version: int, fields: Mapping[str, type]) -> dict[str, Any]:
    """Return the contents of a versioned JSON file, which must have `fields` with their types."""
    with damage_reported(path, "is truncated, or was not written by vcfast"):
        content = dict(json.loads(path.read_bytes()))
        version = content["format_version"]
    check_version(path, version, known_version)
    for name, kind in fields.items():
        if not isinstance(content.get(name), kind):
            raise ValueError(f"{path} is damaged: it lacks {name!r}")
    return content


@contextmanager
def damage_reported(path: Path | str, verdict: str) -> Iterator[None]:
    """Turn the exceptions from reading a broken file into a ValueError that names the file."""
    try:
        yield
    except (
        EOFError,
        LookupError,
        MemoryError,
        NotImplementedError,
        OSError,
        OverflowError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise ValueError(f"{path} {verdict}: {error}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock a folder against other runs. The system releases the lock if the process dies."""
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"{folder} is in use by another run") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes it only when the lock is released
                (folder / LOCK).unlink()
