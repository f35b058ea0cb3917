"""A formula with its assumptions."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast._utils.values import Portable
from vcfast.bounds import display, evaluation
from vcfast.bounds.assumptions import ASSUMPTIONS
from vcfast.theory import LARGEST_CLASS

LARGEST_N = 10**15
#: The arguments that are counts, with their limits.
_COUNTS = {
    "n": (1, LARGEST_N),
    "vc_dim": (1, 10**9),
    "mistakes": (0, LARGEST_N),
    "compression_size": (0, 10**9),
    "max_compression_size": (0, 10**9),
}
#: The arguments that any bound may be given.
ARGUMENTS = (*_COUNTS, "delta")


class NeverReached(ValueError):
    """No number of examples brings the bound down that far."""


@dataclass(frozen=True, repr=False)
class Bound(Portable):
    """A bound on a classifier's error.

    Parameters
    ----------
    name : str
    formula : callable
        Gives the error. It names the arguments that it needs, and gets them as arrays: the
        constants `n`, `delta`, `vc_dim` and `max_compression_size`, and the columns `mistakes` and
        `compression_size`. Any other parameter keeps its default, if it has one; or else it is
        `class_size`, a metric, or a quantity such as `margin`.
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
    formula: Callable[..., Any]
    _: KW_ONLY
    statistic: str
    side: str = "upper"
    assumptions: Sequence[str] = ("unstated",)
    source: str = ""
    domain: tuple[str, Callable[..., Any]] | None = None
    #: The names of the arguments that the formula takes.
    arguments: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(f"name must be some text, not {self.name!r}")
        if not callable(self.formula):
            raise ValueError(f"formula must be a function, not {self.formula!r}")
        parameters = inspect.signature(self.formula).parameters.values()
        if any(
            p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.default is p.empty
            for p in parameters
        ):
            raise ValueError("formula must name each of its arguments, and take them by keyword")
        names = [p.name for p in parameters if p.name in ARGUMENTS or p.default is p.empty]
        needs = [self.assumptions] if isinstance(self.assumptions, str) else self.assumptions
        object.__setattr__(self, "arguments", tuple(names))
        object.__setattr__(self, "assumptions", tuple(needs))
        for what, values, options in (
            ("statistic", [self.statistic], ("mean", "quantile")),
            ("side", [self.side], ("upper", "lower")),
            ("assumptions", needs, ASSUMPTIONS),
        ):
            for value in values:
                if value not in options:
                    raise ValueError(f"{what} must be among {', '.join(options)}, not {value!r}")

    def __repr__(self) -> str:
        call = f"{self.name}({', '.join(self.arguments)})"
        return f"<Bound {call}: {self.side}, on the {self.statistic}>"

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def __call__(
        self,
        n: ArrayLike,
        *,
        vc_dim: ArrayLike | None = None,
        delta: ArrayLike = 0.05,
        mistakes: ArrayLike = 0,
        compression_size: ArrayLike | None = None,
        max_compression_size: ArrayLike | None = None,
        **columns: ArrayLike,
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
        **columns : float or array-like
            Any other argument that the formula names.

        Returns
        -------
        float or ndarray
        """
        standard = {
            "n": n,
            "mistakes": mistakes,
            "vc_dim": vc_dim,
            "delta": delta,
            "compression_size": compression_size,
            "max_compression_size": max_compression_size,
        }
        given = self._arguments(standard, columns) | {"n": n}
        checked = evaluation.broadcast({key: _checked(key, value) for key, value in given.items()})
        if np.any(checked.get("mistakes", 0) > checked["n"]):
            raise ValueError("mistakes must be at most n")
        values = evaluation.where_defined(self, {key: a.ravel() for key, a in checked.items()})
        if np.isnan(values).any():
            raise evaluation.outside(self)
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
        **columns: ArrayLike,
    ) -> Any:
        """Find the least number of examples at which the bound has fallen to `error`.

        Where a bound is a sawtooth in n, the answer is enough but may not be the least.

        Parameters
        ----------
        error : float or array-like
        train_error : float or array-like
            The share of training errors, in place of their number.
        vc_dim, delta, compression_size, max_compression_size, **columns
            As in a call.

        Returns
        -------
        int or ndarray of int
        """
        standard = {
            "n": 1,
            "mistakes": 0,
            "vc_dim": vc_dim,
            "delta": delta,
            "compression_size": compression_size,
            "max_compression_size": max_compression_size,
        }
        given = self._arguments(standard, columns) | {"error": error}
        if "mistakes" in given:
            given["train_error"] = train_error
        checked = evaluation.broadcast({key: _checked(key, value) for key, value in given.items()})
        shape = checked["error"].shape
        cases = {name: array.reshape(-1, 1) for name, array in checked.items()}
        target, rate = cases.pop("error"), cases.pop("train_error", 0.0)
        if np.any(rate >= target):
            raise NeverReached(
                f"{self.name} never falls below train_error, so error must exceed it"
            )

        def at(n: Floats) -> Floats:
            return evaluation.where_defined(self, cases | {"n": n, "mistakes": rate * n})

        sizes = _least_size(lambda n: at(n) <= target, len(target))
        if np.isinf(sizes).any():
            if np.isnan(at(np.full(target.shape, float(LARGEST_N)))).all():
                raise evaluation.outside(self)
            raise NeverReached(f"{self.name} does not reach that error by n = {LARGEST_N:.0e}")
        return sizes.astype(np.int64).reshape(shape) if shape else int(sizes[0])

    def _arguments(self, standard: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
        """Pick out what the formula takes. A misspelt keyword must not pass as an unused one."""
        if unknown := [name for name in columns if name not in self.arguments]:
            raise TypeError(f"{self.name} got an unexpected keyword argument {unknown[0]!r}")
        return evaluation.select(self, columns | standard)


def _least_size(enough: Callable[[Floats], Any], count: int) -> Floats:
    """Find the least n that is enough in each of `count` cases; infinity if none is.

    It grows from 2, since a formula can be 0 at n = 1 and only then rise. Then it narrows down.
    Each round tries 16 sizes for each case.
    """
    cases, sixteenths = np.arange(count), np.arange(1, 17) / 16
    low, high = np.zeros(count), np.full(count, np.inf)
    while (high - low > 1).any():
        found = np.isfinite(high)
        steps = np.ceil(low[:, None] + np.outer(np.where(found, high - low, 0), sixteenths))
        grown = np.minimum(np.ceil(np.outer(np.maximum(low, 1), 256**sixteenths)), LARGEST_N)
        n = np.where(found[:, None], steps, grown)
        passed = enough(n)
        if np.any(~passed.any(axis=1) & (n[:, -1] == LARGEST_N)):
            break
        first = np.where(passed.any(axis=1), passed.argmax(axis=1), 16)
        edges = np.column_stack([low, n, high])
        low, high = edges[cases, first], edges[cases, first + 1]
    return high


def _checked(name: str, value: Any) -> Floats:
    if name == "class_size" and isinstance(value, int) and value > 2**62:  # such as 2**100
        value = float(checks.whole(name, value, 1, LARGEST_CLASS))
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} must be a number or an array of numbers, not {value!r:.80}")
    array = array.astype(float)
    if name in _COUNTS:
        least, most = _COUNTS[name]
        valid = (array >= least) & (array <= most) & (array == np.floor(array))
        rule = f"a whole number from {least} to {most:.0e}"
    elif name == "class_size":
        valid, rule = (array >= 1) & np.isfinite(array), "finite, and at least 1"
    elif name == "stochastic_error":
        valid, rule = (array >= 0) & (array <= 1), "from 0 to 1"
    elif name == "divergence":
        valid, rule = (array >= 0) & np.isfinite(array), "finite, and at least 0"
    elif name == "train_error":
        valid, rule = (array >= 0) & (array < 1), "at least 0 and below 1"
    elif name in ("delta", "error"):
        valid, rule = (array > 0) & (array < 1), "above 0 and below 1"
    else:
        valid, rule = np.isfinite(array), "finite"
    if not valid.all():
        raise ValueError(f"{name} must be {rule}, not {array[~valid][0]:g}")
    return array
