"""Which column of a sheet plays which part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vcfast.reading import cells
from vcfast.reading.sheets import Sheet


@dataclass(frozen=True)
class Roles:
    """Columns by their place in the sheet."""

    names: list[str]
    label: int
    groups: list[int]
    features: list[int]
    categorical: list[int]

    @property
    def text(self) -> list[int]:
        """The columns whose cells are names of things."""
        return [self.label, *self.groups, *self.categorical]

    @property
    def numeric(self) -> list[int]:
        """The columns whose cells are amounts."""
        return [column for column in self.features if column not in self.categorical]


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a user may say about a file. Each list's items may hold commas."""

    positive: Sequence[str] = ()
    features: Sequence[str] = ()
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group: str | Sequence[str] | None = None
    drop_missing: bool = False
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    sheet: str | None = None


def assign(sheet: Sheet, label_name: str, options: Options) -> Roles:
    """Match the names in the options with the header."""

    def has_cells(i: int) -> bool:
        return any(i < len(row) and row[i].strip() for row in sheet.head)

    # A column without a name counts if it has cells, as the index that pandas and R write does.
    names = [
        f"column {i + 1}" if not name and has_cells(i) else name
        for i, name in enumerate(sheet.names)
    ]
    places: dict[str, int] = {}
    for i, name in enumerate(names):
        if name and places.setdefault(cells.folded(name), i) != i:
            first = places[cells.folded(name)]
            raise ValueError(
                f"columns {first + 1} and {i + 1} are both called {name!r}: rename one"
            )

    def find(flag: str, name: str) -> int:
        if cells.folded(name) not in places:
            known = [name for name in names if name]
            raise ValueError(
                f"{flag}: there is no column {name!r}; {cells.suggestion(name, known)}"
            )
        return places[cells.folded(name)]

    def find_each(flag: str, lists: Sequence[str]) -> list[int]:
        return [
            find(flag, name) for name in split(lists, lambda text: cells.folded(text) in places)
        ]

    def find_all(flag: str, lists: Sequence[str]) -> set[int]:
        return set(find_each(flag, lists))

    label = find("--label", label_name)
    lists = [options.group] if isinstance(options.group, str) else options.group or ()
    groups = find_each("--group", lists)  # as typed, since their order numbers the groups
    if lists and not groups:
        raise ValueError("--group names no column")
    chosen, categorical = (
        find_all("--features", options.features),
        find_all("--categorical", options.categorical),
    )
    if label in {*groups, *chosen, *categorical}:
        raise ValueError(
            f"{names[label]!r} is the label, so it cannot be a feature or the group too"
        )
    features = (chosen or set(places.values()) - {label, *groups}) | categorical
    features -= find_all("--drop", options.drop)
    if not features:
        raise ValueError(f"no column is left to learn from, beside the label {names[label]!r}")
    return Roles(names, label, groups, sorted(features), sorted(categorical & features))


def split(lists: Sequence[str], is_one: Callable[[str], bool]) -> list[str]:
    """Split lists at their commas, except where the whole text is itself a known name."""
    return [
        name
        for text in lists
        for name in ([text] if is_one(text) else text.split(","))
        if name.strip()
    ]
