"""`Bound`: a formula for the error, with its assumptions."""

import html
import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vcfast._utils import checks, words
from vcfast._utils.types import Floats
from vcfast._utils.values import Portable
from vcfast.bounds import formula as user_formula
from vcfast.bounds.assumptions import ASSUMPTIONS, Caveat, Declared, implied, is_met
from vcfast.bounds.notation import Family, explain_symbols
from vcfast.metrics.catalogue import DERIVED
from vcfast.metrics.quantities import BUILT_IN, Quantity
from vcfast.theory import LARGEST_CLASS, Fact, Theory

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
#: The columns that are at most 1.
_RATES = ("error", *DERIVED)


class OutsideDomain(ValueError):
    """The formula does not hold for these arguments."""


class NeverReached(ValueError):
    """No number of examples brings the bound down that far."""


@dataclass(frozen=True, repr=False)
class Bound(Portable):
    """A bound on a classifier's error, its excess error or its generalization gap.

    Parameters
    ----------
    name : str
        Its name in tables.
    formula : callable
        Returns the bound. It names the arguments that it needs, and gets them as arrays:

        - `n` and `delta`: the training size, and the share of trials that may exceed it;
        - `vc_dim`, `max_compression_size`, `class_size` and `best_error`, from the learner;
        - `mistakes`, `train_error` and `compression_size`, from each fit;
        - any metric or `Quantity` of the curve, by its name.

        A parameter with a default keeps it, unless it is `n`, `delta`, `vc_dim`,
        `max_compression_size` or one of the three from each fit.
    statistic : {"mean", "quantile"}
        What is bounded: the mean over the trials, or all but a share `delta` of them.
    of : {"error", "excess", "generalization_gap", "train_error"}, or a quantity
        The column that is bounded. The excess is the error less that of the class's best member,
        and the gap is the error less the training error. A quantity is a `Quantity`, or the name of
        a built-in one such as "margin".
    side : {"upper", "lower"}
        Whether it bounds from above or from below.
    assumptions : sequence of str
        What the bound assumes, such as "independent", "noise_free" and "consistent"; see :doc:`the
        list </reference/bounds>`. Until these are stated, every comparison has a caveat.
    source : str
        A citation, which a notebook shows.
    domain : (str, callable), optional
        Where the formula holds: in words, and as a test that takes the formula's arguments.
    title : str, optional
        What a figure or a sentence calls the bound; by default its name.
    family : Family, optional
        The kind of argument behind a built-in bound, by which figures group them.
    notation : str, optional
        The formula in symbols. Without it, a notebook shows the formula's code.

    Attributes
    ----------
    arguments : tuple of str
        The names of the arguments that the formula takes.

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
    of: Any = "error"
    side: str = "upper"
    assumptions: Sequence[str] = ("unstated",)
    source: str = ""
    domain: tuple[str, Callable[..., Any]] | None = None
    title: str = ""
    family: Family | None = None
    notation: str = ""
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
        supplied = (*ARGUMENTS, "train_error")
        names = [p.name for p in parameters if p.name in supplied or p.default is p.empty]
        what = "of, unless it is a Quantity,"
        of = (
            self.of
            if isinstance(self.of, Quantity)
            else checks.choice(what, self.of, (*_RATES, *BUILT_IN))
        )
        object.__setattr__(self, "of", of)
        needs = [self.assumptions] if isinstance(self.assumptions, str) else self.assumptions
        object.__setattr__(self, "title", self.title or self.name)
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
        of = "" if self.of == "error" else f" of the {self.subject}"
        return f"<Bound {call}: {self.side}, on the {self.statistic}{of}>"

    def _repr_html_(self) -> str:
        notes = [
            self.notation and explain_symbols(self.notation),
            f"Conditions: {self.conditions}.",
        ]
        small = "<br>".join(html.escape(str(note)) for note in (*notes, self.source) if note)
        formula = html.escape(self.notation or _source_code(self))
        return (
            f"<p><b>{html.escape(self.heading)}</b>. {self.statement}:</p><pre>{formula}</pre>"
            f"<p><small>{small}</small></p>"
        )

    @property
    def heading(self) -> str:
        """The bound's title, capitalized to stand alone; without a title, its name unchanged."""
        return self.name if self.title == self.name else words.capitalized(self.title)

    @property
    def statement(self) -> str:
        """A sentence that says which statistic is bounded, and from which side."""
        which = "mean" if self.statistic == "mean" else "1 − δ quantile of the"
        side = "above" if self.side == "upper" else "below"
        return f"It limits the {which} {self.subject} from {side}"

    @property
    def column(self) -> str:
        """The name of the column that is bounded."""
        return str(getattr(self.of, "name", self.of))

    @property
    def subject(self) -> str:
        """That column in words."""
        return DERIVED[self.of].title if self.of in DERIVED else self.column

    @property
    def ceiling(self) -> float:
        """The value at which the bound says nothing: 1, or infinity for a quantity."""
        return 1.0 if self.of in _RATES else np.inf

    @property
    def has_penalty(self) -> bool:
        """Whether it bounds the error from the training error, and so is that plus a penalty."""
        takes_errors = not {"mistakes", "train_error"}.isdisjoint(self.arguments)
        return takes_errors and self.of == "error" and self.side == "upper"

    @property
    def is_noise_free(self) -> bool:
        """Whether it speaks only of labels without noise, as any lower bound on the error does."""
        if self.side == "lower":
            return self.of == "error" or "noise_free" in self.assumptions
        return "noise_free" in self.assumptions or tuple(self.assumptions) == ("conjecture",)

    @property
    def needs_no_mistakes(self) -> bool:
        """Whether it is an upper bound that says nothing of a fit with training errors."""
        return self.side == "upper" and "consistent" in implied(self.assumptions)

    @property
    def assumed(self) -> str:
        """The bound's assumptions in words, except the independent draws that all theorems need."""
        if self.side == "lower":
            return f"any learner; {Caveat.HARDEST}"
        parts = [ASSUMPTIONS[name].words for name in self.assumptions if name != "independent"]
        if "independent" in self.assumptions and "noise_free" not in self.assumptions:
            parts.insert(0, "noise allowed")
        return "; ".join(parts)

    @property
    def conditions(self) -> str:
        """The bound's assumptions and domain, in words."""
        return "; ".join(filter(None, (self.assumed, self.domain and self.domain[0]))) or "none"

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
        """Return the bound, at most 1. The arguments that it uses are broadcast.

        Parameters
        ----------
        n : int or array-like
            The number of training examples.
        vc_dim : int or array-like, optional
            The VC dimension of the learner's class.
        delta : float or array-like
            The share of trials in which a quantile bound may fail.
        mistakes : int or array-like
            The number of training errors. With any, a bound that assumes none is 1.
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
        takes_rate = "train_error" in self.arguments and "train_error" not in columns
        given = self._arguments(standard | {"train_error": 0}, columns) | {"n": n}
        if takes_rate or self.needs_no_mistakes:
            given["mistakes"] = mistakes
        checked = _broadcast({key: _checked(key, value) for key, value in given.items()})
        if np.any(checked.get("mistakes", 0) > checked["n"]):
            raise ValueError("mistakes must be at most n")
        if takes_rate:
            checked["train_error"] = checked["mistakes"] / checked["n"]
        flat = {key: a.ravel() for key, a in checked.items()}
        values = self.evaluate(flat)
        if np.isnan(values).any():
            raise self.outside_domain()
        if self.needs_no_mistakes:
            values[flat["mistakes"] + flat.get("train_error", 0) > 0] = self.ceiling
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
        """Return the least number of examples at which the bound has fallen to `error`.

        Where a bound is a sawtooth in n, the answer is enough but may not be the least.

        Parameters
        ----------
        error : float or array-like
            The error rate to reach.
        train_error : float or array-like
            The share of training errors, in place of their number.
        vc_dim, delta, compression_size, max_compression_size, **columns
            As when the bound is called.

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
        rates = {"train_error": train_error}
        given = self._arguments(standard | rates, columns) | {"error": error}
        if "mistakes" in given or self.needs_no_mistakes:
            given |= rates
        checked = _broadcast({key: _checked(key, value) for key, value in given.items()})
        shape = checked["error"].shape
        cases = {name: array.reshape(-1, 1) for name, array in checked.items()}
        target, rate = cases.pop("error"), cases.pop("train_error", 0.0)
        if self.needs_no_mistakes and np.any(rate):
            raise NeverReached(f"{self.name} assumes no training errors, so train_error must be 0")
        if self.has_penalty and np.any(rate >= target):
            raise NeverReached(
                f"{self.name} never falls below train_error, so error must exceed it"
            )

        def at(n: Floats) -> Floats:
            given = cases | {"n": n, "mistakes": rate * n, "train_error": rate}
            return self.evaluate(given)

        sizes = _least_size(lambda n: at(n) <= target, len(target))
        if np.isinf(sizes).any():
            if np.isnan(at(np.full(target.shape, float(LARGEST_N)))).all():
                raise self.outside_domain()
            raise NeverReached(f"{self.name} does not reach that error by n = {LARGEST_N:.0e}")
        return sizes.astype(np.int64).reshape(shape) if shape else int(sizes[0])

    def _arguments(self, standard: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
        """Return the formula's arguments. A misspelt keyword must not pass as an unused one."""
        if unknown := [name for name in columns if name not in self.arguments]:
            raise TypeError(f"{self.name} got an unexpected keyword argument {unknown[0]!r}")
        return self.select(standard | columns)

    def lacking(self, given: Mapping[str, Any]) -> list[str]:
        """Return the names of the formula's arguments that are absent or None in `given`."""
        return [name for name in self.arguments if given.get(name) is None]

    def select(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the formula's arguments from `given`, or raise a ValueError if one is missing."""
        if names := self.lacking(given):
            raise ValueError(f"{self.name} needs {' and '.join(names)}")
        return {name: given[name] for name in self.arguments}

    def evaluate(self, given: Mapping[str, Any], cap: float | None = None) -> Floats:
        """Return the formula at flat, unchecked arguments: at most `cap`, NaN out of domain.

        By default the cap is the `ceiling`. With fewer examples than the VC dimension, a textbook's
        ``sqrt(log(n / h))`` has no value, and an upper bound then says nothing.
        """
        arrays = _broadcast({"n": np.ones(1), **given})
        arguments = self.select(arrays)
        defined = True if self.domain is None else self.domain[1](**arguments)
        inside = np.broadcast_to(np.asarray(defined, dtype=bool), arrays["n"].shape)
        values, count = np.full(inside.shape, np.nan), int(inside.sum())
        if not count:
            return values
        arguments = {name: array[inside] for name, array in arguments.items()}
        if checks.is_builtin(self.formula):
            with np.errstate(all="ignore"):  # of the branches that `np.where` does not take
                found = np.broadcast_to(self.formula(**arguments), count)
        else:
            found = user_formula.evaluate(self.name, self.formula, arguments, count)
        if self.side == "upper" and {"n", "vc_dim"} <= arguments.keys():
            found = np.where(~(found >= 0) & (arguments["n"] < arguments["vc_dim"]), np.inf, found)
        if not (valid := (found >= 0) | ((found < 0) & (self.ceiling > 1))).all():
            i = np.argmin(valid)
            raise ValueError(
                f"{self.name} gives {found[i]:g}, which is no error rate, at "
                f"{user_formula.place(arguments, i)}. Where it says nothing, have it give 1"
            )
        values[inside] = np.minimum(found, self.ceiling if cap is None else cap)
        return values

    def outside_domain(self) -> OutsideDomain:
        """Return the exception that states the bound's domain."""
        assert self.domain is not None
        return OutsideDomain(f"{self.name} holds only for {self.domain[0]}")

    def caveats(self, theory: Theory) -> tuple[Caveat | Declared, ...]:
        """Return the reasons why the bound may not apply; empty if there are none."""
        facts, found = theory.facts, list[Caveat | Declared]()
        if self.side == "lower":
            found.append(Caveat.HARDEST)
        if Fact.UNPROVED in facts:
            found.append(Caveat.UNPROVED)
        declared, contradicted = [], []
        for name in self.assumptions:
            if is_met(name, facts - theory.declared):
                continue
            if is_met(name, facts):
                declared.append(name)
            elif is_met(name, facts | theory.contradicted):
                contradicted.append(name)
            elif name == "in_class" and Fact.POSTERIOR in facts:
                found.append(Caveat.VOTE_OUTSIDE)
            else:
                found.append(ASSUMPTIONS[name].caveat)
        if contradicted:
            found.append(Declared(tuple(contradicted), is_contradicted=True))
        if declared:
            found.append(Declared(tuple(declared), is_contradicted=False))
        # A quantile bound is 1 for a fit that stopped short. A mean bound cannot allow for it.
        stopped_short = {Fact.CONSISTENT, Fact.ERRED} <= facts
        if stopped_short and self.statistic == "mean" and "consistent" in self.assumptions:
            found.append(Caveat.ERRED)
        if "vc_dim" in self.arguments and Fact.VC_GIVEN in facts:
            found.append(Caveat.VC_GIVEN)
        if "vc_dim" in self.arguments and Fact.VC_ESTIMATED in facts:
            found.append(Caveat.VC_ESTIMATED)
        if Fact.TABLE in facts:
            found.append(Caveat.HELD_OUT)
        elif Fact.EXACT not in facts and self.statistic == "quantile":
            found.append(Caveat.TEST_POINTS)
        return tuple(found)


def _broadcast(arrays: Mapping[str, Any]) -> dict[str, Floats]:
    """Return all the arguments as float arrays of one shape."""
    try:
        together = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {np.shape(a)}" for name, a in arrays.items() if np.ndim(a))
        raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
    return dict(zip(arrays, together, strict=True))


def _source_code(bound: Bound) -> str:
    try:
        return textwrap.dedent(inspect.getsource(bound.formula)).strip()
    except (OSError, TypeError):  # it was typed at a prompt, or is no plain function
        return f"a function of {', '.join(bound.arguments)}"


def _least_size(enough: Callable[[Floats], Any], count: int) -> Floats:
    """Return the least n that is enough in each of `count` cases; infinity if none is.

    The search grows n from 2, since a formula can be 0 at n = 1 and only then rise, and then
    narrows the bracket. Each round tries 16 sizes for each case.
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
