"""Collect the faults, warnings and assumptions about a file, to report them together."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from vcfast._utils import shell

#: Formats an option with its values, for a shell (`option`) or for Python (`keyword`).
OptionFormat = Callable[..., str]


@dataclass
class Remarks:
    """Faults, warnings, decisions, and the columns and rows that were left out."""

    spell: OptionFormat
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: What was decided on the user's behalf.
    assumed: list[str] = field(default_factory=list)
    #: The kind of each column that was left out.
    unused: dict[str, str] = field(default_factory=dict)
    #: The numbers of the rows that were left out, by reason.
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def refuse(self, path: object) -> None:
        """Raise one ValueError that lists the faults, if there are any."""
        lines = [f"{path} cannot be used as it is:", *self.faults[:40]]
        lines += [f"and {len(self.faults) - 40:,} more"] if self.faults[40:] else []
        if self.faults:
            raise ValueError("\n- ".join(lines))


def option(flag: str, *values: str | float) -> str:
    """Return an option as typed in a shell. A name with a comma needs a flag to itself."""
    names = list(map(str, values))
    lists = names if "," in "".join(names) else [",".join(names)]
    joint = "=" if any(text.startswith("-") for text in lists) else " "
    return " ".join(f"{flag}{joint}{shell.quote(text)}" for text in lists) if names else flag


def keyword(flag: str, *names: str | float) -> str:
    """Return an option as a Python keyword argument."""
    value = list(names) if names[1:] else names[0] if names else True
    return f"{flag.removeprefix('--').replace('-', '_')}={value!r}"
