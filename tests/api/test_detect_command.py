import csv
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

import cornersmith as cs
from support.clips import panning, write_clip
from support.commands import contents, heed_ctrl_c, refusal, run

PHOTO = data.camera()[100:300, 150:400]
COMMAND = [sys.executable, "-m", "cornersmith", "detect"]


@pytest.fixture(autouse=True)
def _folder():
    Image.fromarray(PHOTO).save("photo.png")
    write_clip(Path("clip.mp4"), panning(5))


def detect(arguments):
    return run(f"detect {arguments}")


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("-t 35 -n 12", {"threshold": 35, "n": 12}),
        ("--no-nonmax --backend tree", {"nonmax": False}),
        ("--ties drop --threads 2", {"ties": "drop"}),
        ("--max-corners 30 --spread", {"max_corners": 30, "spread": True}),
        ("--min-distance 12 --detector fast11", {"min_distance": 12, "n": 11}),
        ("--mask mask.png", {"mask": PHOTO > 100}),
    ],
)
def test_options_give_what_python_gives(arguments, options):
    Image.fromarray(PHOTO > 100).save("mask.png")
    assert detect(f"photo.png -o out.npz {arguments}").exit_code == 0
    expected = cs.detect(PHOTO, **options)
    with np.load("out.npz") as saved:
        assert np.array_equal(saved["xy"], expected.xy)
        assert np.array_equal(saved["score"], expected.score)


def test_fast_er_by_name():
    expected = len(cs.Detector.named("fast-er").detect(PHOTO))
    assert detect("photo.png --detector fast-er").stdout == f"photo.png: {expected:,} corners\n"


def test_a_users_tree():
    cs.train_tree([PHOTO], n=12).save("tree.json")
    expected = f"photo.png: {len(cs.detect(PHOTO, n=12))} corners\n"
    assert detect("photo.png --tree tree.json").stdout == expected


def test_several_sources_stream_in_order_and_draw():
    assert detect("clip.mp4 photo.png -o out.jsonl --draw out.mp4").exit_code == 0
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    frames = cs.read_frames(["clip.mp4", "photo.png"])
    assert [line["xy"] for line in lines] == [cs.detect(frame).xy.tolist() for frame in frames]
    assert [line["time"] for line in lines] == [0, 0.04, 0.08, 0.12, 0.16, None]
    assert len(list(cs.read_frames("out.mp4"))) == 6
    assert "out.png: drew the first frame" in detect("clip.mp4 --draw out.png").stdout


def test_the_summary_keeps_names_as_text():
    Image.new("L", (1, 1)).save(os.fsdecode(b"\x1b[2J[red]\xff.png"))
    lines = detect(".").stdout.splitlines()
    assert lines[0] == r"\x1b[2J[red]\udcff.png: 0 corners"
    assert [line.split(":")[0] for line in lines[1:]] == ["clip.mp4", "photo.png", "In all"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.png", "gone.png: No such file"),
        ("cut.mp4 -o old.csv --draw old.mp4", "cut.mp4 is truncated"),
        ("photo.png -t 300 -o old.csv", "threshold"),
        ("photo.png -n 3", "3"),
        ("photo.png --backend mmx", "mmx"),
        ("photo.png --draw ./photo.png", "is an input"),
        (". --draw clip.mp4", "is an input"),
        ("clip.mp4 --mask photo.png --draw photo.png", "is an input"),
        ("clip.mp4 --mask photo.png", "mask"),
        ("photo.png -o out.xlsx", ".csv, .jsonl or .npz"),
        ("photo.png -o missing/out.csv", "missing/out.csv"),
        ("photo.png -o old.csv --draw out.txt", "cannot draw"),
        ("photo.png --tree old.csv", "old.csv"),
        ("photo.png --tree old.csv -n 9", "exclude"),
        ("photo.png --detector fast99", "fast99"),
        ("photo.png clip.mp4 --min-distance -1", "min_distance"),
        ("photo.png --threads 2 --scheduler x", "exclude"),
        ("photo.png --ties maybe", "maybe"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(arguments, cause):
    Path("cut.mp4").write_bytes(Path("clip.mp4").read_bytes()[:2000])
    Path("old.csv").write_text("old")
    Path("old.mp4").write_text("old")
    assert cause in refusal(f"detect {arguments}")


@pytest.mark.parametrize(
    "save",
    [
        lambda: tifffile.imwrite("a.tif", PHOTO, compression="zlib"),
        lambda: Image.fromarray(PHOTO).save("a.tif", compression="tiff_lzw"),
    ],
)
def test_libraries_add_no_lines_of_their_own(save):
    save()
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:9000])
    result = subprocess.run([*COMMAND, "a.tif"], capture_output=True, text=True, check=False)
    (line,) = result.stderr.splitlines()
    assert "a.tif is truncated" in line


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_leaves_the_old_output_and_nothing_else(stop):
    Path("old.mp4").write_text("old")
    before = contents()
    arguments = [*COMMAND, *["photo.png"] * 500, "-o", "-", "--draw", "old.mp4"]
    with subprocess.Popen(
        arguments,
        stdout=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as process:
        process.stdout.read(100_000)
        process.send_signal(stop)
        process.stdout.read()
    assert process.returncode == 128 + stop
    assert contents() == before


def test_a_pipe_gets_only_rows_and_a_terminal_gets_progress():
    reader, terminal = pty.openpty()
    rows = subprocess.check_output(
        [*COMMAND, "photo.png", "-o", "-"],
        stderr=terminal,
        text=True,
        env={**os.environ, "TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux ends a terminal's output
        while chunk := os.read(reader, 4096):
            shown += chunk
    os.close(reader)
    points = [[int(row["x"]), int(row["y"])] for row in csv.DictReader(rows.splitlines())]
    assert points == cs.detect(PHOTO).xy.tolist()
    assert b"Detecting" in shown
