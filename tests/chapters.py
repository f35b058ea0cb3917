"""Chapters of made-up records, and ways to find things in them."""

import re

import numpy as np
from records import made_up, run_of

from vcfast.cli import commands, run_folder

YES, NO, UNSURE = "supported", "contradicted", "cannot tell"
#: Factors for the three sizes. Their median is 1, and their mean is not.
UNEVEN = np.array([0.5, 1, 3])
SAMPLE = {
    "X": [[0.1, 0.9], [0.8, 0.3], [0.6, 0.2]],
    "y": [1, 0, 0],
    "weights": [-0.5, -1, 2],
    "error": 0.125,
    "learner": "SVM",
}


def chapter_of(command, curves, **notes):
    stored = run_folder.upgrade({"command": command, "options": {}, "notes": notes})
    (chapter,) = commands.load(command).STUDY.chapters(run_of(curves), stored["notes"])
    return chapter


def finding(chapter, words):
    (found,) = (found for found in chapter.findings if words in found.claim)
    return found


def picture(chapter, name):
    shown = [*(found.picture for found in chapter.findings), *chapter.pictures]
    return next(found for found in shown if found and found.name == name)


def numbers(text):
    return [float(word.replace(",", "")) for word in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def svm(*args, **options):
    return made_up(*args, learner="SVM", **options)


def with_exceptions(counts, sizes=20, trials=None):
    """In each set of 40 trials, one is just above the halved bound at so many of the sizes."""
    n, trials = 10 * np.arange(1, sizes + 1), trials or 40 * len(counts)
    shares = np.full((trials, sizes), 0.5)
    shares[1] = 0.99
    for i, count in enumerate(counts):
        shares[40 * i, sizes - count :] = 1.01
    return {"errors": shares * 1.5 / (n + 1), "sizes": n, "trials": trials}
