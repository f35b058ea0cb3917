"""Stop a kernel that runs in a worker thread, where Ctrl-C does not arrive."""

import threading
from concurrent.futures import CancelledError

_local = threading.local()


def obey(stop: threading.Event | None) -> None:
    """Make this thread's kernels give up once `stop` is set."""
    _local.stop = stop


def poll() -> None:
    """Raise if this thread was told to stop. Long loops call this every few milliseconds."""
    stop = getattr(_local, "stop", None)
    if stop is not None and stop.is_set():
        raise CancelledError
