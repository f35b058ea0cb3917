"""A user's rows, split afresh in each trial."""

import copy
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import checks, hashing
from vcfast._utils.types import Flags, Indices, Settings
from vcfast.learners import Learner
from vcfast.learners.svm import is_separable
from vcfast.problems.base import behaves_as
from vcfast.problems.duplicates import find_duplicates, joined
from vcfast.problems.labels import group_numbers, time_ranks
from vcfast.problems.preprocessing import usual_limits
from vcfast.problems.rows import Rows
from vcfast.problems.splits import SAMPLINGS, GroupSplit, RowSplit, Split, TimeSplit, UnitSplit
from vcfast.samples import Sample, SamplingDesign, column_limits
from vcfast.streams import Streams
from vcfast.theory import Fact
from vcfast.user_data import shape_of

_TEST_SHARE = 0.25  # the default `test_size`
_TEST_SHARE_IN_TIME = 0.1  # the default with `time`


class Table(Rows):
    """A data set. Each trial holds some rows out to test on, and trains on the others.

    Duplicate rows stay on one side of each split. A table does not look for groups or an order in
    time, as `plan` does. Read more in :doc:`the guide </guides/tables>`.

    Parameters
    ----------
    X : array, DataFrame, sparse matrix or list
        A row for each example. An estimator gets its rows as they are. A built-in learner gets
        numbers, with a one-hot column for each category but the first.
    y : array-like of shape (rows,)
        Labels of any kind. More than two are as many classes, coded from 0 in sorted order, unless
        `positive` makes them two.
    test_size : int or float, optional
        The test rows of a trial, as a count or a share. By default 0.25, or 0.1 with `time`.
    sampling : {"shuffle", "balanced", "stratified", "replacement", "groups"}, optional
        How test and training rows are drawn.

        - "shuffle", the default: at random, without replacement.
        - "stratified": the same, keeping the class shares at every size.
        - "balanced": the same, from each class in turn.
        - "replacement": with replacement.
        - "groups": a whole group at a time, as a study recruits patients.
    scale : {"auto", "standard", "none"}
        "standard" z-scores each column over the whole table, without looking at labels. "auto"
        does so for the built-in linear learners, after it has clipped the extreme cells, and
        leaves any other learner its raw inputs.
    groups : array-like of shape (rows,) or (rows, columns), optional
        Rows with equal values here are a group. Whole groups are held out until `test_size` is
        reached, and `sampling` is "shuffle" or "groups". A group that is far larger than the others
        is only trained on.
    time : array-like of shape (rows,), optional
        Numbers or dates. Each trial cuts the later half of the rows at some time, tests on the rows
        that follow, and trains on the latest before it. With `groups`, it tests only new ones.
    positive : label or list of labels, optional
        Class 1, against all the rest. Of two labels, it is by default the one that sorts last.
    impute : {None, "median"}
        "median" fills a missing number with its column's median over the whole table, adds a
        missing indicator, and treats a missing category as one more category. An estimator then
        gets numbers too.
    """

    #: How many cells `prepare` has clipped.
    clipped = 0
    #: Where ranges are for a period to come, its rows as a share of the table's.
    future_share: float | None = None

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        *,
        test_size: float | None = None,
        sampling: str | None = None,
        scale: str = "auto",
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        positive: Any = None,
        impute: str | None = None,
    ) -> None:
        super().__init__(X, y, scale, positive, impute)
        rows = len(self.labels)
        #: The user's choices. None leaves one to `plan`.
        self.chosen_sampling, self._chosen_test_size = sampling, test_size
        self.has_positive = positive is not None
        if sampling is not None:
            checks.choice("sampling", sampling, SAMPLINGS)
        if groups is not None and sampling not in (None, "shuffle", "groups"):
            raise ValueError(
                f"sampling must be 'shuffle' with groups, or 'groups', not {sampling!r}"
            )
        self._arrange(
            sampling,
            None if groups is None else group_numbers(groups, rows),
            None if time is None else time_ranks(time, rows),
        )

    def _arrange(self, sampling: str | None, groups: Indices | None, time: Indices | None) -> None:
        """Find the duplicate rows, and set up the split."""
        if time is not None and sampling is not None:
            raise ValueError(
                f"sampling {sampling!r} cannot go with time, which trains on the latest rows"
            )
        if groups is None and sampling == "groups":
            raise ValueError("sampling 'groups' needs groups: each row's patient, speaker or site")
        labels, how, size = self.labels, sampling or "shuffle", self._chosen_test_size
        self.groups, self.time, self.sampling = groups, time, how if time is None else "time"
        default_size = _TEST_SHARE if time is None else _TEST_SHARE_IN_TIME
        self.test_size = _test_rows(default_size if size is None else size, len(labels))
        duplicate_ids = find_duplicates(self._data.X, labels, groups)
        #: How many rows are duplicates of an earlier one.
        self.duplicates = 0 if duplicate_ids is None else len(labels) - int(duplicate_ids.max()) - 1
        self._duplicate_ids = duplicate_ids
        self._units = units = joined(groups, duplicate_ids)
        self._split: Split
        if time is not None:
            self._split = TimeSplit(time, self.test_size, units)
        elif units is None:
            self._split = RowSplit(labels, how, self.test_size)
        elif how in ("stratified", "balanced") or (how == "shuffle" and groups is None):
            self._split = UnitSplit(labels, how, self.test_size, units)
        else:
            self._split = GroupSplit(labels, how, self.test_size, units, size is None or size < 1)
        self.test_rows, self.max_size = self._split.test_rows, self._split.max_size
        plain = self.sampling == "shuffle" and units is None and behaves_as(self, Table)
        self.facts = frozenset({Fact.TABLE, Fact.INDEPENDENT} if plain else {Fact.TABLE})

    def rearranged(
        self, X: Any, sampling: str | None, groups: Indices | None, time: Indices | None
    ) -> Self:
        """Return the table with other columns, and split in another way."""
        ready = copy.copy(self)
        vars(ready).pop("_data_settings", None)
        if X is not self._data.X:
            vars(ready).pop("_numbers", None)
            vars(ready).pop("columns", None)
            ready._data, ready.d = replace(self._data, X=X), shape_of(X)[1]
        ready._arrange(sampling, groups, time)
        return ready

    @property
    def first_duplicates(self) -> Indices:
        """For each row, the position of the first row that it duplicates, or else its own."""
        if self._duplicate_ids is None:
            return np.arange(len(self.labels))
        return np.asarray(np.unique(self._duplicate_ids, return_index=True)[1][self._duplicate_ids])

    @property
    def tested(self) -> Flags:
        """The rows that some trial may test on."""
        return self._split.tested

    def sampling_design(self) -> SamplingDesign:
        """Return the design of the tested rows: their classes, groups, duplicates and periods."""
        rows = int(self.tested.sum())
        counts = np.bincount(self.labels[self.tested], minlength=self.n_classes).clip(min=1)
        units = float(rows)
        if self._units is not None:
            units = rows**2 / float(np.sum(np.bincount(self._units[self.tested]) ** 2))
        periods = self._split.periods if isinstance(self._split, TimeSplit) else 0
        # A future period's sampling error adds to the table's, which lowers the effective size.
        worth = 1 / (1 + 1 / self.future_share) if self.future_share else 1
        distinct = max(1, round(worth * rows * (1 - self.duplicates / len(self.labels))))
        units = max(1, min(units, worth * rows))
        return SamplingDesign(
            self._split.held_out, units, tuple(counts.tolist()), distinct, periods
        )

    def _clipped(self, learner: Learner) -> Self:
        """Return the table with extreme cells clipped, lest they flatten the others' z-scores.

        A learner that must fit every row gets the table unclipped, if clipping would make the
        classes inseparable.
        """
        if not (learner.needs.scaling and self.scale == "auto"):
            return self
        matrix, (low, high) = self.matrix, usual_limits(self.matrix)
        least, most = column_limits(matrix)
        if np.all((low <= least) & (most <= high)):
            return self
        checks.require_memory("the clipped table", matrix.nbytes)
        ready = copy.copy(self)
        ready._numbers = self._numbers._replace(matrix=np.clip(matrix, low, high))
        ready.clipped = int(np.count_nonzero(ready.matrix != matrix))
        separates = Fact.CONSISTENT in learner.theory(learner.n_features(self.d)).facts
        return self if separates and self._is_separable() and not ready._is_separable() else ready

    def _is_separable(self) -> bool:
        everything = np.arange(len(self.labels))[None]
        return self.n_classes == 2 and is_separable(self._as_numbers(True)._examples(everything))

    def settings(self) -> Settings:
        """Return the options of the split and the scaling, with a hash in place of the rows."""
        unusual = {
            "order": self.time is not None and hashing.digest(self.time),
            "copies": self.duplicates,
            "untested_rows": self.time is None and int(np.sum(~self.tested)),
            "clipped_cells": self.clipped,
        }
        given = {name: value for name, value in unusual.items() if value}
        return self._settings(test_size=self.test_size, sampling=self.sampling, **given)

    def draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        """Choose each trial's test rows, then n others."""
        test = self._split.test(streams)
        train = self._split.training(streams, n, test)
        return Sample(self._examples(train), self._examples(test) if with_test else None)


def _test_rows(test_size: Any, rows: int) -> int:
    if (
        isinstance(test_size, Real)
        and not isinstance(test_size, int | np.integer)
        and test_size <= 1
    ):
        count = max(1, round(rows * checks.real("test_size", test_size, 0, 1, closed=False)))
    else:
        count = checks.whole("test_size, unless it is a share below 1,", test_size)
    if count >= rows:
        raise ValueError(f"test_size takes {count:,} of {rows:,} rows and leaves none to train on")
    return count
