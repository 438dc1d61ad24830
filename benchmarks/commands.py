"""Runs `cornersmith` for a benchmark."""

import io
import subprocess
import sys
import time
from contextlib import redirect_stdout

from cornersmith.cli import main

# A child's peak starts at its parent's size, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*words: object) -> None:
    """Run a command quietly in this process."""
    with redirect_stdout(io.StringIO()):
        main(list(map(str, words)), standalone_mode=False)


def in_fresh_process(*words: object) -> tuple[float, float]:
    """Return a command's seconds from start to exit, and its peak resident size in MB."""
    line = [sys.executable, "-m", "cornersmith", *map(str, words)]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", _MEASURE, *line]))
    return time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
