"""The methods paragraph for a proposal, which says how a plan's answer was found."""

from collections.abc import Iterator
from importlib import metadata

from vcfast._utils import checks, words
from vcfast.planning import headline, wording
from vcfast.planning.enough import Enough
from vcfast.planning.forecast import Forecast
from vcfast.planning.question import Question
from vcfast.planning.riley import AUC_MARGIN
from vcfast.planning.text import AnswerText

_DRAWN = {
    "shuffle": "at random",
    "stratified": "at random within each class",
    "balanced": "in equal numbers from each class",
    "replacement": "with replacement",
    "groups": "a whole group at a time",
    "time": "backwards from the test rows",
}
_AUTO_RIDGE = "with a ridge penalty chosen by approximate leave-one-out"
_MODELS = {
    "Logistic": "logistic regression",
    "LeastSquares": "least squares",
    "SVM": "a linear support vector machine",
    "Perceptron": "a perceptron",
    "Forest": "a random forest",
    "Boosting": "gradient boosting",
    "RandomForestClassifier": "a random forest",
    "HistGradientBoostingClassifier": "gradient boosting",
}


def paragraph(text: AnswerText) -> str:
    """Return a paragraph on the pilot, the simulation, the learning curves and their results."""
    question, found = text.question, text.found
    parts = [_pilot(question), *_preparation(text)]
    if found.enough:
        model = next(_model(one) for one in text.forecasts if one.name == found.learner)
        alike = ", with outcomes that are alike within a group" if question.groups else ""
        parts += [
            f"With vcfast {metadata.version('vcfast')} we simulated studies of growing size. They "
            "drew the pilot's rows, and outcomes from a logistic model that was fitted to it and "
            f"scaled to the midpoint of its apparent and held-out AUC{alike}. The sizes were "
            "raised by a fifth, since no such model is quite true.",
            *_simulated(question, found, model),
        ]
    return " ".join([*parts, *_measurement(text), *_result(text)])


def without_pilot(question: Question, found: Enough) -> str:
    """Return a paragraph on the assumed figures, the simulation and its results."""
    opening = (
        f"With vcfast {metadata.version('vcfast')} we simulated studies of growing size. We "
        f"assumed {words.counted(found.parameters, 'uncorrelated normal predictor')}, and a "
        f"logistic model with an AUC of {question.auc:g}."
    )
    return " ".join([opening, *_simulated(question, found, f"logistic regression {_AUTO_RIDGE}")])


def _simulated(question: Question, found: Enough, model: str) -> Iterator[str]:
    assert found.enough
    size, prevalence = found.enough, words.percent(question.share)
    at = f"At a prevalence of {prevalence}, about" if len(question.classes) < 3 else "About"
    yield (
        f"{at} {wording.rows(question, size['n'])} bring {model} "
        f"{headline.goal(question, found)}; the range is {wording.span(size['low'], size['high'])}."
    )
    yield "That range is no confidence interval: its factor was set on large public tables."
    if found.calibrated:
        yield f"Calibration, with {headline.SLOPES}, takes {headline.ranged(found.calibrated)}."
    if found.riley:
        yield (
            f"The three criteria of Riley et al. (2019) ask for {headline.ranged(found.riley)}, "
            f"with {words.counted(found.parameters, 'parameter')} and the simulation's Cox–Snell "
            f"R² of {found.r2:.2g}."
        )
    if found.validation:
        grouped = " and the pilot's design effect" if question.groups else ""
        yield (
            f"By Newcombe's variance{grouped}, a further {headline.ranged(found.validation)} give "
            f"the model's AUC to ±{AUC_MARGIN:g}."
        )


def _pilot(question: Question) -> str:
    label = f"{question.source['label']} = " if question.source else "class "
    of_class = question.event or question.rarest
    rows = words.counted(question.classes[of_class], "row")
    what = "had the event" if question.event is not None else f"were {wording.events(question)}"
    groups = f" from {question.groups:,} groups" if question.groups else ""
    outcome = f" of {question.source['label']}" if question.source else ""
    classes = f", in {len(question.classes):,} classes" if len(question.classes) > 2 else ""
    return (
        f"We estimated the sample size from a pilot of {question.rows:,} rows{groups}, with "
        f"{words.counted(question.columns, 'predictor')}{outcome}{classes}; {rows} {what} "
        f"({label}{of_class})."
    )


