"""Repeats of the whole vowel study, with new trials and new centres.

All of a curve's trials share its centres, so no number of trials shows the random variation that
the centres cause. Nor does a single worst of 40 trials show its sampling error. A verdict therefore
rests on independent repeats of both.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

import vcfast
from vcfast import exceptions
from vcfast._utils.threads import awaited
from vcfast._utils.types import Floats
from vcfast.curve.record import Record
from vcfast.experiments import claims
from vcfast.experiments.study import CurveSpec, Notes
from vcfast.experiments.vowels.networks import by_network
from vcfast.report.curve_set import CurveSet
from vcfast.sweeps import SweepOptions
from vcfast.sweeps.workers import worker_count

REPEATS = 6  #: how often the study is run for its verdicts
MORE_REPEATS = 24  #: how often it is run on a network whose first repeats disagree
#: The limit on the seeds tried. A learner that must separate the rows skips those where it cannot.
_MOST_SEEDS = 20_000


class Network(NamedTuple):
    """One learner's curves on one network."""

    curves: Sequence[CurveSpec]
    #: Whether the centres of a seed allow the learner to train.
    allows: Callable[[int], bool]
    is_slow: bool


def measure(
    options: SweepOptions,
    repeats: int | None,
    networks: Sequence[Network],
    curves: Mapping[str, Record],
) -> Notes:
    """Run the repeats after the first, and return notes with their mean and worst errors."""
    if any(curve.trials < claims.PAPER_TRIALS for curve in curves.values()):
        if repeats:
            exceptions.warn(f"--repeats needs {claims.PAPER_TRIALS} trials or more")
        return {}
    found: dict[str, list[Floats]] = {}
    for network in networks:
        first_repeat = {spec.name: curves[spec.name] for spec in network.curves}
        found |= {name: [_mean_and_worst(curve.errors)] for name, curve in first_repeat.items()}
        seeds = filter(network.allows, _other_seeds(options.seed))
        count = repeats or (1 if network.is_slow else REPEATS)
        _add_repeats(found, network, first_repeat, islice(seeds, count - 1), options)
        if not repeats and any(_disagree(found[name], first_repeat[name]) for name in first_repeat):
            _add_repeats(found, network, first_repeat, islice(seeds, MORE_REPEATS - count), options)
    return {"repeats": {name: np.array(each[1:]).tolist() for name, each in found.items()}}


def _other_seeds(seed: int) -> Iterator[int]:
    """Return seeds that lie far from any that a user would try next."""
    return ((seed + k * 2**64) % 2**128 for k in range(1, _MOST_SEEDS))


def _add_repeats(
    found: dict[str, list[Floats]],
    network: Network,
    first_repeat: Mapping[str, Record],
    seeds: Iterable[int],
    options: SweepOptions,
) -> None:
    """Repeat a network's curves with each seed, and append their statistics to `found`.

    Two sweeps run at a time, since one of 40 trials leaves cores idle at its start and end.
    """
    cores = worker_count(options.n_jobs)
    together = min(2, cores) if options.executor is None else 1

    def again(seed: int, spec: CurveSpec) -> tuple[str, Floats]:
        what = spec.problem, spec.learner, first_repeat[spec.name].sizes, claims.PAPER_TRIALS
        curve = vcfast.sweep(
            *what,
            seed=seed,
            nested=options.nested,
            n_jobs=cores // together,
            executor=options.executor,
        )
        return spec.name, _mean_and_worst(curve.errors)

    pool = ThreadPoolExecutor(together)
    try:
        with warnings.catch_warnings(action="ignore"):  # the first repeat has already warned
            futures = [pool.submit(again, *pair) for pair in product(seeds, network.curves)]
            for name, kept in map(awaited, futures):
                found[name].append(kept)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _mean_and_worst(errors: Floats) -> Floats:
    """Return two rows: the mean and the worst error of the first 40 trials."""
    first = errors[: claims.PAPER_TRIALS]
    return np.array([first.mean(axis=0), first.max(axis=0)])


def _disagree(repeats: Sequence[Floats], curve: Record) -> bool:
    """Return whether the exceptions are very few in some repeats, and not in others."""
    return (
        len(set(claims.share_above_halved_bound(np.array(repeats)[:, 1], curve) <= claims.VERY_FEW))
        > 1
    )


class Repeats:
    """Statistics of some curves together, with a value for each repeat that all of them have."""

    def __init__(self, run: CurveSet, notes: dict[str, Any]) -> None:
        self.run, self._notes = run, notes
        others = {name: notes.get("repeats", {}).get(name, []) for name in run.names}
        self.count = 1 + min(map(len, others.values()))
        self._errors = {
            name: np.array([_mean_and_worst(curve.errors), *others[name][: self.count - 1]])
            for name, curve in run.curves.items()
        }

    def only(self, names: Iterable[str]) -> "Repeats":
        """Return the repeats of only the named curves."""
        return Repeats(self.run.only(names), self._notes)

    def by_network(self) -> dict[str, "Repeats"]:
        """Return the repeats of each network's curves, by network."""
        return {network: self.only(names) for network, names in by_network(self.run.names).items()}

    def ratios(self, *, worst: bool = False) -> Floats:
        """Return each repeat's median ratio of the Bayes bound to the mean or `worst` error."""
        parts = [
            claims.ratios(self.run.gaps[name].column("bayes_mean"), errors[:, int(worst)])
            for name, errors in self._errors.items()
        ]
        return np.asarray(np.median(np.hstack(parts), axis=1))

    def exceptions(self) -> Floats:
        """Return each repeat's share of sizes with the worst trial above the halved bound."""
        parts = [
            claims.share_above_halved_bound(e[:, 1], self.run.curves[n])
            for n, e in self._errors.items()
        ]
        return np.asarray(np.mean(parts, axis=0))
