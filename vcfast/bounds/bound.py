"""A formula with its assumptions."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast.bounds.assumptions import ASSUMPTIONS
from vcfast.bounds.numerics import Floats

LARGEST_N = 10**15
#: The arguments that are counts, with their limits.
_COUNTS = {
    "n": (1, LARGEST_N),
    "vc_dim": (1, 10**9),
    "mistakes": (0, LARGEST_N),
    "compression_size": (0, 10**9),
    "max_compression_size": (0, 10**9),
}
ARGUMENTS = (*_COUNTS, "delta")


class OutsideDomain(ValueError):
    """The formula does not hold for these arguments."""


class NeverReached(ValueError):
    """No number of examples brings the bound down that far."""


@dataclass(frozen=True)
class Bound:
    """A bound on a classifier's error.

    Parameters
    ----------
    name : str
    formula : callable
        Gives the error. It names the arguments that it needs, among `n`, `vc_dim`, `delta`,
        `mistakes`, `compression_size` and `max_compression_size`, and gets them as arrays.
    statistic : {"mean", "quantile"}
        What it bounds: the mean error, or the error of all but a share `delta` of the trials.
    side : {"upper", "lower"}
    assumptions : sequence of str
        What it needs, such as "independent", "noise_free" and "consistent". Until they are stated,
        its gaps carry a caveat.
    source : str
    domain : (str, callable), optional
        Where the formula holds: in words, and as a test that takes the formula's arguments.

    Examples
    --------
    >>> mine = Bound("mine", lambda n, vc_dim: 0.5 * vc_dim / n, statistic="mean")
    >>> mine(150, vc_dim=3), mine.sample_size(0.05, vc_dim=3)
    (0.01, 30)
    """

    name: str
    formula: Callable[..., Any] = field(repr=False)
    _: KW_ONLY
    statistic: str
    side: str = "upper"
    assumptions: Sequence[str] = ("unstated",)
    source: str = ""
    domain: tuple[str, Callable[..., Any]] | None = field(default=None, repr=False)
    #: The names of the arguments that the formula takes.
    arguments: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(f"name must be some text, not {self.name!r}")
        if not callable(self.formula):
            raise ValueError(f"formula must be a function, not {self.formula!r}")
        parameters = inspect.signature(self.formula).parameters.values()
        names = [p.name for p in parameters if p.name in ARGUMENTS or p.default is p.empty]
        needs = [self.assumptions] if isinstance(self.assumptions, str) else self.assumptions
        object.__setattr__(self, "arguments", tuple(names))
        object.__setattr__(self, "assumptions", tuple(needs))
        for what, values, options in (
            ("statistic", [self.statistic], ("mean", "quantile")),
            ("side", [self.side], ("upper", "lower")),
            ("assumptions", needs, ASSUMPTIONS),
            ("the formula's arguments", names, ARGUMENTS),
        ):
            for value in values:
                if value not in options:
                    raise ValueError(f"{what} must be among {', '.join(options)}, not {value!r}")

    def __call__(
        self,
        n: ArrayLike,
        *,
        vc_dim: ArrayLike | None = None,
        delta: ArrayLike = 0.05,
        mistakes: ArrayLike = 0,
        compression_size: ArrayLike | None = None,
        max_compression_size: ArrayLike | None = None,
    ) -> Any:
        """Give the bound on the error, at most 1. The arguments that it uses are broadcast.

        Parameters
        ----------
        n : int or array-like
            The number of training examples.
        vc_dim : int or array-like, optional
        delta : float or array-like
            The share of trials in which a quantile bound may fail.
        mistakes : int or array-like
            The number of training errors.
        compression_size : int or array-like, optional
            The number of examples that fixed one trained model.
        max_compression_size : int or array-like, optional
            The learner's limit on that number, known in advance.

        Returns
        -------
        float or ndarray
        """
        given = self._select(locals()) | {"n": n}
        checked = _broadcast({name: _checked(name, value) for name, value in given.items()})
        if np.any(checked.get("mistakes", 0) > checked["n"]):
            raise ValueError("mistakes must be at most n")
        if not np.all(self._defined(checked)):
            raise self._outside()
        values = self._evaluate({name: array.ravel() for name, array in checked.items()})
        return values.reshape(checked["n"].shape) if checked["n"].ndim else values.item()

    def sample_size(
        self,
        error: ArrayLike,
        *,
        vc_dim: ArrayLike | None = None,
        delta: ArrayLike = 0.05,
        train_error: ArrayLike = 0.0,
        compression_size: ArrayLike | None = None,
        max_compression_size: ArrayLike | None = None,
    ) -> Any:
        """Find the least number of examples at which the bound has fallen to `error`.

        Where a bound is a sawtooth in n, the answer is enough but may not be the least.

        Parameters
        ----------
        error : float or array-like
        train_error : float or array-like
            The share of training errors, in place of their number.
        vc_dim, delta, compression_size, max_compression_size
            As in a call.

        Returns
        -------
        int or ndarray of int
        """
        given = self._select(locals() | {"n": 1, "mistakes": 0}) | {"error": error}
        if "mistakes" in given:
            given["train_error"] = train_error
        checked = _broadcast({name: _checked(name, value) for name, value in given.items()})
        shape = checked["error"].shape
        columns = {name: array.reshape(-1, 1) for name, array in checked.items()}
        target, rate = columns.pop("error"), columns.pop("train_error", 0.0)
        if np.any(rate >= target):
            raise NeverReached(
                f"{self.name} never falls below train_error, so error must exceed it"
            )

        def enough(n: Floats) -> Any:
            return self._where_defined(columns | {"n": n, "mistakes": rate * n}) <= target

        # Grow from 2, since a formula can be 0 at n = 1 and only then rise. Then narrow down.
        rows = np.arange(len(target))
        low, high = np.zeros(len(target)), np.full(len(target), np.inf)
        while (high - low > 1).any():
            found = np.isfinite(high)
            steps = np.ceil(low[:, None] + np.outer(np.where(found, high - low, 0), _SIXTEENTHS))
            grown = np.minimum(np.ceil(np.outer(np.maximum(low, 1), 256**_SIXTEENTHS)), LARGEST_N)
            n = np.where(found[:, None], steps, grown)
            passed = enough(n)
            if np.any(~passed.any(axis=1) & (n[:, -1] == LARGEST_N)):
                self._where_defined(columns | {"n": n[:, -1:], "mistakes": 0 * rate}, insist=True)
                raise NeverReached(f"{self.name} does not reach that error by n = {LARGEST_N:.0e}")
            first = np.where(passed.any(axis=1), passed.argmax(axis=1), 16)
            edges = np.column_stack([low, n, high])
            low, high = edges[rows, first], edges[rows, first + 1]
        return high.astype(np.int64).reshape(shape) if shape else int(high[0])

    def _lacks(self, given: Mapping[str, Any]) -> list[str]:
        return [name for name in self.arguments if given[name] is None]

    def _select(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if lacking := self._lacks(given):
            raise ValueError(f"{self.name} needs {' and '.join(lacking)}")
        return {name: given[name] for name in self.arguments}

    def _defined(self, arrays: Mapping[str, Floats]) -> Any:
        return True if self.domain is None else self.domain[1](**self._select(arrays))

    def _outside(self) -> ValueError:
        assert self.domain is not None
        return OutsideDomain(f"{self.name} holds only for {self.domain[0]}")

    def _where_defined(self, given: Mapping[str, Any], insist: bool = False) -> Floats:
        """Evaluate unchecked arguments, with NaN outside the domain; `insist` on one inside."""
        arrays = _broadcast({"n": np.ones(1), **given})
        inside = np.broadcast_to(self._defined(arrays), arrays["n"].shape)
        values = np.full(inside.shape, np.nan)
        if inside.any():
            values[inside] = self._evaluate({name: a[inside] for name, a in arrays.items()})
        elif insist:
            raise self._outside()
        return values

    def _evaluate(self, arrays: Mapping[str, Floats]) -> Floats:
        """Apply the formula to flat arrays."""
        arguments = self._select(arrays)
        with np.errstate(all="ignore"):
            try:
                values = self.formula(**arguments)
            except (TypeError, ValueError):  # written for one number at a time, with math or if
                values = np.vectorize(self.formula, otypes=[float])(**arguments)
        result = np.broadcast_to(np.asarray(values, dtype=float), arrays["n"].shape)
        for i in np.flatnonzero(~(result >= 0))[:1]:
            where = ", ".join(f"{name} = {array[i]:g}" for name, array in arguments.items())
            raise ValueError(f"{self.name} gives {result[i]:g}, which is no error rate, at {where}")
        return np.asarray(np.minimum(result, 1.0))


_SIXTEENTHS = np.arange(1, 17) / 16


def _checked(name: str, value: Any) -> Floats:
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be a number or an array of numbers, not {value!r:.80}")
    array = array.astype(float)
    if name in _COUNTS:
        least, most = _COUNTS[name]
        valid = (array >= least) & (array <= most) & (array == np.floor(array))
        rule = f"a whole number from {least} to {most:.0e}"
    elif name == "train_error":
        valid, rule = (array >= 0) & (array < 1), "at least 0 and below 1"
    else:
        valid, rule = (array > 0) & (array < 1), "above 0 and below 1"
    if not valid.all():
        raise ValueError(f"{name} must be {rule}, not {array[~valid][0]:g}")
    return array


def _broadcast(arrays: Mapping[str, Any]) -> dict[str, Floats]:
    try:
        together = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {np.shape(a)}" for name, a in arrays.items() if np.ndim(a))
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
    return dict(zip(arrays, together, strict=True))
