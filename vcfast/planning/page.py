"""An answer's report: the page, its figure of learning curves, and the files beside it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from vcfast._utils import words
from vcfast.curve.summary import summarize
from vcfast.extrapolation import extrapolate
from vcfast.planning import methods
from vcfast.planning.forecast import Forecast
from vcfast.planning.question import Question
from vcfast.planning.text import AnswerText
from vcfast.plotting import style
from vcfast.report import tables
from vcfast.report.page import Block, Group, Heading, Listing, Picture, Report, Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(text: AnswerText, ax: Axes) -> None:
    """Draw each learner's curve, the target, the guessing baseline and the size needed."""
    question, best = text.question, text.best
    needs = [one.needed.n for one in text.forecasts if one.needed and one.needed.n]
    end = max([2 * best.n, *question.at, *(1.2 * n for n in needs)])
    for forecast, colour, marker in zip(text.forecasts, style.colours(), cycle(style.MARKERS)):
        n, (mean, low, high) = forecast.measured.sizes, forecast.band
        ax.plot(
            n,
            mean,
            marker=marker,
            markersize=3.5,
            color=colour,
            label=style.legend_label(forecast.name),
        )
        if not forecast.no_extension:
            further = np.geomspace(forecast.n, end, 40)
            ahead = extrapolate(forecast.record, further, question.metric)
            ax.plot(further, ahead.mean, "--", color=colour)
            n, low, high = np.r_[n, further], np.r_[low, ahead.low], np.r_[high, ahead.high]
        ax.fill_between(n, low, high, color=colour, alpha=0.14, linewidth=0)
    if any(forecast.ahead for forecast in text.forecasts):
        ax.plot([], [], "--", color=style.GREY, label="extension")
    if best.baseline is not None:
        _draw_guessing(ax, best.baseline, f"guessing, {text.metric.value(best.baseline)}")
    if question.target is not None:
        label = f"target, {text.metric.value(question.target, exact=True)}"
        ax.axhline(question.target, color="black", linestyle="-.", linewidth=1, label=label)
        if best.scale.two_sided:
            ax.axhline(
                2 * best.scale.best - question.target, color="black", linestyle="-.", linewidth=1
            )
    if needs:
        share = f" for {words.percent(question.assurance)} of samples" if question.assurance else ""
        label = f"needed{share}: about {min(needs):,} rows"
        ax.axvline(min(needs), color="black", linewidth=0.8, label=label)
    style.finish(ax, "training rows", text.metric.title, log="x")
    ax.yaxis.label.set_parse_math(False)
    if text.metric.in_percent:
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(lambda value, _: words.percent(value))
    if best.scale.two_sided and best.scale.best > 0:  # a small sample's value can be huge
        ax.set_ylim(0, max(2 * best.scale.best, 1.2 * best.now.mean))


def _draw_guessing(ax: Axes, baseline: float, label: str) -> None:
    """Draw the guessing baseline, unless including it would flatten the curves."""
    low, high = ax.get_ylim()
    if abs(baseline - (low + high) / 2) > high - low:
        ax.plot([], [], " ", label=f"{label}, is off the scale")
        return
    ax.axhline(baseline, color=style.GREY, linestyle=":", label=label)
    ax.update_datalim([(ax.dataLim.x0, baseline)])
    ax.autoscale_view()


def report(text: AnswerText, numbers: Mapping[str, Any], delta: float) -> Report:
    """Return a plan's report. `numbers` become answer.json."""
    question, records = text.question, {one.name: one.record for one in text.forecasts}
    summaries = {
        name: {metric: summarize(record, delta, metric) for metric in record.metrics}
        for name, record in records.items()
    }
    answer = json.dumps(numbers, indent=1, allow_nan=False).encode()
    return Report(
        title="Sample size"
        + (f" for {question.source['file']}" if "file" in question.source else ""),
        blocks=list(_page(text)),
        summary=text.answer(),
        files={"answer.json": answer, **tables.summary_tables(summaries)},
        about=tables.about(records),
    )


def _page(text: AnswerText) -> Iterator[Block]:
    question = text.question
    picture = Picture(
        "plan",
        f"The {text.metric.title} by the size of the training sample",
        "Points are measured on held-out rows, and dashed lines extend them. Bands are 95% ranges, "
        "which allow for the sampling error of this pilot; only a larger one narrows them.",
        partial(draw, text),
    )
    label = f" to predict {question.source['label']}" if question.source else ""
    yield Heading(f"How many examples are needed{label}?", level=1)
    yield from (Text(f"{words.capitalized(line)}.") for line in question.split["lines"])
    yield Group([Group(text.answer(), "answer"), picture], "pair")
    yield from (_sizes(text), _back_test(text))
    yield from (Heading("Methods, for a proposal", level=3), Text(methods.paragraph(text), "quote"))
    if text.warnings():
        yield Text(
            "Before you use this paragraph, settle the warnings at the top of the page, or report "
            "them beside it.",
            "strong",
        )
    yield data_listing(question)


def _sizes(text: AnswerText) -> Listing:
    question, metric, largest = text.question, text.metric, text.best.n

    def cells(forecast: Forecast, n: int) -> list[str]:
        if n in forecast.so_far:
            return [metric.ranged(forecast.so_far[n]), "measured"]
        if (ahead := forecast.ahead.get(n)) is None:
            return ["–", ""]
        return [metric.ranged(ahead), metric.gain(ahead) if n > largest else ""]

    rows = []
    for n in sorted({*text.best.so_far, *question.at}):
        counts = [f"{count:,}" for count in (n, *text.counts(n)) if count is not None]
        rows.append([*counts, *(cell for one in text.forecasts for cell in cells(one, n))])
    header = ["training rows", "events" if len(question.classes) == 2 else "of the rarest class"]
    header += ["groups", f"groups with {text.event}"] if question.groups else []
    header += [title for one in text.forecasts for title in (one.name, "its gain")]
    note = (
        f"Each learner's mean {text.metric.title} and its gain over {largest:,} rows, "
        "with their 95% ranges."
    )
    if len({one.record.trials for one in text.forecasts}) > 1:
        each = words.listed([f"{one.name} {one.record.trials:,}" for one in text.forecasts])
        note += f" They had different numbers of samples ({each}), so compare them as above."
    return Listing("Sizes", note, header, rows)


def _back_test(text: AnswerText) -> Listing:
    metric, rows = text.metric, []
    for forecast in text.forecasts:
        if (test := forecast.back_test) is None:
            rows.append([forecast.name, "", "", "", "not possible"])
            continue
        predicted = metric.ranged(test.predicted)
        verdict = "holds" if test.holds else "fails"
        rows.append(
            [forecast.name, f"{test.used:,}", predicted, metric.value(test.measured), verdict]
        )
    header = (
        "learner",
        "from sizes up to",
        f"predicted for {text.best.n:,}",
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
