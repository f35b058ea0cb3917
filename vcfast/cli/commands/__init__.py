"""A module for each command, with `EXAMPLES`, `add_arguments(parser)` and `run(args)`.

A command that requires arguments also has `USAGE`. One that runs a study has `STUDY`, the class by
which `vcfast report` redraws its runs.
"""

import importlib
from types import ModuleType

#: Each command's line in the help. The first three are the three jobs.
COMMANDS = {
    "papers": "Reproduce two published studies of VC bounds: square and vowels.",
    "audit": "Test a bound, by searching hard problems for a counterexample.",
    "plan": "Plan a study: how many rows to collect, with or without a pilot.",
    "table": "Set the learning curve of your own table beside the bounds.",
    "bounds": "Calculate each bound's error, or the examples that it asks for.",
    "report": "Redraw a finished run from its stored curves.",
    "square": "Reproduce Marques de Sá, Sereno and Alexandre's unit square.",
    "vowels": "Reproduce Holden and Niranjan's study of vowels.",
    "halfspace": "Learn halfspaces in any dimension, with or without label noise.",
    "majority": "Tell exponentials from power laws on Cohn and Tesauro's tasks.",
    "capacity": "Estimate a learner's VC dimension from its fits of random labels.",
}


def load(command: str) -> ModuleType:
    """Import a command's module."""
    return importlib.import_module(f"{__name__}.{command}")
