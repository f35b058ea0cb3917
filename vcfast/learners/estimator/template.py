"""Fresh copies of an estimator, each seeded by its trial and kept to one core."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

#: What scikit-learn, LightGBM, XGBoost and CatBoost call their number of threads.
_THREADS = ("n_jobs", "nthread", "nthreads", "num_thread", "num_threads", "thread_count")


class Template:
    """An unfitted estimator, with the objects within it. Copying this is faster than `clone`."""

    def __init__(self, estimator: Any, replaces_seeds: bool) -> None:
        copies: dict[int, Any] = {}
        model = copy.deepcopy(estimator, copies)
        within = [part for part in copies.values() if hasattr(part, "__dict__")]
        #: A part's place here chooses its seed, so the order must stay.
        self.parts = [model, *(part for part in within if part is not model)]
        self.name = type(model).__name__

        seeds = {i: vars(part).get("random_state", ...) for i, part in enumerate(self.parts)}
        self.has_fixed_seeds = any(seed is not None and seed is not ... for seed in seeds.values())
        self._seeded = [
            i for i, seed in seeds.items() if seed is None or (replaces_seeds and seed is not ...)
        ]
        grids = [part for part in copies.values() if type(part) is dict]
        self._seed_choices = list(_choices(grids, ["random_state"]))
        for choices in _choices(grids, _THREADS):
            choices[:] = [1] * len(choices)
        for part in self.parts:
            _keep_to_one_core(part)

    @property
    def seed_count(self) -> int:
        """How many seeds a trial needs. The last is for grids, and NumPy's global generator."""
        return len(self.parts) + 1

    def fresh(self, seeds: Sequence[int]) -> Any:
        """Return a copy of the estimator in which each `random_state` that was None has a seed."""
        parts, seed_choices = copy.deepcopy((self.parts, self._seed_choices))
        for i in self._seeded:
            parts[i].random_state = seeds[i]
        for choices in seed_choices:
            choices[:] = [seeds[-1] if seed is None else seed for seed in choices]
        return parts[0]


def _choices(grids: Iterable[dict[Any, Any]], names: Sequence[str]) -> Iterator[list[Any]]:
    """Yield the values that searches try for these parameters, as lists that can be changed."""
    for grid in grids:
        for key, values in grid.items():
            if str(key).rpartition("__")[2] in names and isinstance(values, list | tuple):
                grid[key] = list(values)
                yield grid[key]


def _keep_to_one_core(part: Any) -> None:
    # None is one core, or OpenMP's limit, to all but LightGBM, which then takes every core.
    is_lightgbm = any(cls.__module__.startswith("lightgbm") for cls in type(part).__mro__)
    if hasattr(type(part), "get_params") and hasattr(type(part), "set_params"):
        given = part.get_params(deep=False)
        names = [n for n in _THREADS if n in given and (given[n] is not None or is_lightgbm)]
        if names:
            part.set_params(**dict.fromkeys(names, 1))
