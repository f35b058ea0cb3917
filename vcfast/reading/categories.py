"""Categorical columns. Spellings are merged only where they surely mean one value."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from vcfast._utils import checks
from vcfast.reading.cells import MISSING, folded, label_key, spelled
from vcfast.reading.remarks import Remarks

#: Pairs of opposite answers. Each answer is a list of synonyms, of which the first is kept.
_ANSWERS = [
    ("no n false f 0", "yes y true t 1"),
    ("female f woman", "male m man"),
    ("negative neg - -ve 0", "positive pos + +ve 1"),
]
#: Punctuation that does not tell words apart: non-smoker is nonsmoker, and >50K. is >50K.
_IN_WORDS = re.compile(r"(?<=[^\W\d]{2})[-_ ](?=[^\W\d]{2})|(?<=[^\W\d])[.!]$")
#: Punctuation that does not tell the names of groups apart.
_IN_GROUPS = re.compile(r"(?<=[^\W\d])[-_. /#]+(?=\w)|(?<=\d)[-_. /]+(?=[^\W\d])|^#|\.$")


def read_categories(
    cells: Any, name: str, as_written: bool, remarks: Remarks, are_groups: bool = False
) -> tuple[Any, dict[str, str]]:
    """Return a column as a sorted `Categorical`, and the category of each spelling."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts, rows = list(map(spelled, distinct)), Counter[str]()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        rows[text] += count
    level = {text: text for text in rows}
    if not as_written:
        level |= _first_of(sets_of(rows, group_key)) if are_groups else _levels(rows)
    levels = pd.Index(sorted(set(level.values()), key=lambda text: (label_key(text), text)))
    if merged := [" = ".join(same) for same in sets_of(rows, level.get)]:
        remarks.assumed.append(
            f"column {name!r} has spellings that count as one: {checks.quoted(merged, 8)}. "
            f"{remarks.spell('--as-written', name)} keeps them apart"
        )
    if not (as_written or are_groups) and (apart := sets_of(levels, label_key)):
        listed = checks.quoted([" ≠ ".join(same) for same in apart], 8)
        remarks.assumed.append(f"column {name!r} has spellings that stay apart: {listed}")
    places = levels.get_indexer(pd.Index([level[text] for text in texts]))
    return pd.Categorical.from_codes(places[codes], levels), level


def sets_of(texts: Iterable[str], key: Callable[[str], Any]) -> list[list[str]]:
    """Return the sets of two or more texts that share a key."""
    sets = defaultdict(list)
    for text in texts:
        sets[key(text)].append(text)
    return [same for same in sets.values() if same[1:]]


def group_key(text: str) -> str:
    """Return a group's name without case, punctuation or leading zeros.

    The match is loose because a group that counts as two leaks across a split.
    """
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0$", "", _IN_GROUPS.sub("", folded(text)))


def _first_of(sets: list[list[str]]) -> dict[str, str]:
    return {text: same[0] for same in sets for text in same}


def _levels(rows: Counter[str]) -> dict[str, str]:
    """Return the category of each spelling that is merged, given each spelling's row count."""
    values = {text: label_key(text)[1] for text in rows}
    # 1.0 is 1 where all numbers are whole. Among codes, 3.1 is not 3.10, nor is 042 42.
    are_whole = all(isinstance(v, str) or v == v.to_integral() for v in values.values())
    word = {text: _IN_WORDS.sub("", folded(text)) for text in rows}
    for text in (text for text in rows if are_whole and not re.match(r"0\d", text)):
        word[text] = word[text] if isinstance(v := values[text], str) else f"{v.to_integral():f}"
    named = {word[text] for text in rows if text and text not in MISSING}
    sets = sets_of(rows, word.get)

    def is_one(same: list[str]) -> bool:
        """Return whether these spellings are one value.

        Letter case tells genotypes apart, and may tell short codes apart: hid and hId, Co and CO.
        """
        key, are_rare = word[same[0]], sum(sorted(rows[t] for t in same)[:-1]) <= rows.total() / 20
        odd = {text for text in same if re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", text)}
        if len(odd) > (len(key) > 4) or re.fullmatch(r"(([a-z])\W?\2\W?)+", key):
            return False
        if len(key) > 2 or key == "no" or not key.isalpha():
            return True
        is_habit = len(named) == 2 if len(key) == 1 else len(sets) > 1
        return len(named) > 1 and (are_rare or is_habit)

    level = _first_of(list(filter(is_one, sets)))
    for answers in _ANSWERS:
        meaning = {one: words.split()[0] for words in answers for one in words.split()}
        used = named & meaning.keys()
        has_codes = any(len(other) <= 2 for other in named - used)  # y may be the letter after x
        if len({meaning[one] for one in used}) == 2 < len(used) and not has_codes:
            level |= {text: meaning[word[text]] for text in rows if word[text] in used}
    return level
