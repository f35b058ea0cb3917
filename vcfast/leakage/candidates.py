"""Groups and orders whose rows are more alike than a smooth dependence would make them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from vcfast._utils.types import Floats, Indices, Labels

#: A jump in likeness counts from so many standard errors, in a column and in the label.
_SIGMAS, _LABEL_SIGMAS = 5, 3
#: The chance that a table without drift shows some.
_FALSE_DRIFT = 0.01
#: A jump's heights, where unrelated rows differ by 1.
_WEAK, _PLAIN, _STRONG = 0.1, 0.25, 0.5
#: The numbers of equal sets that a column is worth, from which it has many, and enough.
_MANY, _FEW = 30, 8
#: A patient has up to so many rows, where a category has more.
_SMALL_SET = 15
#: Losses in the probe's Brier score.
_SOME, _MUCH = 0.01, 0.05
#: An order is cut into so many stretches, to compare them or to take them as groups.
_STRETCHES = 20
_MOST_PAIRS, _MOST_TRIED, _MOST_GROUPS, _MOST_DATES, _MOST_ORDERS = 1000, 150, 3, 2, 5


Form = Literal["text", "whole", "real"]
#: A "date" is a moment, a "calendar" column counts years or days, and a "time" may be a duration.
Hint = Literal["owner", "identifier", "date", "calendar", "time", ""]
#: What a group's column is. A "key" only names the sets, and is no input; so is an "owner", whose
#: name says so. A "trait" is an input that the sets happen to have. A "code" is a number that the
#: probe must tell as one or the other. A "category" counts only if the other columns leak too.
Role = Literal["owner", "key", "code", "trait", "category"]


class Column(NamedTuple):
    """One of a table's columns, whether or not it is an input."""

    name: str
    #: The rank of each row's value, and -1 where it is missing. Text has no order.
    ranks: Indices
    form: Form
    is_input: bool
    #: What its name or its values say that it holds.
    hint: Hint = ""
    #: Whether its values are nearly all the whole numbers from its least to its greatest.
    is_serial: bool = False


class Candidate(NamedTuple):
    """A way to split, by each row's group or by the rank of its time."""

    by: Literal["groups", "time"]
    #: None for the rows' own order, and for what has no name.
    column: str | None
    codes: Indices
    #: How much the probe must lose under it, in the Brier score. At 0 it counts in any case.
    threshold: float = 0
    role: Role = "key"


class Likeness:
    """Compares pairs of rows in each column, and last in the label."""

    def __init__(self, inputs: Sequence[Column], y: Labels) -> None:
        self.names, self.y = np.array([column.name for column in inputs]), y
        self.scores = np.empty((len(y), len(inputs)), np.float32)
        for j, column in enumerate(inputs):
            counts = np.bincount(column.ranks + 1)
            middles = (np.cumsum(counts) - counts / 2)[column.ranks + 1]
            self.scores[:, j] = middles / (2**0.5 * middles.std() + 1e-9)
        self.has_amounts = any(column.ranks.max() >= 2 * _FEW for column in inputs)
        self.by_chance = 1 - np.sum((np.bincount(y) / len(y)) ** 2) + 1e-9

    def distance(self, a: Indices, b: Indices) -> tuple[Floats, Floats]:
        """Give the mean distances, which are 1 for unrelated rows, and their variances."""
        squares = self.scores.take(a, axis=0)
        squares -= self.scores.take(b, axis=0)
        squares *= squares
        labels = (self.y[a] != self.y[b]) / self.by_chance
        means = np.append(np.einsum("ij->j", squares) / len(a), labels.mean())
        fourth = np.append(np.einsum("ij,ij->j", squares, squares), labels @ labels) / len(a)
        return means, np.maximum(fourth - means**2, 0) / len(a)

    def jump(self, rows: Indices, near: Indices, far: Indices) -> tuple[Floats, Floats]:
        """Give how much more alike near pairs surely are than farther ones, and their distance."""
        (close, one), (apart, other) = self.distance(rows, near), self.distance(rows, far)
        sigmas = np.append(np.full(len(self.names), _SIGMAS), _LABEL_SIGMAS)
        heights = np.minimum(apart, 1) - close
        return heights * (heights > sigmas * np.sqrt(one + other)), close

    def drifts(self, time: Indices) -> bool:
        """Whether stretches of time differ beyond chance, in a column that is not just a clock."""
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
    """List the likeliest columns in which rows of one value are more alike than of the next.

    That tells an identifier from an age, whose next value is nearly as good as the same.
    """
    found, mixed = [], random.permutation(len(likeness.y))
    repeating = [column for column in columns if column.name and _has_sets(column)]
    repeating.sort(key=lambda column: (not column.hint, column.form == "real"))
    for column in repeating[:_MOST_TRIED]:
        if nominee := _as_groups(column, likeness, mixed, random):
            found.append(nominee)
    if any(candidate.role == "owner" for _, candidate in found):  # then a measurement is no group
        measured = {one.name for one in columns if one.form != "text" and not one.is_serial}
        found = [(k, c) for k, c in found if c.role != "category" or c.column not in measured]
    found.sort(key=lambda nominee: nominee[0], reverse=True)
    return [candidate for _, candidate in found[:_MOST_GROUPS]]