def _preparation(text: AnswerText) -> Iterator[str]:
    question = text.question
    if question.unused:
        yield f"We left out {checks.quoted(list(question.unused), 5)}."
    if question.source.get("filled") or question.is_imputed:
        yield (
            "Missing numbers were replaced by the pilot's medians, with an indicator for each such "
            "column."
        )
    if any(one.record.settings.get("clipped_cells") for one in text.forecasts):
        yield "For the linear models, extreme values were clipped before standardizing."
    yield _split(text)


def _measurement(text: AnswerText) -> list[str]:
    question, record = text.question, text.best.record
    settings = record.settings
    learners = [f"{_model(one)} ({one.record.trials:,} repeats)" for one in text.forecasts]
    whole = ", in whole groups," if question.groups and question.split["by"] != "time" else ""
    held_out, about = settings["test_size"], "about " * bool(whole)
    if record.design and settings.get("untested_rows"):
        held_out = round(record.design.held_out * sum(record.design.class_rows))
    tool = "We also" if text.found.enough else f"With vcfast {metadata.version('vcfast')} we"
    parts = [
        f"{tool} measured the learning curve of {words.listed(learners)}.",
        f"Each repeat held out {about}{held_out:,} rows{whole} to measure the "
        f"{text.metric.title}, and trained on samples of {record.sizes[0]:,} to "
        f"{record.sizes[-1]:,} other rows, drawn {_DRAWN[settings['sampling']]}.",
    ]
    periods = ", and for periods that differ" if question.split["by"] == "time" else ""
    parts.append(f"These curves' 95% ranges allow for the sampling error of the pilot{periods}.")
    if any(forecast.ahead for forecast in text.forecasts):
        checked = "checked on public tables up to 20 times the largest measured size"
        if question.split["by"] == "time":
            checked = "not checked on tables in time order"
        parts.append(
            "Curves were extrapolated from their slope and from the gap between test and training "
            f"error, by an empirical rule whose ranges were {checked}. That assumes that new data "
            "resemble the pilot."
        )
    return parts


def _split(text: AnswerText) -> str:
    split, settings = text.question.split, text.best.record.settings
    of = f" ({split['column']})" if split["column"] else ""
    sentences = {
        "rows": "We split it by rows, taking them as independent.",
        "groups": f"We split it by groups{of}, so that each model was tested on new groups.",
        "time": f"We split it by time{of}, so that each model was trained on earlier rows and "
        "tested on those that followed.",
    }[split["by"]]
    if settings.get("copies"):
        sentences += " Identical rows stayed on one side of each split."
    if settings.get("untested_rows"):
        sentences += " Groups far larger than the others were used only for training."
    if split["leak"]:
        sentences += (
            " A check found that related rows lie on both sides, so the results may be optimistic."
        )
    return sentences


def _model(forecast: Forecast) -> str:
    settings = forecast.record.settings
    model = _MODELS.get(settings["learner"], settings["learner"])
    if settings.get("ridge") == "auto":
        return f"{model} {_AUTO_RIDGE}"
    return f"{model} with a ridge of {settings['ridge']:g}" if settings.get("ridge") else str(model)


def _result(text: AnswerText) -> list[str]:
    best, metric = text.best, text.metric
    parts = [
        f"With {best.n:,} training rows, the {best.name} model had {metric.named(best.now.mean)} "
        f"(95% range: {metric.span(best.now)})."
    ]
    if best.doubled:
        parts.append(f"With twice as many we expect {metric.ranged(best.doubled)}.")
    for forecast in text.forecasts:
        if forecast.needed:
            parts.append(f"For {text.goal()} with the {forecast.name} model: {text.need(forecast)}")
        if forecast.against_guessing:
            model = f"the {forecast.name} model"
            parts.append(f"By its {metric.title} here, {model} {forecast.against_guessing}.")
    if not text.found.validation:
        parts.append("Rows for validating the final model come on top of these.")
    return parts
