"""What `vcfast plan` measures."""

import argparse
from dataclasses import asdict, replace
from typing import Any

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.plan.options import LEARNERS
from vcfast.experiments.plans import Plan, Planned
from vcfast.experiments.table.data import Data, as_table, read
from vcfast.learners import as_learner
from vcfast.planning import design
from vcfast.planning.question import Question, ask, has_untested_class
from vcfast.planning.sentences import reading
from vcfast.reading.roles import Assuming

_FREE = frozenset({"target", "target_error", "at", "assurance"})


def plan(args: argparse.Namespace) -> Plan:
    """Read the file as it is, say what that took, and choose sizes and trials to suit it."""
    chosen = {one.name: one for one in learners.chosen(args, LEARNERS)}
    metric, target = _goal(args)
    args = argparse.Namespace(**vars(args))
    is_default = args.sampling is None and args.group is None
    args.sampling = "stratified" if is_default else args.sampling or "groups"
    # With both, a row goes only for a gap in its label or group.
    args.keep_missing, args.drop_missing = args.keep_missing or not args.drop_missing, True
    data = read(args, Assuming)
    table = as_table(data, args, "median")
    if is_default and has_untested_class(table):
        args.sampling = "shuffle"
        data.assumed.append("rows are shuffled, since stratified test sets would lack a class")
        table = as_table(data, args, "median")
    table = table.imputed()
    question = _with_source(ask(table, metric, target, args.at, args.assurance), data)
    table = design.keep_copies_together(table, question)
    print(reading(question), end="\n\n", flush=True)

    given = {name: _tuned(one.learner, args) for name, one in chosen.items()}
    built = {name: as_learner(learner) for name, learner in given.items()}
    sizes, curves = args.sizes or design.sizes(table), []
    for name, (learner, trials, own) in design.entries(table, built, sizes[-1], question).items():
        title = chosen[name].title
        learners.require_classes(learner, title, table.n_classes)
        metrics, is_slow = [question.metric, *own], learner.needs.own_rows
        curves.append(
            Planned(name, title, table, given[name], sizes, trials, args.vc_dim, metrics, is_slow)
        )
    return Plan(curves, {"sha256": data.notes["sha256"], "question": asdict(question)}, _FREE)


def _tuned(learner: Any, args: argparse.Namespace) -> Any:
    """Let a logistic model choose its ridge, unless one was given."""
    chooses = isinstance(learner, vcfast.Logistic) and args.ridge is None
    return replace(learner, ridge="auto") if chooses else learner


def _goal(args: argparse.Namespace) -> tuple[str | None, float | None]:
    """Give the metric to plan for, if one was named, and its target."""
    metric = args.metric[0] if args.metric else None
    if args.target_error is None:
        return metric, args.target
    if args.target is not None or metric not in (None, "error"):
        raise ValueError("--target-error stands for --metric error --target: give one or the other")
    return "error", args.target_error


def _with_source(question: Question, data: Data) -> Question:
    notes = data.notes
    labels = notes.get("classes") or [", ".join(notes[side]) for side in ("negative", "positive")]
    source = {
        key: notes[key] for key in ("file", "sha256", "label", "columns", "categorical", "group")
    }
    if source["label"].isdigit():  # the file has no header
        source["label"] = f"column {source['label']}"
    return replace(
        question,
        classes=dict(zip(labels, notes["class_rows"], strict=True)),
        columns=len(notes["columns"]),
        assumed=[*data.assumed, *question.assumed],
        warnings=list(notes["warnings"]),
        source=source | {"filled": bool(data.X.isna().any(axis=None))},
    )
