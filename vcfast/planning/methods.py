"""The methods paragraph for a proposal, which says how a plan's answer was found."""

from importlib import metadata

from vcfast._utils import words
from vcfast.extrapolation.sample_size import horizon
from vcfast.planning.forecast import Forecast
from vcfast.planning.text import AnswerText

_DRAWN = {
    "shuffle": "at random",
    "stratified": "at random within each class",
    "balanced": "in equal numbers from each class",
    "replacement": "with replacement",
    "groups": "a whole group at a time",
    "time": "backwards from the test rows",
}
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
    """Return a paragraph on the pilot, the measurement, the extrapolation and the result."""
    return " ".join([*_measurement(text), *_result(text)])


def _measurement(text: AnswerText) -> list[str]:
    question, record = text.question, text.best.record
    settings, events = record.settings, question.classes[question.rarest]
    label = f"{question.source['label']} = " if question.source else "class "
    rare = f"{words.counted(events, 'row')} had the event ({label}{question.rarest})"
    if len(question.classes) > 2:
        rare = (
            f"the smallest of {len(question.classes):,} classes had {words.counted(events, 'row')}"
        )
    groups = f" from {question.groups:,} groups" if question.groups else ""
    if question.groups:
        rare += f", in {question.groups_with_events:,} of the groups"
    outcome = f" of {question.source['label']}" if question.source else ""
    learners = [f"{_model(one)} ({one.record.trials:,} repeats)" for one in text.forecasts]
    whole = ", in whole groups," if question.groups and question.split["by"] != "time" else ""
    held_out, about = settings["test_size"], "about " * bool(whole)
    if record.design and settings.get("untested_rows"):
        held_out = round(record.design.held_out * sum(record.design.class_rows))
    parts = [
        f"We estimated the sample size from a pilot of {question.rows:,} rows{groups}, with "
        f"{question.columns:,} predictors{outcome}; {rare}.",
        _split(text),
        f"With vcfast {metadata.version('vcfast')} we measured the learning curve of "
        f"{words.listed(learners)}.",
        f"Each repeat held out {about}{held_out:,} rows{whole} to measure the "
        f"{text.metric.title}, and trained on samples of {record.sizes[0]:,} to "
        f"{record.sizes[-1]:,} other rows, drawn {_DRAWN[settings['sampling']]}.",
    ]
    if question.source.get("filled") or question.is_imputed:
        parts.append(
            "Missing numbers were replaced by the pilot's medians, with an indicator for each such "
            "column."
        )
    if any(one.record.settings.get("clipped_cells") for one in text.forecasts):
        parts.append("For the linear models, extreme values were clipped before standardizing.")
    periods = ", and for periods that differ" if question.split["by"] == "time" else ""
    parts.append(f"The 95% ranges allow for the sampling error of the pilot{periods}.")
    if any(forecast.ahead for forecast in text.forecasts):
        checked = "checked on public tables up to 20 times the largest measured size"
        if question.split["by"] == "time":
            checked = "not checked on tables in time order"
        parts.append(
            "Curves were extended from their slope and from the gap between test and training "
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
        return f"{model} with a ridge penalty chosen by approximate leave-one-out"
    return f"{model} with a ridge of {settings['ridge']:g}" if settings.get("ridge") else str(model)


def _result(text: AnswerText) -> list[str]:
    best, metric = text.best, text.metric
    parts = [
        f"With {best.n:,} training rows, the {best.name} model had {metric.named(best.now.mean)} "
        f"(95% range: {metric.span(best.now)})."
    ]
    if best.ahead and (n := text.question.at[-1]) > best.n:
        ahead = best.ahead[n]
        parts.append(f"With {n:,} we expect {metric.ranged(ahead)}.")
    for forecast in text.forecasts:
        if forecast.needed:
            parts.append(_need(text, forecast))
        if (rules := forecast.rules) and rules.riley:
            parts.append(
                f"For the {forecast.name} model, the criteria of Riley et al. (2020) ask for "
                f"{rules.riley:,} rows ({rules.parameters:,} parameters, Cox–Snell R² of "
                f"{rules.r2:.2g} on held-out rows).{text.rules_with_groups()}"
            )
        if forecast.against_guessing:
            parts.append(f"On this pilot the {forecast.name} model {forecast.against_guessing}.")
    return [*parts, "Rows for validating the final model come on top of these."]


def _need(text: AnswerText, forecast: Forecast) -> str:
    needed, goal, model = forecast.needed, text.goal(), f"the {forecast.name} model"
    assert needed is not None
    if needed.status == "unreachable":
        return f"We do not expect {model} to reach {goal} with {horizon(forecast.record):,} rows."
    if needed.n is None:
        return f"The pilot does not show how many rows {model} needs for {goal}."
    if needed.n == forecast.measured.sizes[0]:
        return f"With the smallest sample, {text.examples(needed.n)}, {model} already had {goal}."
    high = f"{needed.high:,}" if needed.high else "no upper limit"
    return (
        f"For {goal}, {model} needs about {text.examples(needed.n)}; this is {needed.status}, with "
        f"a range from {needed.low:,} to {high}."
    )
