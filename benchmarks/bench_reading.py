"""Reading pictures and video beside OpenCV, and what `cornersmith detect` adds to decoding.

Rivals take turns, and the median of the rounds counts. Every decoder may use all cores. The command
runs in this process, so its figures leave out Python's start-up, which has its own table.
"""

import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage import data as photos

import cornersmith as cs
from benchmarks.commands import command
from benchmarks.footage import listed
from benchmarks.timing import race, report
from cornersmith.runtime.io.drawing.canvas import GREEN, Canvas
from cornersmith.runtime.io.drawing.output import drawing_to
from cornersmith.runtime.io.gray import as_pixels

OUTPUTS = ("csv", "jsonl", "npz")
DRAWN_FRAMES = 60
_detect = partial(command, "detect")


def run(data: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        _pictures(data, scratch)
        clips = listed(data, "video/*") or [_panning_clip(scratch)]
        _video(clips, scratch)
        _drawing([clip for clip in clips if clip.is_file()], scratch)
        _start_up(scratch)


def _pictures(data: Path | None, scratch: Path) -> None:
    paths = [scratch / "astronaut.jpg", scratch / "astronaut.png"]
    for path in paths:
        Image.fromarray(photos.astronaut()).save(path)
    for kind in ("jpg", "png"):  # the largest of each
        paths += sorted(listed(data, f"*/*.{kind}"), key=os.path.getsize)[-1:]
    rivals = {"ours": cs.read_image, "opencv": lambda path: cv2.imread(path, cv2.IMREAD_GRAYSCALE)}
    rows = []
    for path in paths:
        seconds = race(rivals, [path] * 3)
        rows.append([path.name, *(f"{each * 1e3:.2f}" for each in seconds.values())])
    report("Reading a picture as gray, ms", ["File", "read_image", "cv2.imread"], rows)

    colour = [np.roll(cv2.resize(photos.astronaut(), (640, 480)), i, 0) for i in range(8)]
    rivals = {
        "to_gray": lambda image: cs.to_gray(image, "bgr"),
        "cv2.cvtColor": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    }
    seconds = race(rivals, colour) | race({"as_pixels": as_pixels}, [photos.camera()] * 1000)
    rows = [[name, f"{each * 1e6:.2f}"] for name, each in seconds.items()]
    report(
        "Arrays of 640x480, one thread (target for to_gray: half of OpenCV's time)",
        ["Call", "µs"],
        rows,
    )


def _video(sources: list[Path], scratch: Path) -> None:
    rivals = {
        "read": lambda source: deque(cs.read_frames(source), 0),
        "opencv": lambda source: deque(_opencv_frames(source), 0),
        "summary": _detect,
        **{
            kind: lambda source, kind=kind: _detect(source, "-o", scratch / f"corners.{kind}")
            for kind in OUTPUTS
        },
    }
    rows = []
    for source in sources:
        frames = sum(1 for _ in cs.read_frames(source))
        seconds = race(rivals, [source], rounds=5)
        read, opencv = (seconds[name] / frames * 1e3 for name in ("read", "opencv"))
        ratios = [f"{seconds[name] / seconds['read']:.2f}" for name in ("summary", *OUTPUTS)]
        rows.append([source.name, f"{read:.2f}", f"{opencv:.2f}", *ratios])
    report(
        "Reading in ms a frame, and `detect` as a multiple of read_frames (target: 1.2 or less)",
        ["Source", "read_frames", "OpenCV", "detect", *(f"-o {kind}" for kind in OUTPUTS)],
        rows,
    )


def _drawing(sources: list[Path], scratch: Path) -> None:
    ours, theirs = scratch / "ours.mp4", scratch / "opencv.mp4"
    rivals = {
        "ours": lambda source: _detect(source, "--max-frames", DRAWN_FRAMES, "--draw", ours),
        "opencv": lambda source: _opencv_drawing(source, theirs),
    }
    rows = []
    for source in sources:
        frames = sum(1 for _ in islice(cs.read_frames(source), DRAWN_FRAMES))
        we, they = (each / frames * 1e3 for each in race(rivals, [source], rounds=3).values())
        size = f"{ours.stat().st_size / theirs.stat().st_size:.2f}"
        rows.append([source.name, f"{we:.2f}", f"{they:.2f}", f"{they / we:.2f}×", size])
    report(
        "`detect --draw out.mp4` (H.264) beside FAST, drawKeypoints and VideoWriter (MPEG-4), "
        "in ms a frame (target: 2×)",
        ["Source", "Ours", "OpenCV", "Speed-up", "Size of our file over its"],
        rows,
    )


def _start_up(scratch: Path) -> None:
    photo = str(scratch / "astronaut.jpg")
    opencv = (
        "import cv2, sys; cv2.FastFeatureDetector_create(20).detect(cv2.imread(sys.argv[1], 0))"
    )
    commands = {
        "import numpy": ["-c", "import numpy"],
        "cornersmith detect": ["-m", "cornersmith", "detect", photo],
        "OpenCV's imread and FAST": ["-c", opencv, photo],
    }
    # An installed package has its bytecode, which a checkout may lack. The first round writes it.
    cached = {"PYTHONPYCACHEPREFIX": str(scratch / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    rivals = {
        name: lambda _, words=words: subprocess.check_output(
            [sys.executable, *words], env=os.environ | cached
        )
        for name, words in commands.items()
    }
    rows = [[name, f"{each * 1e3:.0f}"] for name, each in race(rivals, [None]).items()]
    report("A whole process, on one photo", ["Command", "ms"], rows)


def _opencv_frames(source: Path) -> Iterator[np.ndarray]:
    if source.is_dir():
        yield from (cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in source.iterdir())
        return
    capture = cv2.VideoCapture(source)
    while (frame := capture.read()[1]) is not None:
        yield cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)


def _opencv_drawing(source: Path, output: Path) -> None:
    fast, writer = cv2.FastFeatureDetector_create(20), cv2.VideoWriter()
    for frame in islice(_opencv_frames(source), DRAWN_FRAMES):
        if not writer.isOpened():
            writer.open(str(output), cv2.VideoWriter_fourcc(*"mp4v"), 25, frame.shape[::-1])
        writer.write(cv2.drawKeypoints(frame, fast.detect(frame), None, GREEN))
    writer.release()


def _panning_clip(scratch: Path) -> Path:
    photo = cv2.resize(photos.camera(), (1024, 1024))
    with drawing_to(scratch / "panning.mp4") as drawing:
        for step in range(150):
            drawing.add(Canvas(photo[step : step + 480, 2 * step : 2 * step + 640]), 30)
    return scratch / "panning.mp4"
