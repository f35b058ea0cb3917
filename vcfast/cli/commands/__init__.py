"""A module for each command, with `add_arguments(parser)` and `run(args)`.

A command that runs a study also has `STUDY`, the class by which `vcfast report` redraws its runs.
"""

import importlib
from types import ModuleType

#: Each command's line in the help, which is printed without importing any command's module.
COMMANDS = {
    "plan": "Plan a study, from a pilot table or from assumed figures: the rows to collect.",
    "audit": "Try to refute a bound, on hard problems and learners that meet its assumptions.",
    "papers": "Reproduce both studies: square and vowels.",
    "bounds": "A calculator: the error that each bound gives, or the examples that it asks for.",
    "report": "Redraw a finished run from its stored curves, without fitting again.",
    "table": "Set the learning curve of your own table beside the bounds.",
    "square": "Reproduce the study of Marques de Sá, Sereno and Alexandre on the unit square.",
    "vowels": "Reproduce the study of Holden and Niranjan on the vowel data.",
    "halfspace": "Learn halfspaces in any dimension: the Bayes learner, label noise, exact errors.",
    "majority": "Tell exponential curves from power laws, on the four tasks of Cohn and Tesauro.",
    "capacity": "Estimate a learner's VC dimension from how well it fits random labels.",
}


def load(command: str) -> ModuleType:
    """Import a command's module."""
    return importlib.import_module(f"{__name__}.{command}")
