"""Choose or check a pilot's split, and describe the split in words.

The pilot's columns are first converted to ranks, from which `vcfast.leakage` chooses.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vcfast import leakage
from vcfast._utils.types import Floats, Indices
from vcfast.leakage import Candidate, Column
from vcfast.leakage.candidates import Form, Hint, has_past
from vcfast.leakage.choice import FEWEST_ROWS, Finding
from vcfast.leakage.spellings import joined
from vcfast.metrics.catalogue import as_metric
from vcfast.planning.pilot import Pilot
from vcfast.planning.wording import MetricFormat
from vcfast.problems import Table
from vcfast.reading import dates, kinds
from vcfast.reading.categories import group_key
from vcfast.reading.cells import folded, spelled, suggestion
from vcfast.reading.numeric import read_numbers
from vcfast.reading.remarks import OptionFormat
from vcfast.reading.roles import split as split_names

#: What column names suggest, in the order tried. A date of birth is not the time of a row.
_HINTS: dict[Hint, re.Pattern[str]] = {
    "": re.compile(r"birth|born|(^|[^a-z])(dob|b_?date|b_?day)($|[^a-z])"),
    "date": re.compile(r"(^|[^a-z])date(time)?$|time.?stamp|^epoch$"),
    "calendar": re.compile(r"^(year|yr|quarter|month|week|day|period|t)$"),
    "time": re.compile(r"time|(^|[^a-z])(date|day|week|hour|step|ts)s?($|[^a-z])"),
}
#: The value of `time` that stands for the order of the rows.
_ORDER = "order"
#: The names of places that may each number their own patients.
_SITE = re.compile(r"(^|[^a-z])(site|cent(er|re)|hospital|clinic|practice|school)_?(id|no)?$")
#: A column is fixed for groups if this share of them have one value of it.
_FIXED = 0.95
#: It takes this many numbers that occur at several sites to show that they are reused.
_FEWEST_SHARED = 8


def ranked(name: str, cells: Any, is_input: bool) -> Column:
    """Return a column's ranks as a `Column`. Ambiguous dates raise a ValueError."""
    numbers = read_numbers(cells)
    if numbers and (numbers.words is not None or numbers.mixed):
        numbers = None
    cells = cells.set_axis(range(len(cells)))
    filled, values = kinds.filled(cells, numbers), numbers.values if numbers else np.empty(0)
    form = _form(values) if numbers else "text"
    hint = next((hint for hint, pattern in _HINTS.items() if pattern.search(name.lower())), None)
    if form != "real" and dates.are_dates(filled):
        form, values = "real", dates.days(name, filled.reindex(cells.index))
        hint = "" if hint == "" else "date"
    elif form == "text" or cells.dtype == "category":
        form, values, hint = "text", _text_codes(filled.reindex(cells.index)), None
    if form != "real" and hint is None:
        hint = "owner" if kinds.OWNER.fullmatch(name) else "" if is_input else "identifier"
    ranks = _ranks(values)
    span = np.nanmax(values) - np.nanmin(values) if form == "whole" and len(filled) else np.inf
    return Column(name, ranks, form, is_input, hint or "", bool(ranks.max() >= 0.8 * span))


def calendar(columns: Sequence[Column]) -> Iterator[Column]:
    """Yield one column that joins the year, month and day, if a table has at least two of them."""
    numbers = {column.name.lower(): column for column in columns if column.form == "whole"}
    parts = [numbers[name].ranks for name in ("year", "month", "day") if name in numbers]
    if len(parts) > 1:
        joined = np.ravel_multi_index(np.add(parts, 1), np.max(parts, axis=1) + 2)
        yield Column("", _ranks(np.asarray(joined, float)), "real", False, "calendar")


def _form(values: Floats) -> Form:
    return "real" if np.any(abs(values - np.rint(values)) > 0) else "whole"


def _text_codes(cells: Any) -> Floats:
    """Return a code for each cell, equal for spellings of one value, and NaN where missing."""
    codes, distinct = pd.factorize(cells)
    keys = np.array([group_key(spelled(cell)) for cell in distinct], dtype=object)
    return np.asarray(np.append(pd.factorize(keys, sort=True)[0], np.nan)[codes])


