"""An answer's report: the page, its tables, and the files beside it."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from vcfast._utils import words
from vcfast.curve.summary import summarize
from vcfast.extrapolation import Extrapolation
from vcfast.extrapolation.measured import Band
from vcfast.planning import figures, headline, methods, wording
from vcfast.planning.enough import Enough
from vcfast.planning.question import Question
from vcfast.planning.text import AnswerText
from vcfast.report import tables
from vcfast.report.page import Block, Bullets, Group, Heading, Listing, Picture, Report, Text

_METHODS = Heading("Methods, for a proposal", level=3)


def report(text: AnswerText, numbers: Mapping[str, Any], delta: float) -> Report:
    """Return a plan's report. `numbers` become answer.json."""
    question, records = text.question, {one.name: one.record for one in text.forecasts}
    summaries = {
        name: {metric: summarize(record, delta, metric) for metric in record.metrics}
        for name, record in records.items()
    }
    return Report(
        title="Sample size"
        + (f" for {question.source['file']}" if "file" in question.source else ""),
        blocks=list(_page(text)),
        summary=text.answer(),
        files={"answer.json": _as_json(numbers), **tables.summary_tables(summaries)},
        about=tables.about(records),
    )


def report_without_pilot(question: Question, found: Enough, numbers: Mapping[str, Any]) -> Report:
    """Return the report of a plan from assumed figures. `numbers` become answer.json."""
    answer = headline.without_pilot(question, found)
    blocks: list[Block] = [Heading("How many examples are needed?", level=1)]
    blocks += [Group([Group(answer, "answer"), *_simulation(question, found)], "pair")]
    if found.enough:
        paragraph = Text(methods.without_pilot(question, found), "quote")
        blocks += [_purposes(question, found), _METHODS, paragraph]
    return Report("Sample size", blocks, answer, {"answer.json": _as_json(numbers)}, {})


def _as_json(numbers: Mapping[str, Any]) -> bytes:
    return json.dumps(numbers, indent=1, allow_nan=False).encode()


def _page(text: AnswerText) -> Iterator[Block]:
    question = text.question
    curves = Picture(
        "plan",
        f"The {text.metric.title} by the size of the training sample",
        "Points are measured on held-out rows, and dashed lines are predicted. Bands are 95% "
        "ranges, which allow for the sampling error of this pilot; only a larger one narrows them.",
        partial(figures.draw_curves, text),
    )
    label = f" to predict {question.source['label']}" if question.source else ""
    yield Heading(f"How many examples are needed{label}?", level=1)
    pictures = Group([*_simulation(question, text.found), curves])
    yield Group([Group([*text.answer(), *_split(question)], "answer"), pictures], "pair")
    if text.found.enough:
        yield _purposes(question, text.found)
    yield from (_sizes(text), _back_test(text), _METHODS, Text(methods.paragraph(text), "quote"))
    if text.warnings():
        yield Text(
            "Before you use this paragraph, settle the warnings at the top of the page, or report "
            "them beside it.",
            "strong",
        )
    yield data_listing(question)


def _split(question: Question) -> Iterator[Bullets]:
    if lines := question.split["lines"]:
        yield Bullets("The split", [f"{words.capitalized(line)}." for line in lines])


def _simulation(question: Question, found: Enough) -> Iterator[Picture]:
    if found.enough:
        yield Picture(
            "enough",
            "How logistic regression nears its best",
            "Points come from simulated studies, at sizes adjusted as the methods below say. The "
            "rows are enough where the curve crosses the lower level.",
            partial(figures.draw_simulation, question, found),
        )


def _purposes(question: Question, found: Enough) -> Listing:
    sizes = {
        f"an AUC within {question.within:g} of its best": found.enough,
        "calibrated probabilities": found.calibrated,
        "validation, as further rows": found.validation,
        "Riley's three criteria, for comparison": found.riley,
    }
    rows = []
    for purpose, size in sizes.items():
        if size:
            counts = size["n"], *wording.contents(question, size["n"]).values(), size["low"]
            high = f"{size['high']:,}" if size["high"] else "–"
            rows.append([purpose, *(f"{count:,}" for count in counts), high])
    header = "for", "rows", *wording.contents(question, 1), "range from", "range to"
    return Listing("Rows for logistic regression", "", header, rows)


def _sizes(text: AnswerText) -> Listing:
    question, metric, rows = text.question.of_curves, text.metric, []
    for forecast in (text.best, *text.others):
        for n, level in sorted((forecast.ahead | forecast.so_far).items()):
            gains = [""] * 3
            if isinstance(level, Extrapolation) and n > forecast.n:
                gains = metric.differences(Band(level.gain, level.gain_low, level.gain_high))
            counts = (f"{count:,}" for count in (n, *wording.contents(question, n).values()))
            basis = "measured" if n in forecast.so_far else "predicted"
            values = map(metric.value, (level.mean, level.low, level.high))
            rows.append([forecast.name, basis, *counts, *values, *gains])
    gain = "gain, in points" if metric.in_percent else "gain"
    header = "learner", "basis", "training rows", *wording.contents(question, 1)
    note = "Each mean, and its gain over the largest measured size, has its 95% range beside it."
    if text.question.prevalence:
        note += " These rows have the pilot's prevalence, and not that of the rows to collect."
    if len({one.record.trials for one in text.forecasts}) > 1:
        each = words.listed([f"{one.name} {one.record.trials:,}" for one in text.forecasts])
        note += f" They had different numbers of samples ({each}), so compare them as above."
    columns = metric.title, "from", "to", gain, "gain from", "gain to"
    return Listing("Sizes", note, (*header, *columns), rows)


def _back_test(text: AnswerText) -> Listing:
    metric, rows = text.metric, []
    for forecast in text.forecasts:
        if (test := forecast.back_test) is None:
            rows.append([forecast.name, *[""] * 5, "not possible"])
            continue
        values = map(metric.value, (*test.predicted, test.measured))
        verdict = "holds" if test.holds else "fails"
        rows.append([forecast.name, f"{test.used:,}", *values, verdict])
    header = (
        "learner",
        "from sizes up to",
        f"predicted for {text.best.n:,}",
        "from",
        "to",
        "measured",
        "verdict",
    )
    note = (
        "The same method predicts the largest measured size from the small ones. This tests the "
        "curve's shape on the same rows; it cannot test their sampling error."
    )
    return Listing("Back-test", note, header, rows)


def data_listing(question: Question) -> Listing:
    """Return a listing of what was read and assumed."""
    source = question.source
    classes = [f"{label} ({rows:,})" for label, rows in question.classes.items()]
    rows: list[list[Any]] = [
        ["file", source.get("file")],
        ["SHA-256", source.get("sha256")],
        ["label", source.get("label")],
        ["rows", f"{question.rows:,}"],
        ["classes (and rows)", ", ".join(classes[:50]) + (", …" if classes[50:] else "")],
        ["groups", f"{question.groups or ''} {source.get('group') or ''}".strip()],
        [f"columns ({question.columns:,})", ", ".join(question.inputs[:200])],
        ["categories", ", ".join(source.get("categorical", ())[:200])],
        *(["assumed", assumption] for assumption in question.assumed),
    ]
    return Listing("What was read and assumed", "", (), [row for row in rows if row[1]])
