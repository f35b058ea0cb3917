"""Sweep a plan's curves into a folder. Until a curve is stored whole, it has a checkpoint."""

import argparse
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import vcfast
from vcfast._utils import checks
from vcfast._utils.types import Settings
from vcfast.curve import storage
from vcfast.curve.record import Record
from vcfast.exceptions import FitError
from vcfast.experiments.folders import Folder
from vcfast.experiments.plans import Plan, Planned
from vcfast.learners import as_learner
from vcfast.metrics.scoring import fingerprint
from vcfast.sweeps import checkpoint, runner


def check(curves: Sequence[Planned], manifest: dict[str, Any], args: argparse.Namespace) -> None:
    """Refuse now whatever these curves' sweeps would refuse before their first fit."""
    for planned in curves:
        sizes, trials = args.sizes or planned.sizes, manifest["trials"][planned.name]
        metrics = runner.merged_metrics(args.metric or (), planned.metrics)
        options = args.seed, not args.fresh_samples, planned.vc_dim, metrics
        runner.prepare(planned.problem, planned.learner, sizes, trials, *options)


def require_same_meaning(folder: Folder, before: dict[str, Any], plan: Plan) -> None:
    """Refuse to resume trials that the same options would measure otherwise today."""
    for planned in plan.curves:
        name = planned.name
        if name in before["finished"]:
            stored: Settings | None = storage.read(folder.curve(name)).settings
        else:
            stored = checkpoint.stored_settings(folder.checkpoint(name))
        if stored and (changes := list(_changes(stored, planned))):
            raise ValueError(
                f"{folder.path} holds trials for {name} from before a correction: "
                f"{'; '.join(changes)}. The two cannot be mixed, so the run stays as it is: "
                "measure anew with another --out"
            )


def _changes(stored: Settings, planned: Planned) -> Iterator[str]:
    learner = as_learner(planned.learner)
    now = planned.problem.for_learner(learner).settings()
    reasons = {"data": "the table's columns or groups are now others", **checkpoint.CORRECTIONS}
    yield from (reason for key, reason in reasons.items() if stored.get(key) != now.get(key))
    if checks.is_ours(type(planned.learner)):
        now |= learner.settings()
    for key in ("learner", "ridge", "sampling"):
        if key in now and stored.get(key, now[key]) != now[key]:
            yield f"the {key} was {stored[key]}, and is now {now[key]}"


def measure(
    folder: Folder,
    manifest: dict[str, Any],
    plan: Plan,
    args: argparse.Namespace,
    executor: Any,
    replaces: bool,
) -> list[Record]:
    """Finish each curve. The curves of a run that it replaces stay until the last is measured."""
    records, unsaved = [], {}
    for planned in plan.curves:
        record = _finished(folder, manifest, planned)
        if record is None:
            record = unsaved[planned.name] = _sweep(folder, manifest, planned, args, executor)
        records.append(record)
        if not replaces or planned is plan.curves[-1]:
            while unsaved:
                _save(folder, manifest, *unsaved.popitem())
    return records


def _finished(folder: Folder, manifest: dict[str, Any], planned: Planned) -> Record | None:
    """Give a curve that needs no more work. A finished one that does becomes a checkpoint."""
    name = planned.name
    if name not in manifest["finished"]:
        return None
    stored = storage.read(folder.curve(name))
    # An estimator's parameters are not among the options, so the sweep must compare them.
    if stored.trials == manifest["trials"][name] and checks.is_ours(type(planned.learner)):
        return stored
    prints = {metric.name: fingerprint(metric) for metric in runner.resolve_metrics(stored.extra)}
    with checkpoint.open_journal(folder.checkpoint(name), stored.settings, prints, {}) as journal:
        journal.adopt(stored)
    return None


def _sweep(
    folder: Folder,
    manifest: dict[str, Any],
    planned: Planned,
    args: argparse.Namespace,
    executor: Any,
) -> Record:
    """Run one sweep. The default sizes start where an estimator works in every trial."""
    name, sizes = planned.name, list(args.sizes or planned.sizes)
    stored = checkpoint.stored_settings(folder.checkpoint(name))
    if stored is not None and not args.sizes and stored.get("sizes"):
        sizes = stored["sizes"]
    failure: FitError | None = None
    while True:
        try:
            curve = vcfast.sweep(
                planned.problem,
                planned.learner,
                sizes,
                manifest["trials"][name],
                seed=args.seed,
                nested=not args.fresh_samples,
                vc_dim=planned.vc_dim,
                n_jobs=args.jobs,
                progress=(sys.stderr.isatty() or planned.is_slow) and name,
                executor=executor,
                checkpoint=folder.checkpoint(name),
                metrics=runner.merged_metrics(args.metric or (), planned.metrics),
            )
            break
        except FitError as error:
            if args.sizes or error.works_from is None or name in manifest["finished"]:
                if args.sizes or error.works_from:
                    error.add_note("If it needs more examples than that, start --sizes higher.")
                raise
            failure, sizes = error, [n for n in sizes if n >= error.works_from]
            folder.remove_checkpoints(name)
    if failure is not None:
        warnings.warn(f"the sizes start at {sizes[0]:,}, since {failure.reason}", stacklevel=1)
    return curve.record


def _save(folder: Folder, manifest: dict[str, Any], name: str, record: Record) -> None:
    path = folder.curve(name)
    path.parent.mkdir(exist_ok=True)
    storage.write(record, path)
    manifest["finished"] = sorted({*manifest["finished"], name})
    manifest["files"] = sorted({*manifest["files"], f"curves/{path.name}"})
    folder.describe(manifest)
    folder.remove_checkpoints(name)
