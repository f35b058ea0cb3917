"""Columns whose cells are names of things: categories, groups and labels."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from vcfast import _checks
from vcfast.problems.labels import FEW_CLASSES, why_not_classes
from vcfast.reading.cells import label_key, spelled, suggestion
from vcfast.reading.remarks import Remarks, option
from vcfast.reading.roles import split


def read_categories(cells: Any, name: str, as_written: bool, remarks: Remarks) -> Any:
    """Give categories in order, each as first spelled, and warn of the spellings merged."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts, spellings = list(map(spelled, distinct)), defaultdict(list)
    keys = {text: (label_key(text), text if as_written else "") for text in texts}
    for text, key in keys.items():
        spellings[key].append(text)
    if merged := [" = ".join(same) for same in spellings.values() if same[1:]]:
        remarks.warnings.append(
            f"column {name!r} has spellings that count as one: {_checks.quoted(merged)}. "
            f"{option('--as-written', name)} keeps them apart"
        )
    rank = {key: i for i, key in enumerate(sorted(spellings))}
    levels = pd.Index([spellings[key][0] for key in rank])
    return pd.Categorical.from_codes(np.array([rank[keys[text]] for text in texts])[codes], levels)


def class_one(labels: Any, name: str, positive: Any, needed: bool, remarks: Remarks) -> list[str]:
    """Give the labels of class 1: those named or, if `needed`, the later of two. Warn of others."""
    levels, counts, chosen = list(labels.categories), labels.value_counts(), set()
    known = {label_key(level): level for level in levels}
    wanted = split(positive, lambda text: label_key(text) in known)
    for text in wanted:
        if level := text if text in levels else known.get(label_key(text)):
            chosen.add(level)
        else:
            advice = suggestion(text, levels)
            remarks.faults.append(f"--positive: column {name!r} has no label {text!r}; {advice}")
    if needed and not wanted and len(levels) <= 2:
        chosen = set(levels[-1:])
    others = [f"{level} ({rows:,})" for level, rows in counts.items() if level not in chosen]
    if len(levels) == 1 or (levels and not others):
        found = _checks.quoted(levels)
        remarks.faults.append(f"column {name!r} needs two classes, but {found} would be all in one")
    elif chosen and len(others) > 1:
        listed = _checks.quoted(others)
        remarks.warnings.append(f"--positive puts these labels (and rows) into class 0: {listed}")
    elif not chosen and (lone := list(counts.index[counts == 1])) and counts.max() >= 10:
        remarks.warnings.append(f"these labels have one row each: {_checks.quoted(lone)}")
    return [level for level in levels if level in chosen]


def question_classes(
    labels: Any, name: str, declared: bool, strict: bool, remarks: Remarks
) -> None:
    """Refuse more than two labels that seem to be amounts or, if `strict`, two and some strays."""
    levels, counts = list(labels.categories), labels.value_counts()
    values = [label_key(level)[1] for level in levels]
    as_classes = f"If each is a class, add {option('--categorical', name)}"
    if doubt := why_not_classes(values, counts.to_numpy(), declared):
        advice = "Cut it into classes, or say which labels are class 1 with --positive"
        remarks.faults.append(f"column {name!r} {doubt}. {advice}. {as_classes}")
    elif strict and not declared and np.count_nonzero(counts > 1) == 2 and counts.max() >= 10:
        fault = f"column {name!r} has {len(levels):,} labels: {_checks.quoted(levels)}"
        advice = "but only two have more than one row. Say which are class 1 with --positive"
        minority = counts.sort_values(kind="stable").index[-2]
        remarks.fault(f"{fault}, {advice}. {as_classes}", "--positive", minority)
    elif not declared and len(levels) > FEW_CLASSES and not any(isinstance(v, str) for v in values):
        remarks.warnings.append(
            f"column {name!r} has {len(levels):,} different numbers, and each is taken as a class. "
            "If they are amounts, cut them into classes: vcfast does not do regression"
        )


def typed(labels: Any) -> np.ndarray:
    """Give labels that are whole numbers as numbers, and any others as text."""
    values = [label_key(level)[1] for level in labels.categories]
    whole = [int(v) for v in values if not isinstance(v, str) and abs(v) < 2**63 and v % 1 == 0]
    levels = np.array(whole) if len(set(whole)) == len(values) else labels.categories
    return np.asarray(levels)[labels.codes]  # type: ignore[no-any-return]
