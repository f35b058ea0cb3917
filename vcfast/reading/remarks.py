"""All that there is to say about a file, gathered so that it is said at once."""

import shlex
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

#: Writes an option with its values, for a shell or for Python.
Spelling = Callable[..., str]


class Remarks:
    """Faults with the options that settle them, warnings, and the rows left out, by reason."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.remedies: dict[str, list[str]] = defaultdict(list)
        self.settled = 0
        self.warnings: list[str] = []
        #: What was decided in the user's place.
        self.assumed: list[str] = []
        #: The kind of each column that was left out for it.
        self.unused: dict[str, str] = {}
        self.left_out: dict[str, list[int]] = defaultdict(list)
        #: What else a missing value may be in this kind of file.
        self.about_gaps = ""

    def fault(self, text: str, flag: str, *names: str) -> None:
        """Add a fault, and an option that settles it."""
        self.faults.append(text)
        self.remedies[flag] += [name for name in names if name not in self.remedies[flag]]
        self.settled += 1

    def refuse(self, path: Path | str) -> None:
        """Raise one message for all the faults, which ends with the options to paste."""
        lines = [f"{path} cannot be used as it is:", *(f"- {fault}" for fault in self.faults[:40])]
        lines += [f"- and {len(self.faults) - 40:,} more"] if self.faults[40:] else []
        if options := " ".join(option(flag, *names) for flag, names in self.remedies.items()):
            first = "" if self.settled == len(self.faults) else "Options settle only some of that. "
            lines.append(f"{first}To go on, add: {options}")
        if self.faults:
            raise ValueError("\n".join(lines))


def option(flag: str, *names: str) -> str:
    """Write an option for a shell. A name with a comma needs a flag to itself."""
    lists = names if "," in "".join(names) else [",".join(names)]
    joint = "=" if any(text.startswith("-") for text in lists) else " "
    return " ".join(f"{flag}{joint}{shlex.quote(text)}" for text in lists) if names else flag


def keyword(flag: str, *names: str) -> str:
    """Write an option for Python."""
    value = list(names) if names[1:] else names[0] if names else True
    return f"{flag.removeprefix('--').replace('-', '_')}={value!r}"