def _ranks(values: Floats) -> Indices:
    return np.asarray(pd.factorize(values + 0.0, sort=True)[0])


@dataclass(frozen=True)
class SplitOptions:
    """The user's options for the split, beside any groups or time that the table already has."""

    group: Any
    time: Any
    independent: bool
    spell: OptionFormat


class Split(NamedTuple):
    """A table's groups or time, with what the probe found."""

    groups: Indices | None
    time: Indices | None
    #: The column that gives the groups or the time, if one does.
    column: str | None
    #: Whether that column only defines the split, and so is not an input.
    is_key: bool
    is_given: bool
    choice: leakage.Choice
    #: The number of rows with a missing value in `column`.
    blanks: int = 0
    #: The column of the sites, if each has its own numbers in `column`.
    site: str | None = None

    @property
    def by(self) -> str:
        """The kind of split, as in answer.json: "time", "groups" or "rows"."""
        return "time" if self.time is not None else "rows" if self.groups is None else "groups"

    @property
    def looks_ahead(self) -> bool:
        """Whether the table is in time order, yet the automatic split is not by time."""
        return self.by != "time" and self.choice.is_in_time_order and not self.is_given


def find_split(pilot: Pilot, options: SplitOptions, first_duplicates: Any) -> Split:
    """Choose a split, or check the one that was given.

    `first_duplicates` has, for each row, the index of the first row that is identical to it.
    """
    table, columns, spell = pilot.table, _columns(pilot, options), options.spell
    groups, time, column = table.groups, table.time, pilot.source.get("group")
    if options.group is not None:
        named = [_named(pilot, name, spell, "--group") for name in split_names(options.group)]
        column, ranks = ", ".join(c.name for c in named), np.transpose([c.ranks for c in named])
        if not named or ranks.min() < 0:
            raise ValueError("group must name columns that have a value in every row")
        groups = np.unique(ranks, axis=0, return_inverse=True)[1].reshape(-1)
        groups = groups if named[1:] else _merge_misspelt(groups, column, pilot)
    blanks = 0
    if options.time is not None:
        column, time = _time(pilot, options)
        blanks = int(np.count_nonzero(time == 0)) if column else 0
    given = None
    if time is not None:
        given = Candidate("time", column, time)
    elif groups is not None:
        given = Candidate("groups", column, groups)
    if given and options.independent:
        raise ValueError(f"{spell('--independent')} splits by rows, so it takes no group or time")

    allowed = {None: ("groups", "time"), "balanced": ()}.get(table.chosen_sampling, ("groups",))
    distinct = np.flatnonzero(first_duplicates == np.arange(len(first_duplicates)))
    choice = leakage.choose(
        columns, table.labels, distinct, given, () if options.independent else allowed
    )
    if given or not choice.split:
        return Split(groups, time, column, True, bool(given or options.independent), choice, blanks)
    found = choice.split.candidate
    groups, time = (found.codes if found.by == by else None for by in ("groups", "time"))
    blanks = sum(int(np.sum(one.ranks < 0)) for one in columns if one.name == found.column)
    if groups is not None and found.column in pilot.cells:
        groups = _merge_misspelt(groups, found.column, pilot)
    is_key = not choice.split.gap.keeps_column
    return Split(groups, time, found.column, is_key, False, choice, blanks)


