"""Runs `cornersmith`, and checks what it leaves behind."""

import signal
from pathlib import Path

from click.testing import CliRunner

from cornersmith.cli import main


def run(line):
    """Run a line, or a list of words, in this process. A traceback is raised."""
    words = line if isinstance(line, str) else list(map(str, line))
    return CliRunner().invoke(main, words, catch_exceptions=False)


def contents(folder=Path()):
    """Return all that lies below a folder."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refusal(line):
    """Return the one line with which a command fails, having changed nothing in this folder."""
    before = contents()
    result = run(line)
    assert result.exit_code in (1, 2)
    assert contents() == before
    (error,) = result.stderr.splitlines()
    return error


def heed_ctrl_c():
    """A `preexec_fn`. Tests that run in a shell's background ignore Ctrl-C, as would a child."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # which nohup ignores
