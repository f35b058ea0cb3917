"""What `vcfast table` and `vcfast plan` measure."""

import argparse
import warnings
from dataclasses import asdict, fields, replace
from typing import Any

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.plans import Plan, Planned
from vcfast.learners import as_learner
from vcfast.planning.design import Request, design, entries
from vcfast.planning.text import reading
from vcfast.reading.remarks import option

_FREE = frozenset({"target", "target_error", "at", "assurance"})


def plan(args: argparse.Namespace) -> Plan:
    """Plan the curves that are set beside the bounds."""
    planned = plan_for(args, "least-squares", metric="error", target=args.target_error)
    for message in planned.notes["question"]["warnings"]:
        warnings.warn(message, stacklevel=1)
    curves = [replace(one, name=f"table-{one.name}", metrics=()) for one in planned.curves]
    return replace(planned, curves=curves, notes=planned.notes | {"paired": True})


def plan_for(args: argparse.Namespace, default_learners: str, **asked: Any) -> Plan:
    """Read the file as it is, say what that took, and give each learner its curve."""
    chosen = {one.name: one for one in learners.chosen(args, default_learners)}
    options: dict[str, Any] = {
        field.name: getattr(args, field.name, None) for field in fields(Request)
    }
    table, sizes, question = design(args.file, Request(**options | asked), option)
    print(reading(question), end="\n\n", flush=True)

    given = {name: _tuned(one.learner, args) for name, one in chosen.items()}
    built = {name: as_learner(learner) for name, learner in given.items()}
    is_plan = args.command == "plan"
    filled = table.imputed() if is_plan or args.keep_missing or table.has_gaps() else table
    takes_gaps = not is_plan and args.keep_missing and args.scale != "standard"
    sizes, curves = args.sizes or sizes, []
    for name, (learner, trials, own) in entries(filled, built, sizes[-1], question).items():
        title, is_slow = chosen[name].title, learner.needs.own_rows
        learners.require_classes(learner, title, table.n_classes)
        problem, metrics = table if is_slow and takes_gaps else filled, [question.metric, *own]
        curves.append(
            Planned(name, title, problem, given[name], sizes, trials, args.vc_dim, metrics, is_slow)
        )
    notes = {"sha256": question.source["sha256"], "question": asdict(question)}
    return Plan(curves, notes, _FREE, leaks=bool(question.split["leak"]))


def _tuned(learner: Any, args: argparse.Namespace) -> Any:
    """Let a logistic model choose its ridge, unless one was given."""
    chooses = isinstance(learner, vcfast.Logistic) and args.ridge is None
    return replace(learner, ridge="auto") if chooses else learner
