"""Commands to paste, run by the shells themselves."""

import json
import shutil
import sys

import pytest
from terminals import IS_WINDOWS, paste

from vcfast._utils import shell

WORDS = [
    "plain", "--drop", "a,b", "--label=-1.5", "-a.b", "two words", "cost ($)", "$HOME", "$(exit)",
    "%PATH%", "100% or 50%", "a&b|c>d", "^", "it's", "it’s", "`x`", "@all", "#1", "a;b", "été",
    'say "a & b"', "C:\\My data\\", "back\\%slash", "1kb", "{x}", "~",
]  # fmt: skip


@pytest.mark.parametrize("kind", ["cmd" if IS_WINDOWS else "posix", "powershell"])
def test_a_program_gets_each_word_as_it_was(kind, tmp_path):
    if kind == "powershell" and not shutil.which("pwsh"):
        pytest.skip("PowerShell is not installed")
    (echo := tmp_path / "my echo.py").write_text(
        "import json, sys; print(json.dumps(sys.argv[1:]))"
    )
    line = shell.join([sys.executable, str(echo), *WORDS], kind)
    assert json.loads(paste(line, kind)) == WORDS


def test_powershell_is_told_that_a_quoted_word_is_the_program():
    line = shell.join([r"C:\Program Files\vcfast", "plan", "a b.csv"], "powershell")
    assert line == r"& 'C:\Program Files\vcfast' plan 'a b.csv'"
