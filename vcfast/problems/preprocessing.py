"""Turn a user's table into finite numbers: one-hot encoding, median imputation and z-scores."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from vcfast import exceptions
from vcfast._utils import checks
from vcfast._utils.types import Flags, Floats, Indices, is_pandas, is_sparse
from vcfast.samples import column_limits
from vcfast.user_data import UserData, as_floats, category_columns, column_names, shape_of

MOST_CATEGORIES = 1000
#: A column of text with more values than this may be something else than categories.
_MANY_VALUES = 20
#: This many rows tell a column's percentiles well enough.
_ROWS_FOR_LIMITS = 4000


class Numbers(NamedTuple):
    """A matrix, with its columns' names where the table has any."""

    matrix: Floats
    names: tuple[Any, ...] | None


class _Column(NamedTuple):
    name: Any
    #: Numeric values, or each row's index among the `levels`.
    values: Floats | Indices
    missing: Flags
    levels: Sequence[Any] | None = None


def as_numbers(data: UserData, impute: str | None) -> Numbers:
    """Return the matrix that a built-in learner trains on, or raise and name the bad columns."""
    X, names = data.X, column_names(data.X)
    shape = shape_of(X)
    if len(shape) != 2:
        raise ValueError(
            f"X must be 2-D, of shape (rows, columns), not {shape}: only an estimator takes others"
        )
    if not (isinstance(X, np.ndarray) and X.dtype == float):
        checks.require_memory("X as a dense table of numbers", 8 * shape[0] * shape[1])
    if is_sparse(X):
        return as_numbers(UserData(X.toarray(), data.y, data.codes), impute)
    if data.is_plain:
        return Numbers(as_floats(X), None if names is None else tuple(names))

    columns = [column for column in _read_columns(X, impute) if not column.missing.all()]
    features = [feature for column in columns for feature in _features(column)]
    # Missing indicators come last, so that a numeric table keeps its columns' places.
    features += [(f"{c.name} is missing", c.missing, None) for c in columns if c.missing.any()]
    if not features:
        raise ValueError("X has nothing to learn from: each column is empty, or has one category")
    checks.require_memory(
        f"X with its {len(features):,} numbers in a row", 8 * shape[0] * len(features)
    )
    matrix = np.empty((shape[0], len(features)))
    for i, (_, values, level) in enumerate(features):
        matrix[:, i] = values if level is None else values == level
    return Numbers(matrix, None if names is None else tuple(name for name, _, _ in features))