def within_sites(split: Split, pilot: Pilot) -> Split:
    """Return a split that was found, with its groups told apart by site if sites share numbers.

    The sign is that some column, such as the age, is fixed for a number within a site, and that
    none is fixed for the number alone. A patient who moves between sites keeps such traits.
    """
    if split.is_given or split.groups is None or not (split.is_key and split.column):
        return split
    others = [name for name in pilot.cells if name != split.column]
    for site in (name for name in others if _SITE.search(name.lower())):
        sites = np.asarray(pd.factorize(pilot.cells[site])[0], np.intp)
        is_shared = pd.Series(sites).groupby(split.groups).transform("nunique").to_numpy() > 1
        pairs = np.unique(split.groups * (sites.max() + 1) + sites, return_inverse=True)[1]
        numbers, places = split.groups[is_shared], sites[is_shared]
        repeats = 2 * len(np.unique(pairs[is_shared])) <= len(numbers)
        if not repeats or len(np.unique(numbers)) < _FEWEST_SHARED or sites.min() < 0:
            continue
        # A column that hardly varies within the sites says nothing of who is who.
        codes = {name: pd.factorize(pilot.cells[name])[0][is_shared] for name in others}
        shared = pd.DataFrame(codes)
        varies = shared.apply(lambda one: one.value_counts(normalize=True).max() <= 0.9)
        traits = shared[shared.columns[varies & ~_are_fixed(shared, places)]]
        if _are_fixed(traits, pairs[is_shared]).any() and not _are_fixed(traits, numbers).any():
            return split._replace(groups=pairs, site=site)
    return split


def _are_fixed(columns: pd.DataFrame, groups: Indices) -> Any:
    return (columns.groupby(groups).nunique() == 1).mean() >= _FIXED


def _merge_misspelt(groups: Indices, column: Any, pilot: Pilot) -> Indices:
    """Return `groups` with those misspelt in `column` merged, and note that in `pilot.assumed`."""
    inputs = [pilot.cells[name] for name in pilot.inputs if name != column and name in pilot.cells]
    return joined(groups, pilot.cells[column], [*inputs, pilot.table.labels], pilot.assumed)


def _columns(pilot: Pilot, options: SplitOptions) -> list[Column]:
    """Return every column ranked. Ambiguous dates are refused if the split may rest on them."""
    columns, inputs, table = [], set(pilot.inputs), pilot.table
    given = (options.group, options.time, table.groups, table.time)
    is_open = not options.independent and all(part is None for part in given)
    for name, cells in pilot.cells.items():
        try:
            columns.append(ranked(name, cells, name in inputs))
        except ValueError as error:
            if is_open and len(table.labels) >= FEWEST_ROWS:
                advice = f"If their order does not matter, give {options.spell('--independent')}"
                raise ValueError(f"{error}. {advice}") from None
            pilot.warnings.append(f"no order in time was tried, since {error}")
    return [*columns, *calendar(columns)]


def _named(pilot: Pilot, wanted: Any, spell: OptionFormat, flag: str) -> Column:
    if (name := pilot.name_of(spelled(wanted))) is None:
        advice = suggestion(spelled(wanted), list(pilot.cells))
        option = spell(flag, spelled(wanted))
        raise ValueError(f"{option}: there is no such column beside the label; {advice}")
    return ranked(name, pilot.cells[name], is_input=False)


def _time(pilot: Pilot, options: SplitOptions) -> tuple[str | None, Indices]:
    """Return the time column that the user named, and the rank of each row's time."""
    if folded(str(options.time)) == _ORDER and _ORDER not in map(folded, pilot.cells):
        return None, np.arange(len(pilot.table.labels))
    column = _named(pilot, options.time, options.spell, "--time")
    if column.form == "text":
        raise ValueError(
            f"column {column.name!r} holds neither dates nor numbers. If the rows are in "
            f"their order in time, give {options.spell('--time', _ORDER)}"
        )
    return column.name, column.ranks + 1


def described(split: Split, table: Table, metric: str, spell: OptionFormat) -> dict[str, Any]:
    """Return a split as `Question.split` stores it: its kind, column, description and leak."""
    lines = [_how(split, table, spell)]
    if found := split.choice.split:
        lines[0] += _contrast(found, metric, "here", "a split by rows would have given")
    if not split.is_given:
        others = f"{spell('--group', 'COLUMN')} or {spell('--time', 'COLUMN')}"
        override = others if split.by == "rows" else spell("--independent")
        lines[0] += (
            f". To split {'otherwise' if split.by == 'rows' else 'by rows'}, give {override}"
        )
    leak = split.choice.leak and _leak(split.choice.leak, metric, spell)
    if leak and split.is_given and split.by != "rows":
        leak += ", in place of your own split"
    lines += [*filter(None, [leak]), *_notes(split, table, spell)]
    return {"by": split.by, "column": split.column, "lines": lines, "leak": leak}


