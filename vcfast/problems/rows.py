"""The base of the problems made of a user's rows: their labels, numeric matrix and scaling."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import checks
from vcfast._utils.types import Floats, Indices, Labels, Settings, is_sparse
from vcfast.learners import Learner
from vcfast.problems.base import Problem
from vcfast.problems.labels import class_codes, warn_of_index_order
from vcfast.problems.preprocessing import Numbers, as_numbers, z_scores
from vcfast.samples import Examples, column_limits
from vcfast.streams import Streams, Use
from vcfast.user_data import UserData, category_columns, column_names, private_copy, shape_of

SCALES = ("auto", "standard", "none")


class Rows(Problem):
    """Labelled rows. A subclass defines how trials draw from them."""

    #: Whether `prepare` has z-scored the rows.
    is_scaled = False
    #: The number of each row's group, if the rows have groups.
    groups: Indices | None = None
    #: The rows whose means and deviations give the z-scores, if not all.
    _scaled_by: Indices | None = None

    def __init__(self, X: Any, y: ArrayLike, scale: str, positive: Any, impute: str | None) -> None:
        X = private_copy(X)
        rows, *others = shape_of(X)
        self.d = math.prod(others)
        self.labels, self.positive, user_labels = self._class_codes(y, rows, positive)
        self.n_classes = max(2, int(self.labels.max()) + 1)
        warn_of_index_order(X, y)
        self._data = UserData(X, user_labels, self.labels)
        #: Whether the user wrote the labels as -1 and +1, which become the codes 0 and 1.
        self.has_signed_labels = self._data.classes.tolist() == [-1, 1]
        #: What the examples carry for an estimator, once the table is prepared for one.
        self._offered: UserData | None = None
        self.scale = checks.choice("scale", scale, SCALES)
        self.impute = None if impute is None else checks.choice("impute", impute, ["median"])

    def contents(self) -> Any:
        """Return the problem's contents, with a hash of the column names, types and labels."""
        return super().contents(), self._data.typed_digest

    def __repr__(self) -> str:
        rows, *others = shape_of(self._data.X)
        return (
            f"<{type(self).__name__} of {rows:,} rows, {math.prod(others):,} columns and "
            f"{self.n_classes:,} classes>"
        )

    def _class_codes(
        self, y: ArrayLike, rows: int, positive: Any
    ) -> tuple[Labels, list[Any] | None, Any]:
        return class_codes(y, rows, positive)

    @cached_property
    def _numbers(self) -> Numbers:
        return as_numbers(self._data, self.impute)

    @property
    def matrix(self) -> Floats:
        """The rows as floats, with categories one-hot encoded. Setting it replaces the user's X."""
        return self._numbers.matrix

    @matrix.setter
    def matrix(self, matrix: Floats) -> None:
        names = self.columns if matrix.shape == self.matrix.shape else None
        self._data, self._numbers = replace(self._data, X=matrix), Numbers(matrix, names)
        self.d, self.columns = matrix.shape[1], names

    @cached_property
    def columns(self) -> tuple[Any, ...] | None:
        """The names of the matrix's columns, if X has any."""
        return self._numbers.names

    @property
    def class_names(self) -> list[str]:
        """Each class's label as text."""
        if self._data.y is None:
            positive = ", ".join(map(str, self.positive or ()))
            return [f"not {positive}", positive]
        return [str(label) for label in self._data.classes]

    @property
    def input_names(self) -> Sequence[Any] | None:
        """The names of the columns that a learner gets, whether encoded or original."""
        return self.columns or column_names(self._data.X)

    @property
    def inputs(self) -> Any:
        """The user's X."""
        return self._data.X

    @property
    def original_labels(self) -> Any:
        """The user's y, or the codes where several labels make up a class."""
        return self.labels if self._data.y is None else self._data.y

    def has_missing(self) -> bool:
        """Return whether a dense X has a missing value; False for a sparse X."""
        import pandas as pd

        return not is_sparse(self.inputs) and bool(np.any(pd.isna(np.asarray(self.inputs))))

    def imputed(self) -> Self:
        """Return the problem as with ``impute="median"``, or unchanged if X is sparse."""
        if is_sparse(self.inputs):
            return self
        ready = copy.copy(self)
        ready.impute, ready._numbers = "median", as_numbers(self._data, "median")
        ready.columns, ready.d = ready._numbers.names, ready.matrix.shape[1]
        return ready

    def prepare(self, learner: Learner) -> Self:
        """Return the problem with numeric rows, or the original rows for an estimator."""
        self._data_settings  # noqa: B018  # they describe the original values, so cache them now
        if not learner.needs.raw_inputs:
            return self._clipped(learner)._as_numbers(learner.needs.scaling)
        # A subclass's own `draw` works on the matrix.
        if self.scale == "standard" or self.impute or not checks.is_builtin(self.draw):
            if is_sparse(self._data.X):
                raise ValueError(
                    "scale='standard' and impute would make the sparse X dense: leave them out, "
                    "and put a scaler or an imputer in the estimator's pipeline"
                )
            ready = self._as_numbers(wants_scaling=False)
        else:
            ready = copy.copy(self)
            ready._numbers, ready.columns = Numbers(np.empty((len(self.labels), 0)), None), None
        ready._offered = ready._data
        return ready

    def _clipped(self, learner: Learner) -> Self:
        return self

    def _as_numbers(self, wants_scaling: bool) -> Self:
        scaled = self.scale == "standard" or (self.scale == "auto" and wants_scaling)
        matrix = z_scores(self.matrix, self._scaled_by) if scaled else self.matrix
        ready = copy.copy(self)
        ready.matrix, ready.is_scaled = matrix, scaled
        return ready

    @cached_property
    def _data_settings(self) -> Settings:
        # The hash reads categories that are numbers as numbers, so those are named beside it.
        categories = category_columns(self._data.X)
        named = {"categories": categories} if categories else {}
        return {"data": self._data.digest(self.groups), **named}

    def _settings(self, **drawing: Any) -> Settings:
        unusual = {"impute": self.impute, "classes": self.n_classes > 2 and self.n_classes}
        given = {name: value for name, value in unusual.items() if value}
        return {**self._data_settings, **drawing, "scale": self.scale, **given}

    def _examples(self, rows: Indices) -> Examples:
        return self._labelled(rows, self.labels[rows])

    def _labelled(self, rows: Indices, labels: Labels) -> Examples:
        return Examples(self.matrix, rows, labels, self.columns, self._offered, self.n_classes)

    def draw_centres(self, streams: Streams, m: int) -> Floats:
        """Draw centres uniformly in the box that the rows occupy."""
        share = streams.uniform(Use.CENTRES, m, self.d)
        low, high = column_limits(self.matrix)
        return np.asarray((1 - share) * low + share * high)