def _sizes(column: Column) -> Indices:
    return np.bincount(column.ranks[column.ranks >= 0], minlength=1)


def _worth(sizes: Indices) -> float:
    """Count the sets of one size that would hold as many pairs."""
    return float(sizes.sum() ** 2 / max(sizes @ sizes, 1))


def _has_sets(column: Column) -> bool:
    sizes = _sizes(column)
    repeats = (sizes.sum() - len(sizes)) / len(column.ranks)
    if column.hint == "owner":
        return bool(repeats >= 0.02)
    enough = _MANY if column.form == "real" else _FEW
    return bool(repeats >= 0.1 and _worth(sizes) >= enough)


def _as_groups(
    column: Column, likeness: Likeness, mixed: Indices, random: np.random.Generator
) -> tuple[tuple[float, ...], Candidate] | None:
    """Give a column's candidate, with the key to rank it by. `mixed` is the rows, shuffled."""
    ranks, sizes = column.ranks, _sizes(column)
    codes = np.where(ranks < 0, len(sizes) + np.cumsum(ranks < 0) - 1, ranks)
    if column.hint == "owner" and len(sizes) >= _FEW:
        return (2, -_worth(sizes)), Candidate("groups", column.name, codes, role="owner")

    # A set with nearly all of a class, as the day that a study ended, leaves none to learn from.
    largest = np.bincount(likeness.y[ranks == sizes.argmax()], minlength=likeness.y.max() + 1)
    if np.any(largest > np.maximum(0.9 * np.bincount(likeness.y), _SMALL_SET)):
        return None

    keys = (ranks + 1).astype(np.min_scalar_type(len(sizes)))  # small ones are sorted by radix
    order = mixed[np.argsort(keys[mixed], kind="stable")][np.count_nonzero(ranks < 0) :]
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

    is_code, is_many = column.form != "real", _worth(sizes) >= _MANY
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
    """Whether the labels come in a few blocks along a column, as a trial's arms are numbered."""
    return _is_sorted(y[np.lexsort([y, column.ranks])])


def _is_sorted(y: Labels) -> bool:
    return bool(np.count_nonzero(np.diff(y)) < 3 * (y.max() + 1))


def _are_regular(sizes: Indices) -> bool:
    """Whether there are many small sets, whose sizes are more equal than sampling gives."""
    spread, count = sizes.var() / sizes.mean(), len(sizes)
    are_equal = spread <= 0.5 and special.chdtr(count - 1, count * spread) < 1e-4
    return bool(count >= 20 and 1.5 <= sizes.mean() <= _SMALL_SET and are_equal)


def dated_candidates(columns: Sequence[Column], likeness: Likeness) -> list[Candidate]:
    """List the columns of dates. One counts in any case if the table changes along it."""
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
    """Whether a table is sorted by a date, or by a year or the like."""
    dated = (column for column in _timed(columns) if column.hint in ("date", "calendar"))
    return any(np.mean(np.diff(column.ranks) < 0) < 0.01 for column in dated)


def _timed(columns: Sequence[Column]) -> list[Column]:
    """List what may be a time or a row's number, those first that the file follows best."""
    timed = [
        column
        for column in columns
        if column.hint and column.form != "text" and np.mean(column.ranks < 0) <= 0.2
        if column.ranks.max() >= _FEW
    ]
    return sorted(timed, key=lambda column: -abs(np.mean(np.sign(np.diff(column.ranks)))))


def has_past(y: Labels) -> bool:
    """Whether the first half of the rows has the classes of most of the second, and some change."""
    past, later = y[: len(y) // 2], y[len(y) // 2 :]
    return bool(np.ptp(past) and np.ptp(later) and np.isin(later, past).mean() > 0.7)


def order_candidate(
    columns: Sequence[Column],
    likeness: Likeness,
    groups: Indices | None,
    random: np.random.Generator,
) -> Candidate | None:
    """Find an order without dates in which neighbours are alike, even from different `groups`."""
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

    Sorting by a predictor or by the label makes both kinds of pair alike. Give the share of the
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
    return float(wanders.mean()), bool(has_runs and likeness.has_amounts and not _is_sorted(y))