def _notes(split: Split, table: Table, spell: OptionFormat) -> Iterator[str]:
    """Yield the caveats that follow a split's description."""
    column, y = f"{split.column!r:.60}", table.labels
    if not split.is_key:
        yield f"{column} stays an input, since it is a number that helps on new groups"
    if split.blanks and split.by == "time":
        yield f"rows without a value of {column} count as the earliest ({split.blanks:,})"
    elif split.blanks:
        yield (
            f"rows without a value of {column} each count as a group ({split.blanks:,}). If they "
            "belong to the others' groups, they leak: leave them out"
        )
    if table.time is not None and not has_past(y[np.argsort(table.time, kind="stable")]):
        yield (
            "the earlier and the later half hardly have the same classes, so these figures say "
            "little. Is the table sorted by its label?"
        )
    if split.looks_ahead:
        yield (
            "the rows are in time order, so the ranges are for the next period, a third as long "
            f"as the table, and allow for its sampling error too. {spell('--independent')} leaves "
            "that out"
        )
    if table.duplicates:
        repeats = f"{table.duplicates:,} of {len(y):,} rows repeat an earlier one"
        yield f"{repeats}; such duplicates stay on one side of each split"
    if split.by == "groups" and (untested := np.count_nonzero(~table.tested)):
        yield (
            f"{untested:,} rows are in groups far larger than the others, and are only trained on: "
            "the figures are for new groups like the smaller ones"
        )


def _how(split: Split, table: Table, spell: OptionFormat) -> str:
    """Return a sentence on which split is used, and why."""
    if split.by == "rows" and split.is_given:
        return "split by rows, as you asked"
    if split.by == "rows":
        if split.choice.leak:
            return f"split by rows, since {spell('--sampling', table.sampling)} allows no other"
        return (
            "split by rows, since no repeated identifier and no order in time was found to matter"
        )
    if split.by == "time":
        how = "split by time, so that each trial trains on the past and tests what follows"
        order = f"{split.column!r:.60}" if split.column else "the rows' order"
        if split.is_given:
            return f"{how}, as you asked" + (f", by {order}" if split.column else "")
        return f"{how}: the table changes along {order}"
    assert split.groups is not None
    how, count = "split by groups, so that each test group is new", split.groups.max() + 1
    of = f" of {split.column!r:.60}" if split.column else ""
    if split.is_given:
        return f"{how}: the {count:,} groups{of} that you gave"
    if not split.column:
        return f"{how}: neighbouring rows are alike, so each of {count:,} stretches is a group"
    rows, values = len(split.groups) - split.blanks, count - split.blanks
    within = f", which each {split.site!r:.60} numbers by itself" if split.site else ""
    return f"{how}: {rows:,} rows share {values:,} values{of}{within}"


def _leak(leak: Finding, metric: str, spell: OptionFormat) -> str:
    by, column = leak.candidate.by, leak.candidate.column
    if by == "groups" and column:
        alike, new = f"rows that share a value of {column!r:.60}", "on new groups"
        option = spell("--group", column)
    else:
        alike = f"rows that are close in {column!r:.60}" if column else "neighbouring rows"
        new, option = "on later rows", spell("--time", column or _ORDER)
    contrast = _contrast(leak, metric, new, "this split gives")
    return (
        f"this split leaks, since {alike} are alike{contrast}. If the model is to be used {new}, "
        f"this answer is too optimistic: give {option}"
    )


def _contrast(found: Finding, metric: str, strictly: str, loosely: str) -> str:
    """Return the probe's scores with and without a split, as a sentence that follows another."""
    name = "auc" if metric == "auc" else "error"
    strict, loose = (getattr(scores, name) for scores in (found.gap.strict, found.gap.loose))
    if math.isnan(strict + loose):
        return ""
    levels = MetricFormat(as_metric(name))
    return (
        f". In a quick check a small forest has {levels.named(strict)} {strictly}, where "
        f"{loosely} {levels.value(loose)}"
    )
