"""A table's curve beside the bounds, and the examples that each asks for."""

from dataclasses import replace
from typing import Any

from vcfast._utils import words
from vcfast._utils.words import percent
from vcfast.bounds import BY_NAME, assumptions, calculator, descriptions
from vcfast.planning.forecast import Outlook
from vcfast.planning.page import data_listing
from vcfast.planning.question import Question
from vcfast.planning.text import Sentences
from vcfast.report.curve_set import Run
from vcfast.report.page import MEASURED, Chapter, Finding, Listing


def chapters(run: Run, notes: dict[str, Any]) -> list[Chapter]:
    """Give each learner a chapter. The first tells of the split, and the last of the data."""
    question = replace(Question.stored_in(notes), at=[])
    found = [_chapter(run, name, question) for name in run.curves]
    split = " ".join(f"{words.capitalized(line)}." for line in question.split["lines"])
    data = data_listing(question)
    data = replace(data, rows=[*data.rows, *(["warning", text] for text in question.warnings)])
    found[0] = replace(found[0], introduction=f"{split} {found[0].introduction}".strip())
    found[-1] = replace(found[-1], listings=[*found[-1].listings, data])
    return found


def _chapter(run: Run, name: str, question: Question) -> Chapter:
    curve, source, target = run.curves[name], question.source, question.target
    outlook = Outlook(name.removeprefix("table-"), curve, question)
    asked, status, listings = "What error does it reach?", MEASURED, []
    if target is not None and outlook.needed:
        asked = f"How many examples bring the error down to {percent(target)}?"
        status = outlook.needed.status
        listings = [_demands(run, name, target, outlook)] if curve.theory.vc_dim else []
    introduction = (
        f"Predicting {source['label']} from {question.columns:,} columns of {question.rows:,} rows."
    )
    if run.has_bounds and not curve.theory.vc_dim:
        introduction += " The VC dimension is unknown, so the bounds that need it are left out."
    return Chapter(
        source["file"] if len(run.curves) == 1 else f"{run.titles[name]} on {source['file']}",
        introduction,
        [Finding(asked, status, Sentences(question, [outlook]).in_short(), run.picture(name))],
        [],
        listings,
        answers=True,
    )


def _demands(run: Run, name: str, target: float, outlook: Outlook) -> Listing:
    curve, last, needed = run.curves[name], run.gaps[name].last, outlook.needed
    assert needed is not None
    rate = run.summaries[name]["train_error"].iloc[-1]
    measured = needed.status if needed.n is None else f"{needed.n:,}"
    rows = [["This measurement", "mean", measured, "" if needed.n is None else needed.status]]
    upper = [BY_NAME[bound] for bound, row in last.items() if row["side"] == "upper"]
    for bound, n in calculator.examples(
        upper,
        target,
        vc_dim=curve.theory.vc_dim,
        delta=run.delta,
        train_error=rate,
        compression_size=None,
        max_compression_size=curve.theory.max_compression_size,
    ):
        of = "mean" if bound.statistic == "mean" else words.percentile(run.delta)
        caveat = assumptions.printed(last[bound.name]["caveat"])
        rows.append([descriptions.heading(bound.name), of, calculator.count(n), caveat])
    return Listing(
        f"Examples needed for an error of {percent(target)}: measured, and what the bounds ask for",
        f"For VC dimension {curve.theory.vc_dim:,}, and a training error that stays at "
        f"{percent(rate)}.",
        ("source", "for the", "examples", "caveat"),
        rows,
    )
