"""Do vcfast's three jobs with the installed command, and keep or compare their seeded numbers.

`jobs.py` only runs them. `jobs.py FILE` stores the numbers there, or compares them if it exists.
"""

import json
import re
import subprocess
import sys
import tempfile
from importlib import resources
from pathlib import Path

import numpy as np

import vcfast

VOWELS = str(resources.files("vcfast.data") / "peterson_barney.csv")
#: The rounding of BLAS and of the C library may move a test row or two across a boundary.
MOST_DIFFERING, MOST_SHIFT = 0.01, 1e-4


def command(folder, *words):
    """Run a command in the folder, and return what it printed."""
    line = [sys.executable, "-m", "vcfast.experiments", *words]
    return subprocess.check_output(line, cwd=folder, text=True, errors="replace")


def measure(folder):
    """Return the three jobs' curves, verdicts and sizes by name."""
    papers = command(folder, "papers", "--out", "papers")
    audit = command(folder, "audit", "bayes_mean_half")
    command(folder, "plan", VOWELS, "--label", "vowel", "--positive", "iy,ih", "--out", "plan")
    found = {
        f"{path.parent.parent.name} {path.stem}": vcfast.load(path).errors
        for path in sorted(folder.glob("*/curves/*.npz"))
    }
    enough = json.loads((folder / "plan" / "answer.json").read_bytes())["enough"]
    return found | {
        "verdicts": np.array([papers.count(word) for word in ("supported", "contradicted")]),
        "audit": np.array(re.findall(r"\d\.\d{4}", audit), dtype=float),
        "enough": np.array([enough[key] for key in ("n", "low", "high")]),
    }


def compare(found, expected):
    """Print how each array differs, and return whether all are the same but for rounding."""
    agree = found.keys() == expected.keys()
    for name, ours in found.items():
        gaps = np.abs(ours - expected[name])
        differing, shift = np.mean(gaps > 1e-12), gaps.mean()
        verdict = f"{differing:.2%} differ, by {gaps.max():.1g} at most" if gaps.any() else "same"
        print(f"{name}: {verdict}")
        agree &= differing <= MOST_DIFFERING and shift <= MOST_SHIFT
    return agree


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        numbers = measure(Path(scratch))
    for store in map(Path, sys.argv[1:]):
        if not store.exists():
            np.savez(store, **numbers)
        elif not compare(numbers, dict(np.load(store))):
            sys.exit(f"the numbers differ from those in {store}")
