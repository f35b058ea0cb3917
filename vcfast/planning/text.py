"""An answer in plain words, for the terminal and the page."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from vcfast._utils import checks, words
from vcfast.extrapolation import Extrapolation
from vcfast.extrapolation.measured import Band
from vcfast.extrapolation.sample_size import HORIZON, horizon
from vcfast.metrics import Metric
from vcfast.planning.forecast import Forecast
from vcfast.planning.question import Question, untested_rows
from vcfast.report.page import Bullets

#: Below this many events, groups or periods, a range says little and is less sure to hold.
_FEW_EVENTS = 10
_FEW_GROUPS = 10
_FEW_PERIODS = 3
#: Reasons for leaving rows out that `vcfast.reading` has already reported.
_ALREADY_REPORTED = ("missing", "header")
#: The wording for other reasons.
_LEFT_OUT = {"title": "above the table", "comment": "of comment"}


class MetricFormat:
    """Formats a metric's values: error rates as percentages, and their differences as points."""

    def __init__(self, metric: Metric) -> None:
        self.title, self.in_percent = metric.title, metric.in_percent

    def value(self, value: float, exact: bool = False) -> str:
        """Format a value, with all its digits if `exact`, as for a user's target."""
        if exact:
            return f"{100 * value:.10g}%" if self.in_percent else f"{value:.10g}"
        return _percent(value) if self.in_percent else _decimal(value)

    def named(self, value: float, exact: bool = False) -> str:
        """Format a value with the metric's name."""
        article = "an" if self.title[0] in "aeiouA" else "a"
        return f"{article} {self.title} of {self.value(value, exact)}"

    def span(self, band: Any) -> str:
        """Format a band's range, from `low` to `high`."""
        return f"{self.value(band.low)} to {self.value(band.high)}"

    def ranged(self, band: Any) -> str:
        """Format a band's `mean` with its range."""
        return f"{self.value(band.mean)} ({self.span(band)})"

    def difference(self, band: Band, kind: str = "") -> str:
        """Format a difference with its range, which `kind` may name."""
        factor, digits, unit = (100, 1, " points") if self.in_percent else (1, 3, "")
        # One more digit for a small difference, and for a range that only just leaves out 0.
        digits += max(map(abs, band)) < 0.005 or 0 < band.low < 0.0005
        mean, low, high = (f"{factor * part:z,.{digits}f}".replace("inf", "∞") for part in band)
        return f"{mean}{unit} ({kind}{low} to {high})"

    def gain(self, ahead: Extrapolation) -> str:
        """Format an extrapolation's gain with its range."""
        return self.difference(Band(ahead.gain, ahead.gain_low, ahead.gain_high))


def _decimal(value: float) -> str:
    """Format with three decimals, and up to two more where three would show a false 0 or 1."""
    digits = next((d for d in (3, 4, 5) if round(value, d) not in (0, 1)), 3)
    return f"{value:z,.{digits}f}".replace("inf", "∞")


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else words.percent(share)


