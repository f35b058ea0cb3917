"""Go on from a checkpoint, but only if its trials are those that this sweep would give."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from vcfast import contents
from vcfast._types import Columns, Settings
from vcfast.curve.record import Record, blank_columns
from vcfast.metrics import measuring
from vcfast.sweeps import workers
from vcfast.sweeps.checkpoints import Journal, open_journal
from vcfast.sweeps.job import Job

#: How many stored trials are run again when the settings cannot vouch for an estimator.
_WITNESSES = 3
#: What release 0.1 did not record of an estimator.
_HASHES = ("contents", "inputs", "replaces_seeds")


@contextmanager
def resumed(
    folder: Path, pool: workers.Pool, record: Record
) -> Iterator[tuple[Journal, list[range]]]:
    """Hold a checkpoint, and copy its trials into the record. Give its journal and its blocks."""
    job = pool.job
    prints = {metric.name: measuring.fingerprint(metric) for metric in job.metrics}
    with open_journal(folder, job.settings, prints, _assumed(job)) as journal:
        done = []
        for block, part in journal.records():
            record.put(block.start, part)
            done.append(block)
        blocks = sorted(done, key=lambda block: block.start)
        kept = [t for t in islice(chain(*blocks), _WITNESSES) if t < record.trials]
        same_code = journal.settings.get("code") == job.settings.get("code") != contents.UNKNOWN
        if kept and job.needs.own_rows and not same_code:
            _require_same_trials(folder, pool, record, kept, must_repeat=True)
        elif kept and job.has_own_code:
            _require_same_trials(folder, pool, record, kept[:1], must_repeat=False)
        yield journal, done


def _assumed(job: Job) -> Settings:
    """Give the settings that an older checkpoint may lack, and is then taken to share."""
    makers = (type(job.problem), type(job.learner))
    options = (p for maker in makers for p in inspect.signature(maker).parameters.values())
    defaults = {"seed": "0", "nested": "True"} | {p.name: repr(p.default) for p in options}
    # A setting that is no JSON value, such as a basis, is its own repr.
    return {
        name: value
        for name, value in job.settings.items()
        if (name in _HASHES and job.needs.own_rows)
        or (name in defaults and defaults[name] in (repr(value), value))
    }


def _require_same_trials(
    folder: Path, pool: workers.Pool, record: Record, trials: list[int], must_repeat: bool
) -> None:
    """Run stored trials again, to notice an edit or an option that the settings leave out."""

    def run_again() -> Columns:
        room = blank_columns(trials[-1] + 1, record.sizes, record.extra)
        again = replace(record, columns=room)
        todo = [range(trial, trial + 1) for trial in trials]
        workers.run_trials(pool, todo, lambda block, new: again.put(block.start, new.columns))
        return again.columns

    def differing(first: Columns, second: Columns) -> list[int]:
        return [
            trial
            for trial in trials
            if not all(
                np.allclose(first[c][trial], second[c][trial], equal_nan=True) for c in first
            )
        ]

    now = run_again()
    changed = differing(record.columns, now)
    # A user's learner that has randomness of its own never repeats a trial, and so shows nothing.
    if changed and (must_repeat or not differing(now, run_again())):
        raise ValueError(
            f"{folder} holds a different run: trial {changed[0]} now gives other results, so the "
            "problem, the learner or a metric has changed, or an earlier vcfast measured it wrongly"
        )
