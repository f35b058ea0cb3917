"""A run's folder: the files that vcfast writes there, and the manifest run.json."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from vcfast._utils import files
from vcfast.curve import storage
from vcfast.curve.record import Record
from vcfast.sweeps import checkpoints

#: The content of run.json.
Manifest: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
MANIFEST = "run.json"
#: The keys that a manifest must have, with their types.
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
#: The curve and report files that vcfast writes, and so may delete.
_VCFAST_FILE = re.compile(
    r"report\.html|answer\.json|(curves|gaps|metrics)\.csv|"
    r"curves/[\w.+-]+\.npz|figures/[\w.+-]+\.(png|pdf|svg)"
)


class RunFolder:
    """The folder of one run, with its manifest, curves, checkpoints and report."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def numbered(cls, command: str) -> "RunFolder":
        """Create results/<command>, or the first of results/<command>-2, -3, ... that is new."""
        Path("results").mkdir(exist_ok=True)
        for i in itertools.count(1):
            with suppress(FileExistsError):
                (path := Path("results", command if i == 1 else f"{command}-{i}")).mkdir()
                break
        return cls(path)

    def is_empty(self) -> bool:
        """Return whether the folder is absent, or holds only a lock and half-written files."""
        return not self.path.exists() or all(
            item.name == files.LOCK or item.match(files.PARTIAL) for item in self.path.iterdir()
        )

    def has_run(self) -> bool:
        """Return whether a run has begun in the folder, that is, whether run.json exists."""
        return (self.path / MANIFEST).exists()

    def read(self) -> Manifest:
        """Read and check the manifest, and return it in the current form."""
        if not self.has_run():
            raise ValueError(f"{self.path} holds no vcfast run: it has no {MANIFEST}")
        manifest = files.read_json(self.path / MANIFEST, FORMAT_VERSION, _FIELDS)
        if not all(_VCFAST_FILE.fullmatch(f"curves/{name}.npz") for name in manifest["titles"]):
            raise ValueError(
                f"{self.path / MANIFEST} is damaged: a curve's name is not a file name"
            )
        with files.damage_reported(self.path / MANIFEST, "is damaged"):
            return upgrade(manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        """Write the manifest to run.json."""
        files.write_json(self.path / MANIFEST, FORMAT_VERSION, manifest)

    @property
    def staging(self) -> "RunFolder":
        """The subfolder in which --overwrite measures the run that will replace this folder's."""
        return RunFolder(self.path / ".overwrite")

    @property
    def checkpoints(self) -> Path:
        """The folder with a checkpoint for each unfinished curve."""
        return self.path / "checkpoints"

    def load_curve(self, name: str) -> Record:
        """Read a finished curve."""
        return storage.read(self.path / "curves" / f"{name}.npz")

    def save_curve(self, manifest: Manifest, name: str, record: Record) -> None:
        """Store a finished curve, note that in the manifest, and delete its checkpoint."""
        (self.path / "curves").mkdir(exist_ok=True)
        storage.write(record, self.path / "curves" / f"{name}.npz")
        manifest["finished"] = sorted({*manifest["finished"], name})
        manifest["files"] = sorted({*manifest["files"], f"curves/{name}.npz"})
        self.write_manifest(manifest)
        self.remove_checkpoints(name)

    def save_report(self, manifest: Manifest, contents: Mapping[str, bytes]) -> None:
        """Write a report's files, in place of any earlier ones."""
        kept = files.write_all((self.path / name, content) for name, content in contents.items())
        written = [*(f"curves/{name}.npz" for name in manifest["titles"]), *contents]
        left = self._remove(set(manifest["files"]) - set(written))
        self.remove_checkpoints()
        self.write_manifest(manifest | {"files": [*written, *left]})
        files.require_none_kept([*kept, *(f"{self.path / name} is an old one" for name in left)])

    def discard(self) -> None:
        """Delete a run that has no report yet, and the folder too if nothing else is in it."""
        self.remove_checkpoints()
        if self.has_run():
            written = self.read()["files"]
            (self.path / MANIFEST).unlink()  # first, so that half a run is never taken for one
            self._remove(written)
        for folder in (self.path / "curves", self.path):
            with suppress(OSError):
                folder.rmdir()

    def _remove(self, names: Iterable[str]) -> list[str]:
        """Delete files that vcfast wrote, and any half-written ones. Return those that are open."""
        left = []
        for name in filter(_VCFAST_FILE.fullmatch, map(str, names)):
            try:
                (self.path / name).unlink(missing_ok=True)
            except PermissionError:
                left.append(name)
        for place in (".", "curves", "figures"):
            for partial in (self.path / place).glob(files.PARTIAL):
                partial.unlink()
        return left

    def remove_checkpoints(self, name: str = "*") -> None:
        """Delete the checkpoint of the named curve, or by default those of all curves."""
        for folder in filter(Path.is_dir, self.checkpoints.glob(name)):
            checkpoints.remove(folder)
        with suppress(OSError):
            self.checkpoints.rmdir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the folder against other runs, and remove it afterwards if it is empty."""
        try:
            with files.locked(self.path):
                yield
        finally:
            with suppress(OSError):
                self.path.rmdir()


def upgrade(manifest: Manifest) -> Manifest:
    """Bring an older run's options and notes to the current form. Only this function knows them."""
    options, notes = manifest["options"], manifest["notes"]
    for name in ("learner", "estimator", "group"):  # a single value was stored without its list
        if isinstance(options.get(name), str):
            options[name] = [options[name]]
    if options.get("keep_missing"):  # it overruled drop_missing
        options["drop_missing"] = False
    if manifest["command"] == "table" and "question" not in notes:
        notes["question"] = _question_of(dict(notes))
    if (question := notes.get("question")) and not question.get("split"):
        group, columns = question["source"].get("group"), question["source"].get("columns", [])
        by = "groups" if group else "rows"
        question["split"] = {"by": by, "column": group, "lines": [], "leak": None}
        question["inputs"] = question.get("inputs") or columns
    if question:
        question.pop("parameters", None)
        question.setdefault("is_balanced", options.get("sampling") == "balanced")
    return manifest


def _question_of(notes: dict[str, Any]) -> dict[str, Any]:
    """Build the fields of a `Question` from the flat notes that `upgrade` finds in a table run."""
    sides = [", ".join(notes.get(side) or ["the others"]) for side in ("negative", "positive")]
    dropped = f"dropped {notes['dropped']:,} rows for a missing value"
    return {
        **dict.fromkeys(("assurance", "groups", "groups_with_events")),
        "metric": "error",
        "target": notes["target_error"],
        "at": [],
        "classes": dict(zip(notes.get("classes") or sides, notes["class_rows"], strict=True)),
        "columns": len(notes["columns"]),
        "assumed": [dropped] if notes["dropped"] else [],
        "warnings": notes["warnings"],
        "source": notes,
    }
