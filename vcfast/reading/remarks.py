"""All that there is to say about a file, gathered so that it is said at once."""

import shlex
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

#: Writes an option with its values, for a shell or for Python.
Spelling = Callable[..., str]


@dataclass
class Remarks:
    """Faults, warnings, decisions, and the columns and rows that were left out."""

    spell: Spelling
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: What was decided in the user's place.
    assumed: list[str] = field(default_factory=list)
    #: The kind of each column that was left out, and the rows that were, by reason.
    unused: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def refuse(self, path: object) -> None:
        """Raise one message for all the faults, if there are any."""
        lines = [f"{path} cannot be used as it is:", *self.faults[:40]]
        lines += [f"and {len(self.faults) - 40:,} more"] if self.faults[40:] else []
        if self.faults:
            raise ValueError("\n- ".join(lines))


def option(flag: str, *names: str) -> str:
    """Write an option for a shell. A name with a comma needs a flag to itself."""
    lists = names if "," in "".join(names) else [",".join(names)]
    joint = "=" if any(text.startswith("-") for text in lists) else " "
    return " ".join(f"{flag}{joint}{shlex.quote(text)}" for text in lists) if names else flag


def keyword(flag: str, *names: str) -> str:
    """Write an option for Python."""
    value = list(names) if names[1:] else names[0] if names else True
    return f"{flag.removeprefix('--').replace('-', '_')}={value!r}"
