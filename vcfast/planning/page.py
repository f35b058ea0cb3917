"""An answer's page, and the files beside it."""

import base64
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from vcfast.curve.summary import summarize
from vcfast.planning import figure, methods
from vcfast.planning.outlook import Outlook
from vcfast.planning.question import Question
from vcfast.planning.sentences import Sentences
from vcfast.report import figures, files, words
from vcfast.report.content import Listing, Picture


def render(
    said: Sentences, about: Mapping[str, str], kind: str, delta: float
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file. The figure is always written as PNG too."""
    yield from files.summary_tables(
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
        partial(figure.draw, said),
    )
    (drawn,) = figures.draw_all([picture], kind, cores=1)
    yield from ((f"figures/plan.{ending}", content) for ending, content in drawn.items())
    page = files.fill(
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
