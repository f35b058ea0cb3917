"""A bound as a page or a notebook shows it."""

from __future__ import annotations

import html
import inspect
import re
import textwrap
from typing import TYPE_CHECKING

from vcfast._utils import checks
from vcfast.bounds import assumptions, descriptions

if TYPE_CHECKING:
    from vcfast.bounds.bound import Bound


def description(bound: Bound) -> descriptions.Description | None:
    """Describe a bound of the catalogue. A user's own gets None, even if it has such a name."""
    return descriptions.DESCRIPTIONS.get(bound.name) if checks.is_ours(bound.formula) else None


def limits(bound: Bound) -> str:
    """Say what it bounds, and from where."""
    of = "the mean error" if bound.statistic == "mean" else "the 1 − δ quantile of the error"
    return f"It limits {of} from {'above' if bound.side == 'upper' else 'below'}"


def conditions(bound: Bound) -> str:
    """List what it assumes, and where its formula holds."""
    parts = assumptions.in_words(bound), bound.domain and bound.domain[0]
    return "; ".join(filter(None, parts)) or "none"


def symbols(text: str) -> str:
    """Say what the symbols of a formula, or of several, stand for."""
    for symbol in ("L", "c", "K", "G"):  # whose meanings hold other symbols
        text += f" {descriptions.SYMBOLS[symbol]}" if _holds(text, symbol) else ""
    used = (f"{s} is {meaning}" for s, meaning in descriptions.SYMBOLS.items() if _holds(text, s))
    return "; ".join(used) + "."


def _holds(formula: str, symbol: str) -> bool:
    is_exponent = symbol == "h" and "ʰ" in formula
    return is_exponent or bool(re.search(rf"(?<![a-zA-Z]){symbol}(?![a-zA-Z])", formula))


def as_html(bound: Bound) -> str:
    """Give its name, formula, assumptions and source. A user's formula is shown as its code."""
    if known := description(bound):
        name, shown = descriptions.heading(bound.name), known.formula
        notes = [symbols(shown)]
    else:
        name, shown, notes = bound.name, _code(bound), []
    notes += [f"Conditions: {conditions(bound)}.", bound.source]
    return (
        f"<p><b>{html.escape(name)}</b>. {limits(bound)}:</p><pre>{html.escape(shown)}</pre>"
        f"<p><small>{'<br>'.join(html.escape(str(note)) for note in notes if note)}</small></p>"
    )


def _code(bound: Bound) -> str:
    try:
        return textwrap.dedent(inspect.getsource(bound.formula)).strip()
    except (OSError, TypeError):  # it was typed at a prompt, or is no plain function
        return f"a function of {', '.join(bound.arguments)}"
