"""The command as a process, with the buffering that users have: odd streams, and signals."""

import os
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest
from PIL import Image

from cornersmith.commands._process import stoppable

COMMAND = [sys.executable, "-m", "cornersmith", "detect", "a.png"]


@pytest.fixture(autouse=True)
def _folder(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Image.new("L", (9, 9)).save("a.png")


def outcome(*words, **options):
    done = subprocess.run([*COMMAND, *words], stderr=subprocess.PIPE, text=True, **options)
    return done.returncode, done.stderr


@pytest.mark.parametrize("words", [(), ("-o", "-")])
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_one_line(words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, Path("/dev/full").open("wb") as full:
        assert outcome(*words, stdout=pipe) == (1, "")
        assert outcome(*words, stdout=full) == (1, "Error: No space left on device\n")


@pytest.mark.parametrize(("descriptor", "output"), [(1, "-"), (2, "out.csv")])
def test_a_stream_that_was_never_open_is_no_fault(descriptor, output):
    assert outcome("-o", output, preexec_fn=lambda: os.close(descriptor))[0] == 0


def test_lines_reach_a_pipe_as_they_come_in_any_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    Path("日.png").symlink_to("a.png")
    Path("bad.png").touch()
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    lines = subprocess.run([*COMMAND, "日.png", "bad.png"], text=True, **merged).stdout.splitlines()
    assert lines[0] == "a.png: 0 corners"
    assert r"\u65e5.png: 0 corners" in lines
    assert lines[-1] == "1 input failed; the rest are done"


def test_an_import_cannot_swallow_a_stop(monkeypatch):
    Path("swallowing.py").write_text(
        "import contextlib, signal\n"
        "with contextlib.suppress(BaseException):\n"
        "    signal.raise_signal(signal.SIGTERM)\n"
    )
    monkeypatch.syspath_prepend(".")

    def command():
        import_module("swallowing")
        time.sleep(5)

    before = list(map(signal.getsignal, (signal.SIGTERM, signal.SIGALRM)))
    with pytest.raises(SystemExit, match="143"), stoppable():
        command()
    assert list(map(signal.getsignal, (signal.SIGTERM, signal.SIGALRM))) == before


def test_nohup_still_holds():
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with stoppable():
        inside = signal.signal(signal.SIGHUP, previous)
    assert inside == signal.SIG_IGN
