"""The examples that bounds ask for."""

import math
from collections.abc import Iterable
from typing import Any

from vcfast.bounds.bound import ARGUMENTS, Bound, NeverReached, OutsideDomain


def examples(bounds: Iterable[Bound], error: float, **arguments: Any) -> list[tuple[Bound, float]]:
    """Pair each bound that has its inputs with its sample size, the least first; inf is never."""
    found = []
    for bound in bounds:
        if not bound.lacking(arguments | {"n": 1, "mistakes": 0}):
            try:
                found.append((bound, bound.sample_size(error, **taken(bound, arguments))))
            except OutsideDomain:
                continue
            except NeverReached:
                found.append((bound, math.inf))
    return sorted(found, key=lambda pair: pair[1])


def taken(bound: Bound, arguments: dict[str, Any]) -> dict[str, Any]:
    """Leave out the arguments that only other bounds accept."""
    accepted = (*ARGUMENTS, "train_error", *bound.arguments)
    return {name: value for name, value in arguments.items() if name in accepted}


def count(n: float) -> str:
    """Write a sample size."""
    return "never" if math.isinf(n) else f"{n:,}"