class AnswerText:
    """The sentences of an answer, for the terminal and the page alike."""

    def __init__(self, question: Question, forecasts: Sequence[Forecast]) -> None:
        self.question, self.forecasts = question, forecasts
        ranked = sorted(
            forecasts, key=lambda forecast: (-forecast.record.trials, forecast.shortfall)
        )
        self.best = reduce(_better, ranked)
        self.others = [forecast for forecast in ranked if forecast is not self.best]
        #: The best and each other learner, from the samples that both had.
        self._pairs = [
            (self.best.on_shared_trials(one), one.on_shared_trials(self.best))
            for one in self.others
        ]
        self.event = "an event" if len(question.classes) == 2 else "that class"
        self.metric = MetricFormat(self.best.record.metric(question.metric))

    def answer(self) -> list[Bullets]:
        """Return the answer's parts, and then its warnings."""
        parts = [Bullets(title, lines) for title, lines in self._parts().items()]
        warnings = self.warnings()
        return [*parts, Bullets("Warnings", warnings, "warnings")] if warnings else parts

    def in_short(self) -> str:
        """Return a paragraph on the best learner: the examples needed, its score and warnings."""
        needs = [f"For {self.goal()}: {self._need(self.best)}"] if self.best.needed else []
        warnings = [*self._question_warnings(), *self._learner_warnings(self.best)]
        return " ".join([*needs, *self._best(), *(f"Note: {warning}." for warning in warnings)])

    def _parts(self) -> dict[str, list[str]]:
        """Return the lines under each heading. What was asked for comes first."""
        parts = {
            self._need_title(): [*self._needs(), *self._rules()],
            "The best learner" if self.others else "The learner now": list(self._best()),
            f"What more data would give {self.best.name} (with 95% ranges)": list(self._gains()),
            f"What was measured of {self.best.name} (with 95% ranges)": list(self._measured_only()),
        }
        if self.question.target is None:
            parts["Rules of thumb"] = parts.pop(self._need_title())
        return {title: lines for title, lines in parts.items() if lines}

    def examples(self, n: int) -> str:
        """Format a training size in rows, events and groups."""
        (events, groups, with_events), is_binary = self.counts(n), len(self.question.classes) == 2
        detail = words.counted(events, "event") if is_binary else f"{events:,} of the rarest class"
        if groups:
            detail += f"; {words.counted(groups, 'group')}, {with_events:,} with {self.event}"
        return f"{words.counted(n, 'row')} ({detail})"

    def counts(self, n: int) -> tuple[int, int | None, int | None]:
        """Count the events, groups, and groups with an event, that n training rows hold."""
        question = self.question

        def scaled(count: int) -> int:
            return -(-n * count // question.rows)

        events = scaled(question.classes[question.rarest])
        if self.best.record.settings["sampling"] == "balanced":
            events = n // len(question.classes)
        groups, with_events = question.groups, question.groups_with_events
        return events, groups and scaled(groups), with_events and scaled(with_events)

    def goal(self) -> str:
        """Return the target in words."""
        question = self.question
        assert question.target is not None
        goal = self.metric.named(question.target, exact=True)
        if self.best.scale.two_sided:
            goal += f" or nearer to {self.best.scale.best:g}"
        if question.assurance is None:
            return goal
        return f"{goal} in {words.percent(question.assurance)} of training samples"

    def _need_title(self) -> str:
        return "" if self.question.target is None else f"Training examples needed for {self.goal()}"

    def _needs(self) -> Iterator[str]:
        if self.best.guessing_suffices:
            yield "No number is given, since guessing already meets this target."
        asked = [forecast for forecast in (self.best, *self.others) if forecast.needed]
        for forecast in sorted(asked, key=lambda one: (one.needed and one.needed.n) or math.inf):
            yield f"{forecast.name}: {self._need(forecast)}"

    def _need(self, forecast: Forecast) -> str:
        """Return a sentence on how many examples one learner needs for the target."""
        needed, limit = forecast.needed, horizon(forecast.record)
        assert needed is not None
        if needed.status == "unreachable":
            return f"unreachable within {limit:,} rows, even at the optimistic end of the range."
        if needed.n is None:
            why = f"Its best estimate stays short of the target up to {limit:,} rows"
            if forecast.no_extension:
                why = f"It misses the target with {forecast.n:,} rows, and has no extension"
            elif forecast.against_guessing:
                why = "This pilot does not show that it beats guessing"
            hope = (
                f", but within the range as few as {needed.low:,} rows may do" if needed.low else ""
            )
            return f"cannot tell. {why}{hope}."
        smallest = forecast.measured.sizes[0]
        low = f"{needed.low:,}" + (" or fewer" if needed.low == smallest else "")
        high = f" to {needed.high:,}" if needed.high else ", and this pilot sets no upper limit"
        about = "at most" if needed.n == smallest else "about"
        return (
            f"{about} {self.examples(needed.n)}, {needed.status}. The range runs from {low}{high}."
        )

    def _rules(self) -> Iterator[str]:
        for forecast in self.forecasts:
            if rules := forecast.rules:
                riley = "give no number, since it shows no skill on held-out rows"
                if rules.riley is not None:
                    riley = (
                        f"ask for {self.examples(rules.riley)} at a held-out R² of {rules.r2:.2g}"
                    )
                yield (
                    f"For {forecast.name} with {rules.parameters:,} parameters, Riley's criteria "
                    f"{riley}; ten events for each variable take {rules.ten_events:,} rows. Both "
                    f"guard against overfitting, and aim at no target.{self.rules_with_groups()}"
                )

    def rules_with_groups(self) -> str:
        """Return the caveat on the rules of thumb for a table with groups, or else ""."""
        if not self.question.groups:
            return ""
        return (
            " Such rules take rows as independent: where a group's rows are alike, it takes up to "
            "that many groups."
        )

    def _best(self) -> Iterator[str]:
        best, metric = self.best, self.metric
        where = (
            " On the later rows, guessing" if self.question.split["by"] == "time" else " Guessing"
        )
        guess = "" if best.baseline is None else f"{where} gives {metric.value(best.baseline)}."
        yield (
            f"{best.name} has {metric.named(best.now.mean)} (95% range: {metric.span(best.now)}) "
            f"with {best.n:,} training rows.{guess}"
        )
        for (ours, theirs), other in zip(self._pairs, self.others, strict=True):
            against = f"{other.name} ({metric.value(theirs.now.mean)})"
            subject = "It"
            if ours is not best or theirs is not other:
                subject = (
                    f"On the {ours.record.trials:,} samples that both had, {best.name} has "
                    f"{metric.value(ours.now.mean)}, and"
                )
            if ours.shortfall >= theirs.shortfall:
                yield f"{subject} is not ahead of {against}: the two cannot be told apart."
            elif best.scale.two_sided:
                nearer = f"nearer to {best.scale.best:g} than {against}"
                yield f"{subject} is {nearer}; that may be by chance."
            else:
                lead = ours.lead_over(theirs)
                sure = "clearly ahead of" if lead.low > 0 else "not certain to be ahead of"
                by = metric.difference(lead, "95% range: ")
                yield f"{subject} is {sure} {against}: its lead is {by}."

    def _gains(self) -> Iterator[str]:
        best, metric = self.best, self.metric
        for n, ahead in best.ahead.items():
            line = f"{self.examples(n)}: {metric.ranged(ahead)}"
            if n > best.n:
                line += f", a gain of {metric.gain(ahead)}"
            yield line
        for ours, theirs in self._pairs:
            for n in (n for n in best.ahead if n > best.n and ours.ahead and theirs.ahead):
                then = theirs.ahead[n].mean
                if not best.scale.meets(ours.ahead[n].mean, then):
                    yield f"By {n:,} rows {theirs.name} may be ahead, at {metric.value(then)}."
                    break

    def _measured_only(self) -> Iterator[str]:
        """Yield the best learner's measured values, if its curve cannot be extrapolated."""
        if self.best.no_extension:
            for n, level in self.best.so_far.items():
                yield f"{self.examples(n)}: {self.metric.ranged(level)}"

    def warnings(self) -> list[str]:
        """Return the warnings about the split, the table and each learner."""
        found = [*filter(None, [self.question.split["leak"]]), *self.question.warnings]
        found += self._question_warnings()
        for forecast in self.forecasts:
            found += self._learner_warnings(forecast)
        return found

    def _question_warnings(self) -> Iterator[str]:
        question, best = self.question, self.best
        if best.guessing_suffices:
            assert best.baseline is not None
            other = "auc" if question.metric == "error" else "error"
            yield (
                f"guessing, without inputs or examples, has {self.metric.named(best.baseline)}, "
                f"which already meets the target: set a stricter one, or another metric, such as "
                f"{other}"
            )
        if (events := question.classes[question.rarest]) < _FEW_EVENTS:
            rows = words.counted(events, "row")
            yield f"class {question.rarest!r:.60} has only {rows}, too few to judge by"
        untested = untested_rows(
            question.classes.values(), best.record.settings.get("test_size", 0)
        )
        if untested and best.record.settings["sampling"] == "stratified":
            yield (
                f"stratified test sets may lack the smallest classes, which have "
                f"{words.percent(untested / question.rows)} of the rows: shuffle, to test them too"
            )
        if question.groups_with_events and question.groups_with_events < _FEW_GROUPS:
            few = words.counted(question.groups_with_events, "group")
            yield f"{question.rarest!r:.60} occurs in only {few}, too few to tell how new ones fare"
        if question.groups and best.record.settings["sampling"] == "shuffle":
            yield (
                "the training rows come from all groups at once. A study that collects whole "
                "groups needs more: measure that with the sampling 'groups'"
            )
        if best.record.settings["sampling"] == "balanced":
            yield "all figures are for classes of equal size, in training and in testing"
        if (design := best.record.design) and 0 < design.periods < _FEW_PERIODS:
            few = words.counted(design.periods, "period")
            yield f"only {few} could be tested, too few to tell how much the next may differ"
        if best.ahead and question.split["by"] == "time":
            yield (
                "sizes count the latest rows. The extension takes further rows to be as useful as "
                "those, which older ones may not be"
            )
        if best.ahead and question.at[0] < (smallest := best.measured.sizes[0]):
            yield f"sizes below {smallest:,} were not measured: a guess"
        if best.ahead and question.at[-1] > horizon(best.record):
            yield f"sizes above {horizon(best.record):,} are over {HORIZON} times the data: a guess"

    def _learner_warnings(self, forecast: Forecast) -> Iterator[str]:
        name, trials = forecast.name, forecast.record.trials
        if forecast.against_guessing:
            yield f"{name} {forecast.against_guessing} on this table"
        if forecast.no_extension:
            yield f"only the measured part is given for {name}: {forecast.no_extension}"
        if forecast.back_test and not forecast.back_test.holds:
            yield f"{name} fails the back-test, so trust its extension less than the range says"
        if (defined := forecast.measured.trials[-1]) < trials:
            yield f"{self.question.metric} is defined in only {defined} of {name}'s {trials} trials"


def _better(one: Forecast, other: Forecast) -> Forecast:
    """Return the better of two forecasts, on the trials that both had. A tie goes to the first."""
    return (
        other
        if other.on_shared_trials(one).shortfall < one.on_shared_trials(other).shortfall
        else one
    )


def reading(question: Question) -> Bullets:
    """Return bullet points on what was read and assumed."""
    source = question.source
    listed = words.counted_classes(question.classes, question.classes.values(), 10)
    of = f" of {source['label']!r:.60}" if source else ""
    lines = [
        *question.split["lines"],
        f"{len(question.classes):,} classes{of} (and rows): {listed}",
    ]
    if len(question.classes) == 2:
        lines[-1] += f"; the rows of {question.rarest!r:.60} are called events"
    if question.groups:
        with_events = f"{question.groups_with_events:,} of the {question.groups:,} groups"
        lines.append(f"{with_events} have a row of {question.rarest!r:.60}")
    if left_out := {
        why: n for why, n in source.get("left_out", {}).items() if why not in _ALREADY_REPORTED
    }:
        counts = (f"{rows:,} {_LEFT_OUT.get(why, why)}" for why, rows in left_out.items())
        lines.append(f"rows left out: {', '.join(counts)}")
    if source.get("categorical"):
        lines.append(f"taken as categories: {checks.quoted(source['categorical'], 8)}")
    place = f" from {source['file']}" if "file" in source else ""
    title = f"Read {question.rows:,} rows and {question.columns:,} columns{place}"
    return Bullets(title, [*lines, *question.assumed])
