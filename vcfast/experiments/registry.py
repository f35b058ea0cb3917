"""The commands that sweep.

Each module has `DEFAULTS` (for the help), `add_arguments(parser)`, `plan(args)`, which says what to
measure, and `chapters(results, notes)`, which says what was found.
"""

from types import ModuleType

from vcfast.experiments import capacity, halfspace, papers, square, table, vowels

EXPERIMENTS: dict[str, ModuleType] = {
    module.__name__.rpartition(".")[2]: module
    for module in (papers, square, vowels, table, halfspace, capacity)
}
