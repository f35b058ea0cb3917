"""The vowel table.

`peterson_barney.csv` holds formant frequencies measured by G. E. Peterson and H. L. Barney,
"Control Methods Used in a Study of the Vowels" (1952), in the version that Praat distributes.
"""

import csv
from importlib import resources
from typing import Literal, overload

import numpy as np

from vcfast._utils.types import Floats, Indices

_CLASSES = {"iy": 1, "ih": 1, "eh": 1, "ae": 1, "aa": 0, "ao": 0, "uh": 0, "uw": 0}


@overload
def load_vowels(*, return_groups: Literal[False] = False) -> tuple[Floats, Indices]: ...
@overload
def load_vowels(*, return_groups: Literal[True]) -> tuple[Floats, Indices, Indices]: ...
def load_vowels(
    *, return_groups: bool = False
) -> tuple[Floats, Indices] | tuple[Floats, Indices, Indices]:
    """Load the front and back vowels that Peterson and Barney (1952) measured.

    Parameters
    ----------
    return_groups : bool
        Also return each row's speaker.

    Returns
    -------
    X : ndarray of shape (1216, 4)
        The frequencies f0 to f3, in Hz.
    y : ndarray of shape (1216,)
        1 for a front vowel (iy, ih, eh, ae), 0 for a back vowel (aa, ao, uh, uw).
    groups : ndarray of shape (1216,)
        The speakers' numbers, if asked for.
    """
    text = (resources.files(__name__) / "peterson_barney.csv").read_text(encoding="utf-8")
    rows = [row for row in csv.DictReader(text.splitlines()) if row["vowel"] in _CLASSES]
    X = np.array([[float(row[f"f{i}"]) for i in range(4)] for row in rows])
    y = np.array([_CLASSES[row["vowel"]] for row in rows])
    return (X, y, np.array([int(row["speaker"]) for row in rows])) if return_groups else (X, y)
