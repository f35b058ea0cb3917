"""Reproduce both studies: square and vowels."""

import argparse
from collections.abc import Sequence
from typing import Any

from vcfast.experiments import square, vowels
from vcfast.experiments.plans import Plan
from vcfast.report.content import Chapter, Result

STUDIES = {"square": square, "vowels": vowels}
DEFAULTS = tuple(
    f"{on_square} on the square, {on_vowels} on the vowels"
    for on_square, on_vowels in zip(square.DEFAULTS, vowels.DEFAULTS, strict=True)
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Fix each study's own options at their defaults."""
    own = argparse.ArgumentParser()
    for study in STUDIES.values():
        study.add_arguments(own)
    parser.set_defaults(**vars(own.parse_args([])))


def plan(args: argparse.Namespace) -> Plan:
    """Join the two plans."""
    first, second = (study.plan(args) for study in STUDIES.values())
    return Plan([*first.curves, *second.curves], first.notes | second.notes)


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what each study found."""
    return [
        chapter
        for name, study in STUDIES.items()
        for chapter in study.chapters([r for r in results if r.name.startswith(name)], notes)
    ]
