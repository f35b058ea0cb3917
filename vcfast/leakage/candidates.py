"""Find groups and orders whose rows are more alike than a smooth dependence would make them.

A *set* is the rows that share one value of a column. A *jump* is how much closer near pairs of rows
are than farther pairs, on a scale where unrelated rows differ by 1.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from vcfast._utils.types import Floats, Indices, Labels

#: The standard errors that a jump must exceed in an input column.
_SIGMAS = 5
#: The standard errors that a jump must exceed in the label.
_LABEL_SIGMAS = 3
#: The chance that a table without drift shows some.
_FALSE_DRIFT = 0.01
#: The heights of a weak, a plain and a strong jump.
_WEAK = 0.1
_PLAIN = 0.25
_STRONG = 0.5
#: From this effective number of sets on, a column has many.
_MANY = 30
#: The least effective number of sets that can serve as groups.
_FEW = 8
#: A patient has up to this many rows, where a category has more.
_SMALL_SET = 15
#: Thresholds for the rise in the probe's Brier score.
_SOME = 0.01
_MUCH = 0.05
#: An order is cut into this many stretches, to compare them or to take them as groups.
_STRETCHES = 20
_MOST_PAIRS = 1000  # pairs of rows in one comparison
_MOST_TRIED = 150  # columns tried as groups
_MOST_GROUPS = 3  # group candidates returned
_MOST_DATES = 2  # date candidates returned
_MOST_ORDERS = 5  # columns tried as orders without dates

Form = Literal["text", "whole", "real"]
#: A "date" is a moment, a "calendar" column counts years or days, and a "time" may be a duration.
Hint = Literal["owner", "identifier", "date", "calendar", "time", ""]
#: The role of a group column. A "key" only names the sets, and is not an input. An "owner" is a key
#: known by its name, such as patient_id. A "trait" is an input that the sets happen to have. A
#: "code" is a number that the probe must class as a key or a trait. A "category" counts only if the
#: other columns leak too.
Role = Literal["owner", "key", "code", "trait", "category"]


class Column(NamedTuple):
    """One of a table's columns, whether or not it is an input."""

    name: str
    #: The rank of each row's value, and -1 where it is missing. Text has no order.
    ranks: Indices
    form: Form
    is_input: bool
    #: What the column's name or values suggest that it holds.
    hint: Hint = ""
    #: Whether the values cover nearly all the whole numbers from the least to the greatest.
    is_serial: bool = False


class Candidate(NamedTuple):
    """A way to split, by each row's group or by the rank of its time."""

    by: Literal["groups", "time"]
    #: None for the rows' order in the file, and for stretches of rows taken as groups.
    column: str | None
    codes: Indices
    #: How much the probe's Brier score must rise under this split. At 0 the split always counts.
    threshold: float = 0
    role: Role = "key"


