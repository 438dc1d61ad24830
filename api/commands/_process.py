"""How a command's process takes signals, and standard streams that are closed, full or narrow."""

import io
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_RETRY_SECONDS = 0.01
_IMPORT_SECONDS = 1  # the longest that a stop waits for an import


@contextmanager
def stoppable() -> Iterator[None]:
    """Unwind on Ctrl-C, SIGTERM or a hang-up, so that unfinished outputs are removed."""
    with ExitStack() as stack:

        def handle(number: int, handler: Callable[[int, FrameType | None], None]) -> None:
            stack.callback(signal.signal, number, signal.signal(number, handler))

        def stop(number: int, frame: FrameType | None) -> None:
            deadline = time.monotonic() + _IMPORT_SECONDS

            def attempt(_: int, frame: FrameType | None) -> None:
                # Compiled modules such as PyAV's swallow an exception while they are imported.
                if not _is_importing(frame) or time.monotonic() > deadline:
                    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
                handle(signal.SIGALRM, attempt)
                stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
                signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)

            attempt(number, frame)

        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):  # as under nohup
                    handle(number, stop)
        yield


def _is_importing(frame: FrameType | None) -> bool:
    files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
    return "<frozen importlib._bootstrap>" in files


@contextmanager
def own_streams() -> Iterator[None]:
    """Send each line as it is printed, so that a pipe streams and a failure is the command's."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, io.TextIOWrapper(io.BufferedWriter(io.FileIO(os.devnull, "w"))))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # it has been reported, and Python would try again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
