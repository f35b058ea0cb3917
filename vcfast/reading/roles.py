"""The options for reading a file, and each column's role: label, group or feature."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vcfast.reading.cells import MISSING, folded, spelled, suggestion
from vcfast.reading.header import Header
from vcfast.reading.remarks import Remarks


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options for reading a table. A list, or an item of one, may be comma-separated text."""

    positive: Any = None
    features: Any = None
    drop: Any = None
    keep: Any = None
    categorical: Any = None
    group: Any = None
    as_written: Any = None
    missing: Any = None
    drop_missing: bool = False
    no_header: bool = False
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None

    @property
    def markers(self) -> list[str]:
        """The cell texts that mean a missing value. "usual" expands to the default ones."""
        named = ["usual"] if self.missing is None else split(self.missing)
        return ["", *(cell for name in named for cell in (MISSING if name == "usual" else [name]))]


class Roles(NamedTuple):
    """The positions of the columns in each role."""

    label: int
    groups: list[int]
    features: list[int]
    categorical: set[int]
    as_written: set[int]
    #: The features that the user asked for by name.
    wanted: set[int]

    @property
    def has_classes(self) -> bool:
        """Whether the user or the file's types say that each label is a class."""
        return self.label in self.categorical


def assign(header: Header, label_name: str, options: Options, remarks: Remarks) -> Roles:
    """Return the columns' roles, by matching the names in the options with the header."""
    names, places = header.names, defaultdict(list)
    others = {c for c, name in enumerate(names) if name} - ({0} if header.has_row_names else set())
    for c, name in enumerate(names):
        for key in (
            {name, header.written[c], (folded(header.written[c]).strip("'"),)} if name else ()
        ):
            places[key].append(c)
    places.setdefault(("last",), [max(others)])

    def place(name: str) -> list[int]:
        """Return a name's positions, preferring an exact match. "bp [second]" matches bp."""
        keys = name, (folded(name),), (folded(name).strip("# '"),), re.sub(r" \[\w+\]$", "", name)
        return next((places[key] for key in keys if key in places), [])

    def find(flag: str, lists: Any) -> list[int]:
        found = {name: place(name) for name in split(lists, lambda text: bool(place(text)))}
        for name in (name for name in found if not found[name]):
            advice = suggestion(name, names)
            remarks.faults.append(f"{remarks.spell(flag, name)}: there is no such column; {advice}")
        return [c for columns in found.values() for c in columns]

    if not place(label_name):
        raise ValueError(f"there is no column {label_name!r}; {suggestion(label_name, names)}")
    label, *namesakes = place(label_name)
    if namesakes:
        both = f"columns {label + 1} and {namesakes[0] + 1} are both called {label_name!r}"
        raise ValueError(f"{both}: rename the one that is not the label")
    groups = find("--group", options.group)  # as typed, since their order numbers the groups
    if options.group is not None and not split(options.group):
        remarks.faults.append(f"{remarks.spell('--group', '')} names no column")
    chosen = set(find("--features", options.features))
    categorical = set(find("--categorical", options.categorical))
    if label in {*groups, *chosen}:
        remarks.faults.append(f"the label {names[label]!r} cannot be a feature or the group too")
    features = (chosen or others - set(groups)) | categorical
    if not (features := features - {label, *find("--drop", options.drop)}):
        remarks.faults.append(f"no column is left to learn from, beside the label {names[label]!r}")
    if header.sheet.grid is not None:
        categorical |= set(np.flatnonzero(header.sheet.grid.dtypes == "category").tolist())
    as_written = set(find("--as-written", options.as_written))
    wanted = chosen | set(find("--keep", options.keep))
    return Roles(label, groups, sorted(features), categorical, as_written, wanted)


def split(lists: Any, is_one: Callable[[str], bool] = lambda text: False) -> list[str]:
    """Return the names in comma-separated lists. A text that `is_one` accepts is kept whole."""
    texts = map(spelled, [lists] if isinstance(lists, str) or not np.iterable(lists) else lists)
    names = (name for text in texts for name in ([text] if is_one(text) else text.split(",")))
    return [name.strip() for name in names if name.strip()]
