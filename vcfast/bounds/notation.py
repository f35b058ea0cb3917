"""The families of bounds, and the symbols in which their formulas are written."""

import re
from enum import StrEnum


class Family(StrEnum):
    """The kind of argument behind a bound."""

    VC = "VC bounds"
    MARGIN = "margin bounds"
    COMPRESSION = "compression bounds"
    MEAN = "bounds on the mean"
    UNPROVED = "unproved estimates"
    LOWER = "lower bounds"


SYMBOLS = {
    "n": "the number of examples",
    "h": "the VC dimension",
    "δ": "the share of trials in which the bound may fail",
    "k": "the number of training errors",
    "r": "the training error rate",
    "s": "the number of examples that fixed a model",
    "S": "the most examples that it takes to fix a model",
    "H": "the size of the class",
    "L": "ln(1/δ)",
    "G": "the growth function, by Sauer's lemma: G(m) is the sum of C(m, i) over i ≤ h",
    "C": "a binomial coefficient",
    "c": "ln(4·G(2n)/δ)/n",
    "U": "defined so that a Binomial(n, U(k, n, δ)) count is at most k with probability δ",
    "K": "the least number of errors among 5n examples at which a random n of them hold k or fewer "
    "with probability at most δ/(4·G(5n))",
    "q": "the training error of a Gaussian cloud of halfspaces",
    "μ": "that cloud's distance from the origin",
}


def explain_symbols(text: str) -> str:
    """Return a sentence that defines the symbols in one or more formulas."""
    for symbol in ("L", "c", "K", "G"):  # whose meanings hold other symbols
        text += f" {SYMBOLS[symbol]}" if _holds(text, symbol) else ""
    used = (f"{s} is {meaning}" for s, meaning in SYMBOLS.items() if _holds(text, s))
    return "; ".join(used) + "."


def _holds(formula: str, symbol: str) -> bool:
    is_exponent = symbol == "h" and "ʰ" in formula
    return is_exponent or bool(re.search(rf"(?<![a-zA-Z]){symbol}(?![a-zA-Z])", formula))
