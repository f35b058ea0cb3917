"""Atomic writes, versioned JSON files, and a lock on a folder."""

import hashlib
import json
import os
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

LOCK = ".lock"
#: Matches a file that is still being written.
PARTIAL = ".*.partial"


def file_name(text: str) -> str:
    """Return a safe file name for some text. Different texts stay distinct on any file system."""
    plain = re.sub(r"[^a-z0-9_]+", "-", text.lower())[:60].strip("-")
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
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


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
