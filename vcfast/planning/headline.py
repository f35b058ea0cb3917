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
    which = "mean AUC of each class against the rest" if len(question.classes) > 2 else "AUC"
    return (
        f"within {question.within:g} of the {which} that it reaches with ample data ({level}), for "
        f"{words.percent(question.assured)} of training samples"
    )


def meaning(question: Question, found: Enough) -> Iterator[str]:
    """Yield what the one number is for, and what it takes for granted."""
    assert found.enough
    line = f"With these, logistic regression comes {goal(question, found)}."
    if found.auc[1] <= 0.5:
        line += " That presumes a signal, which this pilot is too small to prove."
    elif found.enough["n"] <= question.rows and not question.prevalence:
        top = ", but not the top of the range" * (found.enough["high"] > question.rows)
        line += f" The pilot already has that many{top}."
    yield line
    if len(question.classes) != 2 or question.is_balanced:
        return
    label = question.event or question.rarest
    of_pilot = words.percent(float(f"{question.of_curves.share:.2g}"))
    if question.prevalence:
        share = words.percent(question.share)
        yield f"Of these rows {share} are {label!r:.60}, where the pilot has {of_pilot}."
    else:
        hint = f" For another prevalence, give, say, {question.prevalence_option}."
        line = f"As in the pilot, {of_pilot} of them are {label!r:.60}."
        yield line if question.groups else line + hint


def left_out(question: Question) -> Iterator[str]:
    """Yield a sentence on the columns that no figure takes into account, if there are any."""
    if question.unused:
        kinds = words.listed(dict.fromkeys(question.unused.values()))
        yield (
            f"All figures are without {checks.quoted(list(question.unused), 5)}, left out as "
            f"{kinds}. A model that uses such a column may do better, and need more rows."
        )


def other_sizes(question: Question, found: Enough) -> Iterator[str]:
    """Yield the rows for calibration and for validation, and Riley's number."""
    assert found.enough
    if size := found.calibrated:
        more = "only" if size["n"] < found.enough["n"] else "about"
        share = words.percent(question.assured)
        use = f"take {more} {ranged(size)}, for {SLOPES} in {share} of samples"
    elif len(question.classes) > 2:
        use = "may take more. Sizes for those and for validation are given only for two classes"
    else:
        use = "may take many more, beyond what could be simulated"
    yield f"The number is for ranking. Calibrated probabilities {use}."
    if size := found.validation:
        yield f"Validation takes a further {ranged(size)}, which give the AUC to ±{AUC_MARGIN:g}."
    if size := found.riley:
        yield (
            f"For comparison, Riley's three criteria, which limit the overfitting of a model "
            f"without a ridge, ask for {ranged(size)} at this model's R² of {found.r2:.2g}."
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
    lines = [*meaning(question, found), assumed, *other_sizes(question, found)]
    return [Bullets(title(question, found.enough), lines)]


def ranged(size: Size) -> str:
    """Format a number of rows, with its range if it has one."""
    return f"{size['n']:,} rows" + (f" ({_span(size)})" if size["low"] != size["high"] else "")


def _span(size: Size) -> str:
    return wording.span(size["low"], size["high"])
