"""`fast-er` against FAST-9, any tree's vector code against its nested ifs, and annealing's time.

Sequences are those of DATA/sequences, or else are rendered from scikit-image's photos.
"""

import inspect
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import cornersmith as cs
from benchmarks.footage import fitted, photos
from benchmarks.sequences import sequences
from benchmarks.timing import report
from cornersmith import evaluation as ev
from cornersmith.evaluation.warps import Points, Warp
from cornersmith.runtime.io.gray import Pixels

CORNERS = 500
_DECOY = np.array([3.2, 3.2])  # pixels: beyond the 2 px that count, but on the same structure
_TIMED_STEPS = 300


def run(data: Path | None) -> None:
    stills = [photo for _, photo in photos(data)]
    frames = [fitted(photo, 640, 480) for photo in stills]
    _report_repeatability(list(sequences(data)) or list(map(ev.render_sequence, frames)))
    _report_speed(frames, cs.compile_tree(cs.teach_tree(stills, "harris").tree))
    _report_learning(stills)


def _astray(warp: Warp, xy: Points) -> Points:
    return warp(xy) + _DECOY


def _report_repeatability(scenes: list[ev.ImageSequence]) -> None:
    names = ["fast9", "fast-er", "harris"]
    decoys = [
        replace(scene, warps={pair: partial(_astray, warp) for pair, warp in scene.warps.items()})
        for scene in scenes
    ]
    true, chance = ev.repeatability(names, scenes), ev.repeatability(names, decoys)
    areas = np.array(
        [[true.area(n, 2), true.area(n, 5), true.area(n, 2) - chance.area(n, 2)] for n in names]
    )
    rows = [
        [
            name,
            *(f"{area:.0f} ({area / base:.3f}x)" for area, base in zip(row, areas[0], strict=True)),
        ]
        for name, row in zip(names, areas, strict=True)
    ]
    report(
        f"Area under the repeatability curve, over {len(scenes)} sequences. "
        "Chance is the area with every warp 4.5 px astray",
        ("Detector", "2 px", "5 px", "2 px, less chance"),
        [*rows, ["Target for fast-er", ">= 1.05x", ">= 1x", ""]],
    )


def _report_speed(frames: list[Pixels], taught: cs.Detector) -> None:
    ours = {"fast-er": cs.Detector.named("fast-er"), "taught by Harris": taught}
    vector = ev.speed({**ours, "OpenCV": "opencv-fast"}, frames, corners=CORNERS).milliseconds
    nested = ev.speed(ours, frames, corners=CORNERS, backend="tree").milliseconds
    rows = [
        [name, f"{own:.3f}", f"{ifs:.3f}", f"{ifs / own:.1f}x", f"{vector[-1] / own:.2f}x"]
        for name, own, ifs in zip(ours, vector[:-1], nested, strict=True)
    ]
    report(
        f"Ms for {CORNERS} suppressed corners of 640x480; OpenCV's FAST-9 takes {vector[-1]:.3f}",
        ("Detector", cs.backends()[0], "Nested ifs", "Over nested ifs", "Over OpenCV"),
        [*rows, ["Target", "", "", ">= 4x", ">= 2x for fast-er"]],
    )


def _report_learning(stills: list[Pixels]) -> None:
    steps = inspect.signature(cs.anneal_tree).parameters["steps"].default
    start, marks = time.perf_counter(), []
    cs.anneal_tree(
        stills, steps=_TIMED_STEPS, progress=lambda *_: marks.append(time.perf_counter())
    )
    whole, stepping = time.perf_counter() - start, marks[-1] - marks[0]
    minutes = (whole + stepping * (steps / _TIMED_STEPS - 1)) / 60
    report(
        "Annealing, on one core",
        (f"{_TIMED_STEPS} steps, s", f"The default {steps}, extrapolated, minutes", "Target"),
        [[f"{whole:.0f}", f"{minutes:.1f}", "<= 15"]],
    )
