"""What a user may say about a file, and which column plays which part."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vcfast.reading.cells import MISSING, folded, spelled, suggestion
from vcfast.reading.header import Header


@dataclass(frozen=True, kw_only=True)
class Options:
    """The commands' options. A list may be text with commas, and so may its items."""

    positive: Any = None
    features: Any = None
    drop: Any = None
    categorical: Any = None
    group: Any = None
    as_written: Any = None
    missing: Any = None
    drop_missing: bool = False
    keep_missing: bool = False
    no_header: bool = False
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    sheet: str | None = None

    @property
    def named_markers(self) -> list[str]:
        """The list of --missing, in which the word usual stands for the default markers."""
        return ["usual"] if self.missing is None else split(self.missing)

    @property
    def markers(self) -> list[str]:
        """The cells that stand for a missing value."""
        named = self.named_markers
        return ["", *(cell for name in named for cell in (MISSING if name == "usual" else [name]))]


@dataclass(frozen=True, kw_only=True)
class Assuming(Options):
    """Options that leave the rest to the reader, which then assumes what it would else ask for."""

    #: Columns to use even if they look like identifiers, free text or dates.
    keep: Any = None


class Roles(NamedTuple):
    """Columns by their place in a row."""

    label: int
    groups: list[int]
    features: list[int]
    categorical: list[int]
    as_written: list[int]
    #: Whether the user or the file's types say that each label is a class.
    has_classes: bool
    #: The features that the user asked for by name.
    wanted: set[int]

    @property
    def words(self) -> list[int]:
        """The columns whose cells are names of things."""
        return sorted({self.label, *self.groups, *self.categorical})

    @property
    def numeric(self) -> list[int]:
        """The columns whose cells are amounts."""
        return sorted(set(self.features) - set(self.categorical))


def assign(header: Header, label_name: str, options: Options, faults: list[str]) -> Roles:
    """Match the names in the options with the header."""
    names, places = header.names, dict[str, int]()
    for c, name in enumerate(names):
        if name and (first := places.setdefault(folded(name), c)) != c:
            faults.append(f"columns {first + 1} and {c + 1} are both called {name!r}: rename one")
    others = set(places.values()) - ({0} if header.has_row_names else set())
    places.setdefault("last", max(others))

    def place(name: str) -> int | None:
        return places.get(folded(name), places.get(folded(name).lstrip("# ")))

    def find(flag: str, lists: Any) -> list[int]:
        found = {name: place(name) for name in split(lists, lambda text: place(text) is not None)}
        for name in (name for name, c in found.items() if c is None):
            faults.append(f"{flag}: there is no column {name!r}; {suggestion(name, names)}")
        return [c for c in found.values() if c is not None]

    if (label := place(label_name)) is None:
        advice = suggestion(label_name, names)
        raise ValueError(f"--label: there is no column {label_name!r}; {advice}")
    groups = find("--group", options.group)  # as typed, since their order numbers the groups
    if options.group is not None and not split(options.group):
        faults.append("--group names no column")
    chosen = set(find("--features", options.features))
    categorical = set(find("--categorical", options.categorical))
    if label in {*groups, *chosen}:
        faults.append(f"{names[label]!r} is the label, so it cannot be a feature or the group too")
    features = (chosen or others - set(groups)) | categorical
    if not (features := features - {label, *find("--drop", options.drop)}):
        faults.append(f"no column is left to learn from, beside the label {names[label]!r}")
    if header.sheet.grid is not None:
        categorical |= set(np.flatnonzero(header.sheet.grid.dtypes == "category").tolist())
    as_written = find("--as-written", options.as_written)
    named = sorted(features & categorical)
    wanted = chosen | set(find("--keep", options.keep) if isinstance(options, Assuming) else ())
    return Roles(label, groups, sorted(features), named, as_written, label in categorical, wanted)


def split(lists: Any, is_one: Callable[[str], bool] = lambda text: False) -> list[str]:
    """Split lists at their commas, except where the whole text is itself a known name."""
    texts = map(spelled, [lists] if isinstance(lists, str) or not np.iterable(lists) else lists)
    names = (name for text in texts for name in ([text] if is_one(text) else text.split(",")))
    return [name.strip() for name in names if name.strip()]
