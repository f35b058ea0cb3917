"""An answer's page, and the files beside it.

The learners' curves with their extensions, in one figure.
"""

import base64
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from vcfast._utils import words
from vcfast.curve.summary import summarize
from vcfast.extrapolation import extrapolate
from vcfast.planning import methods
from vcfast.planning.forecast import Outlook
from vcfast.planning.question import Question
from vcfast.planning.text import Sentences
from vcfast.plotting import style
from vcfast.report import figures, html
from vcfast.report.page import Listing, Picture


def draw(said: Sentences, ax: Axes) -> None:
    """Draw each learner, the target, guessing, and the size that was found."""
    question, best = said.question, said.best
    needs = [one.needed.n for one in said.outlooks if one.needed and one.needed.n]
    end = max([2 * best.n, *question.at, *(1.2 * n for n in needs)])
    for outlook, colour, marker in zip(said.outlooks, style.colours(), cycle(style.MARKERS)):
        n, (mean, low, high) = outlook.measured.sizes, outlook.band
        ax.plot(
            n, mean, marker=marker, markersize=3.5, color=colour, label=style.shown(outlook.name)
        )
        if not outlook.no_extension:
            further = np.geomspace(outlook.n, end, 40)
            ahead = extrapolate(outlook.record, further, question.metric)
            ax.plot(further, ahead.mean, "--", color=colour)
            n, low, high = np.r_[n, further], np.r_[low, ahead.low], np.r_[high, ahead.high]
        ax.fill_between(n, low, high, color=colour, alpha=0.14, linewidth=0)
    if any(outlook.ahead for outlook in said.outlooks):
        ax.plot([], [], "--", color=style.GREY, label="extension")
    if best.baseline is not None:
        _draw_guessing(ax, best.baseline, f"guessing, {said.metric.value(best.baseline)}")
    if question.target is not None:
        label = f"target, {said.metric.value(question.target, exact=True)}"
        ax.axhline(question.target, color="black", linestyle="-.", linewidth=1, label=label)
        if best.scale.two_sided:
            ax.axhline(2 - question.target, color="black", linestyle="-.", linewidth=1)
    if needs:
        share = f" for {words.percent(question.assurance)} of samples" if question.assurance else ""
        label = f"needed{share}: about {min(needs):,} rows"
        ax.axvline(min(needs), color="black", linewidth=0.8, label=label)
    style.finish(ax, "training rows", words.metric(question.metric), log="x")
    ax.yaxis.label.set_parse_math(False)
    if said.metric.in_percent:
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(lambda value, _: words.percent(value))
    if best.scale.two_sided:  # a small sample's slope can be huge
        ax.set_ylim(0, max(2, 1.2 * best.now.mean))


def _draw_guessing(ax: Axes, baseline: float, label: str) -> None:
    """Draw its line, unless that would flatten the curves."""
    low, high = ax.get_ylim()
    if abs(baseline - (low + high) / 2) > high - low:
        ax.plot([], [], " ", label=f"{label}, is off the scale")
        return
    ax.axhline(baseline, color=style.GREY, linestyle=":", label=label)
    ax.update_datalim([(ax.dataLim.x0, baseline)])
    ax.autoscale_view()


def render(
    said: Sentences, about: Mapping[str, str], kind: str, delta: float
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. The figure is always written as PNG too."""
    yield from html.summary_tables(
        {
            one.name: {m: summarize(one.record, delta, m) for m in one.record.metrics}
            for one in said.outlooks
        }
    )
    picture = Picture(
        "plan",
        f"The {words.metric(said.question.metric)} by the size of the training sample",
        "Points are measured on held-out rows, and dashed lines extend them. Bands are 95% ranges, "
        "which allow for the luck of this pilot; only a larger one narrows them.",
        partial(draw, said),
    )
    (drawn,) = figures.draw_all([picture], kind, cores=1)
    yield from ((f"figures/plan.{ending}", content) for ending, content in drawn.items())
    page = html.fill(
        "plan.html",
        source=said.question.source,
        split=[words.capitalized(line) for line in said.question.split["lines"]],
        parts=said.parts(),
        warnings=said.warnings(),
        picture=picture,
        images={"plan": base64.b64encode(drawn["png"]).decode()},
        sizes=_sizes(said),
        back_test=_back_test(said),
        methods=methods.paragraph(said),
        data=data_listing(said.question),
        about=about,
    )
    yield "report.html", page


def _sizes(said: Sentences) -> Listing:
    question, metric, largest = said.question, said.metric, said.best.n

    def cells(outlook: Outlook, n: int) -> list[str]:
        if n in outlook.so_far:
            return [metric.ranged(outlook.so_far[n]), "measured"]
        if (ahead := outlook.ahead.get(n)) is None:
            return ["–", ""]
        return [metric.ranged(ahead), metric.gain(ahead) if n > largest else ""]

    rows = []
    for n in sorted({*said.best.so_far, *question.at}):
        counts = [f"{count:,}" for count in (n, *said.counts(n)) if count is not None]
        rows.append([*counts, *(cell for one in said.outlooks for cell in cells(one, n))])
    header = ["training rows", "events" if len(question.classes) == 2 else "of the rarest class"]
    header += ["groups", f"groups with {said.event}"] if question.groups else []
    header += [title for one in said.outlooks for title in (one.name, "its gain")]
    note = (
        f"Each learner's mean {words.metric(question.metric)} and its gain over {largest:,} rows, "
        "with their 95% ranges."
    )
    if len({one.record.trials for one in said.outlooks}) > 1:
        each = words.listed([f"{one.name} {one.record.trials:,}" for one in said.outlooks])
        note += f" They had different numbers of samples ({each}), so compare them as above."
    return Listing("Sizes", note, header, rows)


def _back_test(said: Sentences) -> Listing:
    metric, rows = said.metric, []
    for outlook in said.outlooks:
        if (test := outlook.back_test) is None:
            rows.append([outlook.name, "", "", "", "not possible"])
            continue
        predicted = metric.ranged(test.predicted)
        verdict = "holds" if test.holds else "fails"
        rows.append(
            [outlook.name, f"{test.used:,}", predicted, metric.value(test.measured), verdict]
        )
    header = (
        "learner",
        "from sizes up to",
        f"predicted for {said.best.n:,}",
        "measured",
        "verdict",
    )
    note = (
        "The same method predicts the largest measured size from the small ones. This tests the "
        "curve's shape on the same rows; it cannot test their luck."
    )
    return Listing("Back-test", note, header, rows)


def data_listing(question: Question) -> Listing:
    """List what was read and assumed."""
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