def usual_limits(X: Floats) -> Floats:
    """Return the least and the greatest value of each column that is not extreme, as two rows.

    They lie 1.5 times the distance between the 10th and the 90th percentile beyond those. Cells
    that equal the median are left out, so that a column of mostly zeros keeps its other values.
    """
    if len(X) > _ROWS_FOR_LIMITS:
        X = X[np.random.default_rng(0).choice(len(X), _ROWS_FOR_LIMITS, replace=False)]
    rising, columns = np.sort(X, axis=0), np.arange(X.shape[1])
    median = rising[len(X) // 2]
    below, above = np.sum(rising < median, axis=0), np.sum(rising > median, axis=0)
    skipped = np.where(below + above > 1, np.maximum((below + above) // 10, 1), 0)
    low = np.where(skipped < below, rising[skipped, columns], median)
    high = np.where(skipped < above, rising[-1 - skipped, columns], median)
    with np.errstate(over="ignore"):
        reach = np.where(high > low, 1.5 * (high - low), np.inf)
        return np.array([low - reach, high + reach])


def z_scores(X: Floats, rows: Indices | None = None) -> Floats:
    """Return each column centred and scaled to unit variance, over all its rows or these.

    A constant column becomes 0.
    """
    checks.require_memory("the scaled table", X.nbytes)
    used = slice(None) if rows is None else rows
    low, high = column_limits(X[used])
    exponents = np.maximum(np.frexp(np.maximum(high, -low))[1], -1000)
    Z: Floats = X * np.ldexp(1.0, -exponents)  # exact, and the squares cannot overflow
    Z -= np.where(low == high, Z[used][0], Z[used].mean(axis=0))
    Z /= np.where(low == high, 1, np.sqrt(np.einsum("ij,ij->j", Z[used], Z[used]) / len(Z[used])))
    return Z


def _read_columns(X: Any, impute: str | None) -> list[_Column]:
    read = [(name, _read(name, cells)) for name, cells in as_frame(X).items()]
    columns = [column for _, column in read if column is not None]
    faults = []
    if others := [name for name, column in read if column is None]:
        faults.append(
            f"values that are neither real numbers nor categories, such as dates, in "
            f"{_listed(others)}: turn them into numbers, or drop them"
        )
    if wide := [c.name for c in columns if len(c.levels or ()) > MOST_CATEGORIES]:
        faults.append(
            f"more than {MOST_CATEGORIES:,} categories in {_listed(wide)}: drop identifiers, and "
            "give free text to an estimator with a vectorizer"
        )
    if infinite := [c for c in columns if np.isinf(c.values).any()]:
        row = np.isinf(infinite[0].values).argmax()
        faults.append(
            f"infinity at row {row}, column {infinite[0].name!r}, and so in "
            f"{_listed([c.name for c in infinite])}: replace it"
        )
    if impute is None and (with_nan := [c for c in columns if c.missing.any()]):
        faults.append(
            f"missing values in {_listed([c.name for c in with_nan])}, such as the NaN at row "
            f"{with_nan[0].missing.argmax()}, column {with_nan[0].name!r}: pass impute='median' to "
            "Table or Finite, or drop those rows"
        )
    if faults:
        raise ValueError(f"X must become finite numbers here, but has {'; and '.join(faults)}")
    return columns


def as_frame(X: Any) -> Any:
    """Return a dense table of any kind as a pandas frame."""
    import pandas as pd

    if is_pandas(X):
        return X
    if (names := column_names(X)) is not None:
        frame = pd.DataFrame({name: X[name].to_numpy() for name in names})
        return frame.astype(dict.fromkeys(category_columns(X), "category"))
    if isinstance(X, list) and len({np.size(row) for row in X}) > 1:
        raise ValueError("X must be an array of real numbers: its rows differ in length")
    return pd.DataFrame(X)


def _read(name: Any, cells: Any) -> _Column | None:
    """Return a column as numeric or categorical; None if it is neither."""
    import pandas as pd

    missing = np.asarray(cells.isna())
    if isinstance(cells.dtype, pd.CategoricalDtype):
        used = cells.cat.remove_unused_categories().cat
        return _Column(name, np.asarray(used.codes), missing, list(used.categories))
    if cells.dtype.kind in "biuf":
        return _Column(name, cells.to_numpy(dtype=float, na_value=np.nan), missing)
    if cells.dtype.kind != "O":
        return None

    values = cells.to_numpy(dtype=object, na_value=np.nan)
    numeric = None
    with suppress(TypeError, ValueError, OverflowError):
        numeric = values.astype(float)
    if numeric is not None:
        if pd.api.types.infer_dtype(cells) == "string":
            _check_numeric(name, values)
        return _Column(name, numeric, np.isnan(numeric))
    if not all(isinstance(cell, str | bytes | Real) for cell in values):
        return None
    codes, levels = pd.factorize(values, sort=True)
    if _MANY_VALUES < len(levels) <= MOST_CATEGORIES:
        _check_categorical(name, levels, len(values))
    return _Column(name, codes, missing, list(levels))


def _check_numeric(name: Any, texts: Any) -> None:
    """Refuse texts that would become one number, and warn that a frame's text may be codes."""
    spellings: dict[float, str] = {}
    for text in dict.fromkeys(text.strip() for text in texts if isinstance(text, str)):
        if (first := spellings.setdefault(float(text), text)) != text:
            raise ValueError(
                f"column {name!r} has the texts {first!r:.40} and {text!r:.40}, which are one "
                "number. Convert it with pandas.to_numeric, or give it the dtype 'category' if "
                "they are codes"
            )
    if isinstance(name, str):
        exceptions.warn(
            f"column {name!r} is text that reads as numbers, and is used as numeric; if they "
            "are codes, give it the dtype 'category'"
        )


def _check_categorical(name: Any, levels: Any, rows: int) -> None:
    """Refuse numbers with a few words among them, and warn of what may be an identifier."""
    import pandas as pd

    words = levels[np.isnan(pd.to_numeric(levels, errors="coerce"))]
    if 0 < len(words) < len(levels) / 2:
        raise ValueError(
            f"column {name!r} has {len(levels):,} values, and most are numbers, but "
            f"{words[0]!r:.40} is not. Convert it with pandas.to_numeric(errors='coerce'), or give "
            "it the dtype 'category' if they are codes"
        )
    if len(levels) > rows / 2:
        exceptions.warn(
            f"column {name!r} is used as {len(levels):,} categories: it may be an identifier, a "
            "date or free text"
        )


def _features(column: _Column) -> Iterator[tuple[Any, Any, int | None]]:
    """Yield each feature's name and values, and its category's index if it is one-hot."""
    name, values, missing, levels = column
    if levels is None:
        yield name, np.where(missing, np.median(values[~missing]), values), None
    else:  # the bias stands for the first category
        yield from ((f"{name}={level}", values, i) for i, level in enumerate(levels) if i)


def _listed(names: Sequence[Any]) -> str:
    return f"{'column' if len(names) == 1 else 'columns'} {checks.quoted(names)}"