class Likeness:
    """Distances between pairs of rows: one for each input column, and a last for the label."""

    def __init__(self, inputs: Sequence[Column], y: Labels) -> None:
        self.names, self.y = np.array([column.name for column in inputs]), y
        self.scores = np.empty((len(y), len(inputs)), np.float32)
        for j, column in enumerate(inputs):
            counts = np.bincount(column.ranks + 1)
            middles = (np.cumsum(counts) - counts / 2)[column.ranks + 1]
            self.scores[:, j] = middles / (2**0.5 * middles.std() + 1e-9)
        self.has_numeric_values = any(column.ranks.max() >= 2 * _FEW for column in inputs)
        self.by_chance = 1 - np.sum((np.bincount(y) / len(y)) ** 2) + 1e-9

    def distance(self, a: Indices, b: Indices) -> tuple[Floats, Floats]:
        """Return the mean distances of rows `a` from rows `b`, and the variances of those means.

        Unrelated rows have a mean distance of 1.
        """
        squares = self.scores.take(a, axis=0)
        squares -= self.scores.take(b, axis=0)
        squares *= squares
        labels = (self.y[a] != self.y[b]) / self.by_chance
        means = np.append(np.einsum("ij->j", squares) / len(a), labels.mean())
        fourth = np.append(np.einsum("ij,ij->j", squares, squares), labels @ labels) / len(a)
        return means, np.maximum(fourth - means**2, 0) / len(a)

    def jump(self, rows: Indices, near: Indices, far: Indices) -> tuple[Floats, Floats]:
        """Return each column's jump, and the mean distances of `rows` from `near`.

        The jump is how much closer `rows` are to `near` than to `far`, or 0 if not significant.
        """
        (close, one), (apart, other) = self.distance(rows, near), self.distance(rows, far)
        sigmas = np.append(np.full(len(self.names), _SIGMAS), _LABEL_SIGMAS)
        heights = np.minimum(apart, 1) - close
        return heights * (heights > sigmas * np.sqrt(one + other)), close

    def drifts(self, time: Indices) -> bool:
        """Return whether stretches of time differ beyond chance, in the label or an input.

        A column that time almost determines is just a clock, and does not count.
        """
        counts = np.bincount(time)
        stretch = ((np.cumsum(counts) - counts) * _STRETCHES // len(time))[time]
        sizes = np.bincount(stretch)
        freedom = np.count_nonzero(sizes) - 1
        for values in (*self.scores.T, self.y == np.bincount(self.y).argmax()):
            centred = values - values.mean()
            between = np.sum(np.bincount(stretch, centred) ** 2 / np.maximum(sizes, 1))
            share = between / (centred @ centred + 1e-9)
            if share < 0.9 and special.chdtrc(freedom, share * len(time)) < _FALSE_DRIFT / len(
                self.names
            ):
                return True
        return False


def group_candidates(
    columns: Sequence[Column], likeness: Likeness, random: np.random.Generator
) -> list[Candidate]:
    """Return the likeliest group columns, where rows of one value are more alike than of the next.

    That tells an identifier from an age, whose next value is nearly as good as the same.
    """
    found, shuffled = [], random.permutation(len(likeness.y))
    repeating = [column for column in columns if column.name and _has_sets(column)]
    repeating.sort(key=lambda column: (not column.hint, column.form == "real"))
    for column in repeating[:_MOST_TRIED]:
        if nominee := _as_groups(column, likeness, shuffled, random):
            found.append(nominee)
    if any(candidate.role == "owner" for _, candidate in found):  # then a measurement is no group
        measured = {one.name for one in columns if one.form != "text" and not one.is_serial}
        found = [(k, c) for k, c in found if c.role != "category" or c.column not in measured]
    found.sort(key=lambda nominee: nominee[0], reverse=True)
    return [candidate for _, candidate in found[:_MOST_GROUPS]]


def _sizes(column: Column) -> Indices:
    return np.bincount(column.ranks[column.ranks >= 0], minlength=1)


def _effective_sets(sizes: Indices) -> float:
    """Return the effective number of sets: how many of equal size would hold as many pairs."""
    return float(sizes.sum() ** 2 / max(sizes @ sizes, 1))


def _has_sets(column: Column) -> bool:
    sizes = _sizes(column)
    repeats = (sizes.sum() - len(sizes)) / len(column.ranks)
    if column.hint == "owner":
        return bool(repeats >= 0.02)
    enough = _MANY if column.form == "real" else _FEW
    return bool(repeats >= 0.1 and _effective_sets(sizes) >= enough)


def _as_groups(
    column: Column, likeness: Likeness, shuffled: Indices, random: np.random.Generator
) -> tuple[tuple[float, ...], Candidate] | None:
    """Return a sort key and a column's candidate, or None. `shuffled` is a permutation of rows."""
    ranks, sizes = column.ranks, _sizes(column)
    codes = np.where(ranks < 0, len(sizes) + np.cumsum(ranks < 0) - 1, ranks)
    if column.hint == "owner" and len(sizes) >= _FEW:
        return (2, -_effective_sets(sizes)), Candidate("groups", column.name, codes, role="owner")

    # A set with nearly all of a class, as the day that a study ended, leaves none to learn from.
    largest = np.bincount(likeness.y[ranks == sizes.argmax()], minlength=likeness.y.max() + 1)
    if np.any(largest > np.maximum(0.9 * np.bincount(likeness.y), _SMALL_SET)):
        return None

    keys = (ranks + 1).astype(np.min_scalar_type(len(sizes)))  # small ones are sorted by radix
    order = shuffled[np.argsort(keys[shuffled], kind="stable")][np.count_nonzero(ranks < 0) :]
    starts = np.cumsum(sizes) - sizes
    place = np.arange(len(order)) - starts[ranks[order]]
    # A crowded value, such as 0, must not outvote the rest.
    paired = np.flatnonzero((place > 0) & (place <= 2 * np.median(sizes[sizes > 1])))
    paired = random.permutation(paired)[:_MOST_PAIRS]
    rows, same, anyone = order[paired], order[paired - 1], random.choice(order, len(paired))
    beside = np.abs(ranks[rows] + random.choice([-1, 1], len(rows)))
    beside[beside == len(sizes)] -= 2
    far = (
        anyone if column.form == "text" else order[starts[beside] + random.integers(sizes[beside])]
    )
    heights, close = likeness.jump(rows, same, far)
    others = np.append(likeness.names != column.name, True)
    height, alike = heights[others].max(), np.maximum(1 - close[others], 0).sum()

    is_code, is_many = column.form != "real", _effective_sets(sizes) >= _MANY
    is_regular = is_code and _are_regular(sizes)
    # Such sets are identifiers even if they are numbered by arm, so that the next is alike too.
    if is_regular and (height >= _STRONG or likeness.jump(rows, same, anyone)[0][-1] >= _WEAK):
        return (1.5, alike), Candidate("groups", column.name, codes)
    if height < _WEAK and column.is_input:
        return None
    plain = _PLAIN if column.form == "text" and sizes.mean() <= _SMALL_SET else _STRONG
    role: Role = "trait" if is_many else "category"
    if not column.is_input or (is_many and is_code and height >= plain):
        is_key = not column.is_input or column.form == "text" or column.is_serial
        is_key = is_key or _has_blocks(column, likeness.y)
        role = "key" if is_key else "code"
    rank = role in ("key", "code"), is_many, alike * sizes[sizes > 1].sum(), is_code, height
    threshold = {"category": _MUCH, "trait": 2 * _SOME}.get(role, _SOME)
    return rank, Candidate("groups", column.name, codes, threshold, role)


def _has_blocks(column: Column, y: Labels) -> bool:
    """Return whether the labels come in a few blocks along a column, as in a trial's arms."""
    return _is_sorted(y[np.lexsort([y, column.ranks])])


def _is_sorted(y: Labels) -> bool:
    return bool(np.count_nonzero(np.diff(y)) < 3 * (y.max() + 1))


def _are_regular(sizes: Indices) -> bool:
    """Return whether there are many small sets, with sizes more equal than sampling gives."""
    spread, count = sizes.var() / sizes.mean(), len(sizes)
    are_equal = spread <= 0.5 and special.chdtr(count - 1, count * spread) < 1e-4
    return bool(count >= 20 and 1.5 <= sizes.mean() <= _SMALL_SET and are_equal)


def dated_candidates(columns: Sequence[Column], likeness: Likeness) -> list[Candidate]:
    """Return the splits by date columns. One along which the table drifts has a threshold of 0."""
    found = []
    for column in _timed(columns):
        name: str | None = column.name
        codes = column.ranks + 1
        is_dated = column.hint == "date" or (
            column.hint == "calendar" and np.diff(codes).min() >= 0
        )
        if is_dated and has_past(likeness.y[np.argsort(codes, kind="stable")]):
            threshold = 0 if likeness.drifts(codes) else _SOME
            if column.hint == "calendar":  # the file's own order is at least as fine
                name, codes = None, np.arange(len(codes))
            found.append(Candidate("time", name, codes, threshold))
    return found[:_MOST_DATES]


def is_in_time_order(columns: Sequence[Column]) -> bool:
    """Return whether a table is sorted by a date, or by a year or the like."""
    dated = (column for column in _timed(columns) if column.hint in ("date", "calendar"))
    return any(np.mean(np.diff(column.ranks) < 0) < 0.01 for column in dated)


def _timed(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that may be times or row numbers, the most nearly sorted first."""
    timed = [
        column
        for column in columns
        if column.hint and column.form != "text" and np.mean(column.ranks < 0) <= 0.2
        if column.ranks.max() >= _FEW
    ]
    return sorted(timed, key=lambda column: -abs(np.mean(np.sign(np.diff(column.ranks)))))


def has_past(y: Labels) -> bool:
    """Return whether the first half of the labels has the classes of most of the second half.

    Each half must also have more than one class.
    """
    past, later = y[: len(y) // 2], y[len(y) // 2 :]
    return bool(np.ptp(past) and np.ptp(later) and np.isin(later, past).mean() > 0.7)


def order_candidate(
    columns: Sequence[Column],
    likeness: Likeness,
    groups: Indices | None,
    random: np.random.Generator,
) -> Candidate | None:
    """Return a split for an undated order whose neighbouring rows are alike, or None.

    Neighbours count only if they are from different `groups`.
    """
    n = len(likeness.y)
    orders: list[tuple[str | None, Indices]] = [
        (column.name, column.ranks + 1)
        for column in _timed(columns)
        if column.name and column.hint != "date"
        if column.ranks.max() >= (_MANY if column.hint in ("calendar", "time") else n - 1)
    ]
    for name, codes in [*orders[:_MOST_ORDERS], (None, np.arange(n))]:
        order = np.lexsort([random.random(n), codes])
        wandering, has_runs = _neighbours(order, likeness, groups, random)
        if not has_past(likeness.y[order]):
            if wandering > (_PLAIN if has_runs else 0.6):  # a recording, whose classes come late
                return Candidate("groups", None, np.argsort(order) * _STRETCHES // n, _SOME)
        elif wandering > _PLAIN or has_runs:
            return Candidate("time", name, codes, 0 if wandering > _PLAIN else _SOME)
    return None


def _neighbours(
    order: Indices, likeness: Likeness, groups: Indices | None, random: np.random.Generator
) -> tuple[float, bool]:
    """Compare neighbours with rows a fortieth of the table apart.

    Sorting by a predictor or by the label makes both kinds of pair alike. Return the share of the
    columns that wander as in a recording, and whether some column has runs, in a table that is
    neither sorted by its label nor a mere list of its categories' combinations.
    """
    n, y = len(order), likeness.y[order]
    places = np.arange(n - n // 40 - 8)
    if groups is not None:
        places = places[groups[order[places]] != groups[order[places + 1]]]
    if len(places := random.permutation(places)[:_MOST_PAIRS]) < _MANY:
        return 0, False
    rows, near = order[places], order[places + 1]
    far = order[places + random.integers(n // 80 + 4, n // 40 + 8, len(places))]
    heights, close = (part[:-1] for part in likeness.jump(rows, near, far))
    steps = likeness.scores[near] - likeness.scores[rows]
    turns = np.minimum((steps > 0).mean(axis=0), (steps < 0).mean(axis=0))
    wanders = (turns >= _PLAIN) & (close <= _PLAIN) & (heights >= close)
    if np.any((turns == 0) & (np.mean(steps != 0, axis=0) > 0.5)):  # it is sorted by a measurement
        along = (places - places.mean()) / places.std() @ likeness.scores[rows] / len(rows)
        wanders &= 2**0.5 * abs(along) < 0.8  # a column that is correlated with it just follows
    # A second key of the sorting has runs too, but nearly all its steps go one way.
    is_key = turns < 0.15 * np.mean(steps != 0, axis=0)
    has_runs = wanders.any() or np.any(heights[~is_key] >= _PLAIN)
    return float(wanders.mean()), bool(
        has_runs and likeness.has_numeric_values and not _is_sorted(y)
    )
