"""A run's folder: which files in it are vcfast's, and what the run was."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vcfast._utils import files
from vcfast.sweeps import checkpoint

FORMAT_VERSION = 1
MANIFEST = "run.json"
_FIELDS = {
    "command": str,
    "line": str,
    "options": dict,
    "titles": dict,
    "notes": dict,
    "versions": dict,
    "trials": dict,
    "format": str,
    "finished": list,
    "files": list,
}
_OWN_FILE = re.compile(
    r"report\.html|answer\.json|(curves|gaps|metrics)\.csv|"
    r"curves/[\w.+-]+\.npz|figures/[\w.+-]+\.(png|pdf|svg)"
)


class Folder:
    """A folder that this process holds."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def numbered(cls, command: str) -> "Folder":
        """Make results/<command>, or the first of results/<command>-2, -3, ... that is new."""
        Path("results").mkdir(exist_ok=True)
        for i in itertools.count(1):
            with suppress(FileExistsError):
                (path := Path("results", command if i == 1 else f"{command}-{i}")).mkdir()
                break
        return cls(path)

    def is_empty(self) -> bool:
        """Whether it holds nothing but what a run that was killed at once may leave."""
        return not self.path.exists() or all(
            item.name == files.LOCK or item.match(files.PARTIAL) for item in self.path.iterdir()
        )

    def has_run(self) -> bool:
        """Whether a run has begun here."""
        return (self.path / MANIFEST).exists()

    def read(self) -> dict[str, Any]:
        """Read the run's description."""
        if not self.has_run():
            raise ValueError(f"{self.path} holds no vcfast run: it has no {MANIFEST}")
        manifest = files.read_json(self.path / MANIFEST, FORMAT_VERSION, _FIELDS)
        if not all(_OWN_FILE.fullmatch(f"curves/{name}.npz") for name in manifest["titles"]):
            raise ValueError(
                f"{self.path / MANIFEST} is damaged: a curve's name is not a file name"
            )
        return manifest

    def describe(self, manifest: dict[str, Any]) -> None:
        """Store the run's description."""
        files.write_json(self.path / MANIFEST, FORMAT_VERSION, manifest)

    def curve(self, name: str) -> Path:
        """Give the place of a finished curve."""
        return self.path / "curves" / f"{name}.npz"

    def checkpoint(self, name: str) -> Path:
        """Give the place of an unfinished one."""
        return self.path / "checkpoints" / name

    def write(self, name: str, content: bytes) -> None:
        """Write one file of the report."""
        (self.path / name).parent.mkdir(exist_ok=True)
        with files.replacing(self.path / name, durable=False) as file:
            file.write(content)

    def remove(self, names: Iterable[str]) -> None:
        """Delete files that vcfast wrote, with any that a killed run left half-written."""
        for name in filter(_OWN_FILE.fullmatch, map(str, names)):
            (self.path / name).unlink(missing_ok=True)
        for place in (".", "curves", "figures"):
            for partial in (self.path / place).glob(files.PARTIAL):
                partial.unlink()

    def remove_checkpoints(self, name: str = "*") -> None:
        """Delete the checkpoints that match a name."""
        for folder in filter(Path.is_dir, (self.path / "checkpoints").glob(name)):
            checkpoint.remove(folder)
        with suppress(OSError):
            (self.path / "checkpoints").rmdir()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out; if this one leaves nothing behind, leave no folder either."""
        try:
            with files.locked(self.path):
                yield
        finally:
            with suppress(OSError):
                self.path.rmdir()
