"""Start a process as a terminal would, press Ctrl-C in it, and paste commands, on any system."""

import json
import os
import signal
import subprocess
import sys

import pytest

from vcfast._utils import shell

IS_WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no such thing")
#: Options for Popen, so that Ctrl-C reaches the process and its children, and not the tests.
APART = (
    {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
)
_PRESS = """
import ctypes, sys
system = ctypes.windll.kernel32
system.FreeConsole()
assert system.AttachConsole(int(sys.argv[1]))
system.SetConsoleCtrlHandler(None, True)
assert system.GenerateConsoleCtrlEvent(0, 0)
"""


def was_ended_by(name, status):
    """Say whether an exit status is that of a signal. Windows tells only that it is a failure."""
    return status != 0 if IS_WINDOWS else status == -signal.Signals[name]


def press_ctrl_c(process):
    if IS_WINDOWS:  # only a process in the same console can
        subprocess.check_call([sys.executable, "-c", _PRESS, str(process.pid)])
    else:
        os.killpg(process.pid, signal.SIGINT)


def paste(line, kind=None):
    """Run a line in a kind of shell, by default the one that started the tests. Give its output."""
    kind = kind or shell.current()
    if kind == "cmd":
        return subprocess.check_output(line.strip(), shell=True)
    return subprocess.check_output([{"posix": "sh", "powershell": "pwsh"}[kind], "-c", line])


def words_of(line):
    """Give the words that a program gets from options that vcfast wrote for the user's shell."""
    echo = shell.join([sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"])
    return json.loads(paste(f"{echo} {line}"))


def interrupt():
    """Raise Ctrl-C as Windows does: in another thread, so that no wait of the main one ends."""
    signal.raise_signal(signal.SIGINT)
