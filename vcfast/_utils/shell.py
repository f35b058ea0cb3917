"""Write a command so that the user can paste it into the shell in which vcfast was started."""

import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

#: The programs that are shells on Windows, with the rules by which they quote.
_SHELLS = {"cmd": "cmd", "powershell": "powershell", "pwsh": "powershell", "bash": "posix"}
#: A word that both of Windows' shells take as it is. PowerShell cuts "-a.b" and "-a:b" in two.
_PLAIN = re.compile(r"-[\w=-]*|[\w.\\/][\w.:\\/+-]*", re.ASCII)


@cache
def current() -> str:
    """Return the kind of shell that started this process: "posix", "cmd" or "powershell"."""
    if sys.platform != "win32":
        return "posix"
    import psutil

    with suppress(psutil.Error, OSError, IndexError):
        for parent in psutil.Process().parents():
            if shell := _SHELLS.get(Path(parent.cmdline()[0]).stem.lower()):
                return shell
    return "cmd"


def quote(word: str, shell: str | None = None) -> str:
    """Return a word as a kind of shell must be given it, by default the `current` one."""
    shell = shell or current()
    if shell == "posix":
        return shlex.quote(word)
    if _PLAIN.fullmatch(word.replace(",", ".") if shell == "cmd" else word):
        return word
    if shell == "powershell":  # it takes curly quotes for straight ones
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # Backslashes are doubled before a quote. Quotes beside each % leave no variable's name.
    word = re.sub(r'\\+(?=["%]|\Z)', r"\g<0>\g<0>", word)
    return '"' + word.replace('"', '""').replace("%", '"%"') + '"'


def join(words: Sequence[str], shell: str | None = None) -> str:
    """Return a program and its arguments as one command."""
    shell = shell or current()
    line = " ".join(quote(word, shell) for word in words)
    return f"& {line}" if shell == "powershell" and line.startswith("'") else line
