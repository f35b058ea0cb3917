"""The options of a sweep, which `sweep`, `compare`, `plan` and the studies share."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from vcfast.metrics import Metric
from vcfast.sweeps.batch import Observe


@dataclass(frozen=True, kw_only=True)
class SweepOptions:
    """The arguments of `sweep` other than the problem and the learner; `sweep` describes each.

    Where `sizes` or `trials` is None, whoever runs the sweep chooses it.
    """

    sizes: ArrayLike | None = None
    trials: int | None = None
    seed: int = 0
    nested: bool = True
    vc_dim: SupportsIndex | None = None
    metrics: Iterable[Metric | str] | Metric | str = ()
    observe: Observe = ()
    n_jobs: int | None = -1
    progress: bool | str = False
    executor: Any = None
    checkpoint: str | os.PathLike[str] | None = None
