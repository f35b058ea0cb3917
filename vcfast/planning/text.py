"""An answer in plain words, for the terminal and the page."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

from vcfast._utils import checks, words
from vcfast.extrapolation.sample_size import HORIZON, MOST_GROWTH, horizon
from vcfast.planning import headline, wording
from vcfast.planning.enough import Enough
from vcfast.planning.forecast import Forecast
from vcfast.planning.question import Question, untested_rows
from vcfast.planning.wording import MetricFormat, rounded
from vcfast.report.page import Bullets

#: Below this many events, groups or periods, a range says little and is less sure to hold.
_FEW_EVENTS = 10
_FEW_GROUPS = 10
_FEW_PERIODS = 3
#: Reasons for leaving rows out that `vcfast.reading` has already reported.
_ALREADY_REPORTED = ("missing", "header")
#: The wording for other reasons.
_LEFT_OUT = {"title": "above the table", "comment": "of comment"}


class AnswerText:
    """The sentences of an answer from a pilot, for the terminal and the page alike."""

    def __init__(self, question: Question, forecasts: Sequence[Forecast], found: Enough) -> None:
        self.question, self.forecasts, self.found = question, forecasts, found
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
        self.metric = MetricFormat(self.best.record.metric(question.metric))

    def answer(self) -> list[Bullets]:
        """Return the answer's parts, and then its warnings."""
        parts = [Bullets(title, lines) for title, lines in self._parts().items()]
        warnings = self.warnings()
        return [*parts, Bullets("Warnings", warnings, "warnings")] if warnings else parts

    def in_short(self) -> str:
        """Return a paragraph on the best learner: the examples needed, its score and warnings."""
        needs = [f"For {self.goal()}: {self.need(self.best)}"] if self.best.needed else []
        warnings = [*self._question_warnings(), *self._learner_warnings(self.best)]
        return " ".join([*needs, *self._best(), *(f"Note: {warning}." for warning in warnings)])

    def _parts(self) -> dict[str, list[str]]:
        """Return the lines under each heading: the one number first, or else the gain."""
        question, found, best = self.question, self.found, self.best
        left_out, doubling = list(headline.left_out(question)), list(self._doubling())
        if found.enough:
            title = headline.title(question, found.enough)
            lines = [*headline.meaning(question, found), *left_out, *self._better_than_logistic()]
            lines += headline.other_sizes(question, found)
        elif best.doubled:
            title = doubling.pop(0).removesuffix(".")
            lines = [*doubling, f"There is no count of rows that are enough: {found.reason}."]
            lines, doubling = lines + left_out, []
        else:
            title, lines = headline.NO_SIZE, [f"{words.capitalized(found.reason)}.", *left_out]
        parts = {title: lines}
        if question.target is not None:
            parts[f"For {self.goal()}"] = list(self._needs())
        now = "The best learner now" if self.others else "The learner now"
        now += ", on rows with the pilot's prevalence" if question.prevalence else ""
        parts[now] = [*self._best(), *doubling]
        if question.at != question.usual_sizes and best.ahead:
            parts[f"What more data would give {best.name} (with 95% ranges)"] = list(self._gains())
        if best.no_extension:
            parts[f"What was measured of {best.name} (with 95% ranges)"] = [
                f"{wording.rows(question.of_curves, n, exact=True)}: {self.metric.ranged(level)}"
                for n, level in best.so_far.items()
            ]
        return parts

    def _better_than_logistic(self) -> Iterator[str]:
        """Yield a sentence if the best learner is clearly ahead of the one that was simulated."""
        for ours, theirs in self._pairs:
            is_simulated = theirs.name == self.found.learner and not ours.scale.two_sided
            if is_simulated and ours.lead_over(theirs).low > 0:
                yield (
                    f"This number is for the logistic model. {ours.name} is clearly ahead of it, "
                    "and gets no count: it may go on gaining far beyond."
                )

    def _doubling(self) -> Iterator[str]:
        """Yield what each learner gains from twice the training rows, the best learner first."""
        best, metric = self.best, self.metric
        if best.doubled:
            yield (
                f"Doubling its {best.n:,} training rows would give {best.name} "
                f"{metric.named(best.doubled.mean)}, a gain of {metric.gain(best.doubled)}."
            )
        for other in self.others:
            if other.doubled:
                yield (
                    f"Doubling would give {other.name} {metric.value(other.doubled.mean)}, a gain "
                    f"of {metric.gain(other.doubled)}."
                )

    def goal(self) -> str:
        """Return the target in words."""
        question = self.question
        assert question.target is not None
        goal = self.metric.named(question.target, exact=True)
        if self.best.scale.two_sided:
            goal += f" or nearer to {self.best.scale.best:g}"
        share = question.assurance or (0.5 if self.best.scale.two_sided else None)
        return f"{goal} in {words.percent(share)} of training samples" if share else goal

    def _needs(self) -> Iterator[str]:
        if self.best.guessing_suffices:
            yield "No number is given, since guessing already meets this target."
        asked = [forecast for forecast in (self.best, *self.others) if forecast.needed]
        for forecast in sorted(asked, key=lambda one: (one.needed and one.needed.n) or math.inf):
            yield f"{forecast.name}: {self.need(forecast)}"

    def need(self, forecast: Forecast) -> str:
        """Return a sentence or two on how many examples one learner needs for the target."""
        needed, limit = forecast.needed, rounded(horizon(forecast.record))
        assert needed is not None
        if needed.status == "unreachable":
            return f"unreachable within {limit} rows, even at the optimistic end of the range."
        if needed.high and needed.high == forecast.measured.sizes[0]:
            return f"already met by the smallest sample, of {words.counted(needed.high, 'row')}."
        if needed.n and needed.low:
            size = wording.rows(self.question, needed.n)
            return f"about {size}; the range is {wording.span(needed.low, needed.high)}."
        if not needed.outlook:
            why = needed.reason or "this pilot does not show that it beats guessing"
            return f"cannot tell: {why}."
        is_likely = needed.outlook == "likely"
        if self.question.prevalence:
            looks = "reachable" if is_likely else "out of reach"
            return f"looks {looks}. Only a pilot with the prevalence to collect could tell a size."
        line = f"looks out of reach within {limit} rows, but this pilot cannot rule it out."
        if needed.high and needed.high <= forecast.n:
            line = f"met on this pilot with {needed.high:,} rows, and perhaps with far fewer."
        elif is_likely:
            line = (
                "looks reachable, but this pilot cannot tell with how many rows, as its sampling "
                "error moves the level of the whole curve."
            )
        if not needed.pilot:
            return line
        if needed.pilot >= words.two_figures(MOST_GROWTH * self.question.rows):
            return f"{line} Even a pilot of {needed.pilot:,} rows may not tell."
        return f"{line} It would take a pilot of {needed.pilot:,} rows or more to tell."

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
        beyond = [n for n in best.ahead if n > best.n]
        for n, ahead in best.ahead.items():
            line = f"{wording.rows(self.question, n, exact=True)}: {metric.ranged(ahead)}"
            yield f"{line}, a gain of {metric.gain(ahead)}" if n in beyond else line
        for ours, theirs in self._pairs:
            for n in beyond if ours.ahead and theirs.ahead else ():
                then = theirs.ahead[n].mean
                if not best.scale.meets(ours.ahead[n].mean, then):
                    yield f"By {n:,} rows {theirs.name} may be ahead, at {metric.value(then)}."
                    break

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
        if question.is_balanced:
            yield "all figures are for classes of equal size, in training and in testing"
        if (design := best.record.design) and 0 < design.periods < _FEW_PERIODS:
            few = words.counted(design.periods, "period")
            yield f"only {few} could be tested, too few to tell how much the next may differ"
        if best.ahead and question.split["by"] == "time":
            yield (
                "sizes count the latest rows. Predictions take further rows to be as useful as "
                "those, which older ones may not be"
            )
        if best.ahead and question.at[0] < (smallest := best.measured.sizes[0]):
            yield f"sizes below {smallest:,} were not measured: a guess"
        if best.ahead and question.at[-1] > (limit := horizon(best.record)):
            yield f"sizes above {limit:,} are over {HORIZON} times the data: a guess"

    def _learner_warnings(self, forecast: Forecast) -> Iterator[str]:
        name, trials = forecast.name, forecast.record.trials
        if forecast.against_guessing:
            line = f"by its {self.metric.title}, {name} {forecast.against_guessing} on this table"
            ranks = name == self.found.learner and self.found.auc[1] > 0.5
            is_other = self.question.metric != "auc"
            yield line + ", although it ranks the rows better than chance" * (ranks and is_other)
        if forecast.no_extension:
            yield f"only the measured part of {name}'s curve is given: {forecast.no_extension}"
        if forecast.back_test and not forecast.back_test.holds:
            yield f"{name} fails the back-test, so trust its forecast less than the range says"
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
    if question.event is not None:
        lines[-1] += f"; the rows of {question.event!r:.60} are called events"
    if question.groups:
        with_events = f"{question.groups_with_events:,} of the {question.groups:,} groups"
        lines.append(f"{with_events} have a row of {question.rarest!r:.60}, the rarest class")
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
