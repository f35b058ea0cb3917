"""Read the label column: which labels are class 1, and whether the labels are classes at all."""

from itertools import permutations, product
from typing import Any

import numpy as np

from vcfast._utils import checks
from vcfast.leakage.spellings import are_one_typo_apart
from vcfast.problems.labels import FEW_CLASSES, why_not_classes
from vcfast.reading.categories import read_categories, sets_of
from vcfast.reading.cells import MISSING, folded, label_key, suggestion
from vcfast.reading.remarks import Remarks
from vcfast.reading.roles import split
from vcfast.reading.rows import Grid

#: Spellings are compared in pairs only up to this many labels.
_MOST_COMPARED = 200


def read_labels(grid: Grid, positive: Any, remarks: Remarks) -> tuple[Any, list[str]]:
    """Return each row's label, and the labels of class 1 if `positive` names any."""
    cells, names, roles, _ = grid
    name, as_written = names[roles.label], roles.label in roles.as_written
    labels, spellings = read_categories(cells[roles.label], name, as_written, remarks)
    chosen = _class_one(labels, spellings, name, positive, remarks)
    if not (roles.has_classes or as_written):
        _check_spellings(labels, name, chosen, remarks)
    if len(labels.categories) > 2 and not (chosen or remarks.faults):
        _check_classes(labels, name, cells.index, roles.has_classes, remarks)
    return labels, chosen


def _class_one(
    labels: Any, spellings: dict[str, str], name: str, positive: Any, remarks: Remarks
) -> list[str]:
    """Return the labels that `positive` names, in any spelling, and remark on the other labels."""
    levels, counts, chosen = list(labels.categories), labels.value_counts(), set()
    known = {label_key(text): level for text, level in spellings.items()}
    known |= {label_key(level): level for level in levels}
    for text in split(positive, lambda text: label_key(text) in known):
        if level := text if text in levels else known.get(label_key(text)):
            chosen.add(level)
        else:
            advice, given = suggestion(text, levels), remarks.spell("--positive", text)
            remarks.faults.append(f"{given}: column {name!r} has no such label; {advice}")
    for level in (level for level in levels if level in MISSING):
        remarks.warnings.append(f"column {name!r} has {level!r} as a class, and not as missing")
    others = [f"{level} ({rows:,})" for level, rows in counts.items() if level not in chosen]
    if len(levels) == 1 or not others:
        found = checks.quoted(levels)
        remarks.faults.append(f"column {name!r} needs two classes, but {found} would be all in one")
    elif chosen and len(others) > 1:
        remarks.warnings.append(f"these labels (and rows) are class 0: {checks.quoted(others)}")
    return [level for level in levels if level in chosen]


def _check_spellings(labels: Any, name: str, positive: list[str], remarks: Remarks) -> None:
    """Record a fault if labels of different classes may be spellings of one label."""
    counts, spell = labels.value_counts().to_dict(), remarks.spell
    if not 2 < len(counts) <= _MOST_COMPARED:
        return
    pairs, numbers = list(permutations(counts, 2)), {a for a in counts if label_key(a)[0] == 0}
    same = [pair for one in sets_of(counts, label_key) for pair in permutations(one, 2)]
    same += [(a, b) for a, b in pairs if counts[a] <= counts[b] / 2 and are_one_typo_apart(a, b)]
    short = [(a, b) for a, b in pairs if _shortens(a, b)]
    classes = _joined(counts, same + short)
    if len(classes) == 2 and (len(short) > 1 or any(b[3:] for _, b in short)):  # unlike A, AB and B
        same += short
    if (len(counts), len(numbers)) == (4, 2) and min(counts.values()) > 1 and not positive:
        same += product(numbers, counts.keys() - numbers)  # as 1 and 2 beside no and yes
    if ambiguities := [pair for pair in same if not positive or len({*pair} & {*positive}) == 1]:
        chosen = next((one for one in classes if {*one} & {*positive}), classes[-1])
        advice = f"give {spell('--positive', *chosen)}" if len(classes) == 2 else "spell them alike"
        listed = checks.quoted(sorted({" and ".join(sorted(pair)) for pair in ambiguities}), 8)
        remarks.faults.append(
            f"column {name!r} has labels that may be one: {listed}. If they are, {advice}; if they "
            f"are not, give {spell('--as-written', name)}"
        )


def _shortens(short: str, word: str) -> bool:
    is_word = word.isalpha() and word.strip("IVX")  # and no Roman numeral
    return bool(is_word) and folded(word).startswith(folded(short).strip("."))


def _joined(labels: Any, pairs: list[Any]) -> list[list[str]]:
    sets = {label: {label} for label in labels}
    for a, b in pairs:
        sets |= dict.fromkeys(both := sets[a] | sets[b], both)
    return [list(one) for one in dict.fromkeys(tuple(sorted(one)) for one in sets.values())]


def _check_classes(labels: Any, name: str, rows: Any, declared: bool, remarks: Remarks) -> None:
    """Record a fault or a warning if labels seem to be measurements, or include stray values."""
    levels, counts, spell = list(labels.categories), labels.value_counts(), remarks.spell
    values, lone = [label_key(level)[1] for level in levels], list(counts.index[counts == 1])
    as_classes = f"If each is a class, give {spell('--categorical', name)}"
    found = f"column {name!r} has labels of one row each: {checks.quoted(lone)}"
    has_strays = not declared and 0 < len(lone) < counts.max() / 2 and counts.max() >= 10
    if has_strays and len(levels) - len(lone) == 2:
        advice = f"To leave them out, give {spell('--missing', 'usual', *lone)}"
        if not all(label_key(level)[0] for level in lone):  # that number would go in every column
            advice = "Otherwise correct or delete those rows"
        remarks.faults.append(
            f"{found}, from row {rows[labels.isin(lone)][0]} on. {as_classes}. {advice}"
        )
    elif reason := why_not_classes(values, counts.to_numpy(), declared):
        advice = f"Cut it into classes, or name those of class 1 in {spell('--positive', 'A', 'B')}"
        remarks.faults.append(f"column {name!r} {reason}. {advice}. {as_classes}")
    elif has_strays:
        remarks.warnings.append(found)
    elif not declared and len(levels) > FEW_CLASSES and not any(isinstance(v, str) for v in values):
        remarks.warnings.append(
            f"column {name!r} has {len(levels):,} different numbers, and each is taken as a class. "
            "If they are measurements, cut them into classes: vcfast does not do regression"
        )


def typed(labels: Any) -> np.ndarray:
    """Return the labels as integers if all are distinct whole numbers, and otherwise as text."""
    values = [label_key(level)[1] for level in labels.categories]
    whole = [int(v) for v in values if not isinstance(v, str) and abs(v) < 2**63 and v % 1 == 0]
    levels = np.array(whole) if len(set(whole)) == len(values) else labels.categories
    return np.asarray(levels)[labels.codes]  # type: ignore[no-any-return]
