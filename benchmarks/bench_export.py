"""The exported C, built by its own CMakeLists, beside the same jobs through Python and OpenCV.

The row-by-row detector is nested ifs, so its counterpart in Python is the `tree` back end. The
Cortex-M4 is emulated, and so gives instructions, not cycles.
"""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.commands import command
from benchmarks.footage import FRAMES, fitted, photos
from benchmarks.locating.peers import Pipeline
from benchmarks.timing import race, report
from cornersmith.evaluation.showreel import film, poster
from cornersmith.runtime.threads import cores
from tests.support.cortex_m4 import TOOLS, WITH_FPU, run_firmware

SIZES = ((320, 240), (640, 480), (1920, 1080))
COMPILERS = ("gcc", "clang")
Frames = np.ndarray  # (count, height, width)


def run(data: Path | None) -> None:
    pictures = [photo for _, photo in islice(photos(data), FRAMES)]
    stills = [np.stack([fitted(photo, *size) for photo in pictures]) for size in SIZES]
    shots = list(film(FRAMES))
    scaled = partial(cv2.resize, interpolation=cv2.INTER_AREA)
    clips = [np.stack([scaled(shot, (w, w * 3 // 4))[:h] for shot in shots]) for w, h in SIZES]
    target = cs.train_target(poster())
    with tempfile.TemporaryDirectory() as name:
        export = Path(name)
        target.save(export / "poster.target")
        command("emit", "-o", export, "--target", export / "poster.target", "--no-measure")
        if shutil.which("cmake"):
            built = {each: _built(export, each) for each in COMPILERS if shutil.which(each)}
            _here(built, target, stills, clips)
        else:
            print("The export is not timed, for want of cmake")
        if all(map(shutil.which, TOOLS)):
            _emulated(export, stills[0][0], clips[0][0])
        else:
            print(f"The Cortex-M4 is left out, for want of {' or '.join(TOOLS)}")


def _built(export: Path, compiler: str) -> ctypes.CDLL:
    build, jobs = export / compiler, Path(__file__).with_name("export_jobs.c")
    settings = [f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_POSITION_INDEPENDENT_CODE=ON"]
    linking = [jobs, build / "libcs.a", "-lm", "-o", build / "jobs.so"]
    for step in (
        ["cmake", "-S", export, "-B", build, *settings],
        ["cmake", "--build", build, "--parallel", str(cores())],
        [compiler, "-O2", "-shared", "-fPIC", "-I", export, *linking],
    ):
        subprocess.run(step, check=True, stdout=subprocess.DEVNULL)
    return ctypes.CDLL(build / "jobs.so")


def _here(
    built: dict[str, ctypes.CDLL], target: cs.Target, stills: list[Frames], clips: list[Frames]
) -> None:
    fast, locator = cv2.FastFeatureDetector_create(20), cs.Locator([target], max_copies=8)
    jobs = {
        "whole_frames": (stills, lambda frame: len(cs.detect(frame)), fast.detect),
        "row_by_row": (stills, lambda frame: len(cs.detect(frame, backend="tree")), fast.detect),
        "locating": (
            clips,
            lambda frame: sum(found.inliers for found in locator.locate(frame)),
            Pipeline("ORB", poster()),
        ),
    }
    rows = []
    for job, (footage, python, opencv) in jobs.items():
        rivals = {name: partial(_call, library[job]) for name, library in built.items()}
        rivals["Python"] = lambda frames, python=python: sum(map(python, frames))
        peer = {"OpenCV": lambda frames, opencv=opencv: list(map(opencv, frames))}
        for frames in footage:
            (total,) = {rival(frames) for rival in rivals.values()}
            assert total > 0
            seconds = race(rivals | peer, [frames], rounds=5).values()
            size = f"{frames.shape[2]}×{frames.shape[1]}"
            times = (f"{each / len(frames) * 1e6:.0f}" for each in seconds)
            rows.append([job.replace("_", " "), size, *times])
    title = "The export, in µs a frame (target: no slower than through Python)"
    report(title, ["Job", "Size", *built, "Python", "OpenCV"], rows)


def _call(job: Callable[..., int], frames: Frames) -> int:
    return job(ctypes.c_void_p(frames.ctypes.data), *frames.shape)


def _emulated(export: Path, still: np.ndarray, shot: np.ndarray) -> None:
    rows = []
    for job, frame, level in (
        ("stream", still, "-Os"),
        ("stream", still, "-O2"),
        ("locate", shot, "-Os"),
        ("locate", shot, "-O2"),
    ):
        done = run_firmware(export, job, frame, [level, *WITH_FPU])
        costs = done.instructions, done.flash, done.workspace, done.stack
        rows.append([job, level, *(f"{cost:,}" for cost in costs)])
    columns = ["Job", "Built", "Instructions", "Flash", "Workspace", "Stack"]
    report("A 320×240 frame on an emulated Cortex-M4F; sizes in bytes", columns, rows)
