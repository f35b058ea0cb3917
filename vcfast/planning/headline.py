"""The sentences on the rows that are enough, and on those for calibration and validation."""

from collections.abc import Iterator

from vcfast._utils import checks, words
from vcfast.planning import wording
from vcfast.planning.enough import Enough, Size
from vcfast.planning.question import Question
from vcfast.planning.riley import AUC_MARGIN
from vcfast.planning.simulation import SLOPE_TOLERANCE
from vcfast.report.page import Bullets

NO_SIZE = "No count of rows can be given"
SLOPES = f"a slope from {1 - SLOPE_TOLERANCE:g} to {1 + SLOPE_TOLERANCE:g}"


def title(question: Question, size: Size) -> str:
    """Return the one number, with its range."""
    return f"About {wording.rows(question, size['n'])} are enough; the range is {_span(size)}"


def goal(question: Question, found: Enough) -> str:
    """Return what logistic regression achieves with enough rows."""
    digits = 3 if max(found.auc) > 0.985 else 2
    auc, low, high = (f"{one:.{digits}f}" for one in found.auc)
    level = f"about {auc}, from {low} to {high}" if question.classes else f"{question.auc:g}"
    return (
        f"within {question.within:g} of the AUC that it reaches with ample data ({level}), for "
        f"{words.percent(question.assured)} of training samples"
    )


def meaning(question: Question, found: Enough) -> Iterator[str]:
    """Yield what the one number is for, and what it takes for granted."""
    assert found.enough
    line = f"With these, logistic regression comes {goal(question, found)}."
    if found.auc[1] <= 0.5:
        line += " That presumes a signal, which this pilot is too small to prove."
    elif found.enough["n"] <= question.rows and not question.prevalence:
        line += " The pilot already has that many."
    yield line
    share = words.percent(float(f"{question.share:.2g}"))
    if question.prevalence and question.classes:
        of_pilot = words.percent(question.classes[str(question.event)] / question.rows)
        yield f"Their prevalence is {words.percent(question.share)}; the pilot's is {of_pilot}."
    elif len(question.classes) == 2 and not question.is_balanced:
        yield (
            f"As in the pilot, {share} of them are {question.event or question.rarest!r:.60}. For "
            f"another prevalence, give, say, {question.prevalence_option}."
        )


def left_out(question: Question) -> Iterator[str]:
    """Yield a sentence on the columns that no figure takes into account, if there are any."""
    if question.unused:
        kinds = words.listed(dict.fromkeys(question.unused.values()))
        yield (
            f"All figures are without {checks.quoted(list(question.unused), 5)}, left out as "
            f"{kinds}. A model that uses such a column may do better, and need more rows."
        )


def other_sizes(found: Enough) -> Iterator[str]:
    """Yield the rows for calibration and for validation, and Riley's number."""
    assert found.enough
    if size := found.calibrated:
        more = "only" if size["n"] < found.enough["n"] else "about"
        yield f"Calibrated probabilities, with {SLOPES}, take {more} {ranged(size)}."
    if size := found.validation:
        yield f"Validation takes a further {ranged(size)}, which give the AUC to ±{AUC_MARGIN:g}."
    if size := found.riley:
        yield (
            f"For comparison, Riley's three criteria, which limit the overfitting of a model "
            f"without a ridge, ask for {ranged(size)} at the same R² of {found.r2:.2g}."
        )


def without_pilot(question: Question, found: Enough) -> list[Bullets]:
    """Return the whole answer to a question of assumed figures."""
    if not found.enough:
        return [Bullets(NO_SIZE, [f"{words.capitalized(found.reason)}."])]
    assumed = (
        f"This assumes {words.counted(question.columns, 'parameter')} beside the intercept and a "
        f"prevalence of {words.percent(question.share)}. The range allows for real predictors, "
        "which are neither normal nor uncorrelated, but not for a wrong AUC."
    )
    lines = [*meaning(question, found), assumed, *other_sizes(found)]
    return [Bullets(title(question, found.enough), lines)]


def ranged(size: Size) -> str:
    """Format a number of rows, with its range if it has one."""
    return f"{size['n']:,} rows" + (f" ({_span(size)})" if size["low"] != size["high"] else "")


def _span(size: Size) -> str:
    return wording.span(size["low"], size["high"])
