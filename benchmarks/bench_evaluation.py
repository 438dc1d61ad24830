"""Evaluation's own speed, the published claims about FAST, and a tree taught by Harris.

Sequences are those of DATA/sequences, or else are rendered from scikit-image's photos. The tree is
taught from other pictures than it is measured on.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import cornersmith as cs
from benchmarks.commands import in_fresh_process
from benchmarks.footage import fitted, photos
from benchmarks.sequences import sequences
from benchmarks.timing import report
from cornersmith import evaluation as ev
from cornersmith.codegen.trees.shipped import shipped_tree
from cornersmith.commands._methods import detector_named
from cornersmith.evaluation.baselines import harris
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.photometric import blurred
from cornersmith.learner.trees.hand_ordered import hand_ordered_fast12
from cornersmith.runtime.io.gray import Pixels
from tests.support.sequences import write_sequence

CORNERS = 500


def run(data: Path | None) -> None:
    stills = [fitted(photo, 640, 480) for _, photo in photos(data)]
    scenes = list(sequences(data))
    if not scenes:
        scenes, stills = [ev.render_sequence(photo) for photo in stills[::2]], stills[1::2]
    frames = [fitted(view, 640, 480) for scene in scenes for view in scene.images[:2]]
    _report_time(max(scenes, key=lambda scene: scene.first.size))
    _report_edges()
    _report_fast12(frames)
    _report_taught(stills, scenes, frames)


def _report_time(scene: ev.ImageSequence) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = write_sequence(Path(name), scene, "img{}.png")
        for detector in ("fast9", "fast-er"):
            start = time.perf_counter()
            ev.repeatability(detector, ev.read_sequence(folder))
            here = time.perf_counter() - start
            seconds = here, in_fresh_process("evaluate", "repeatability", name, "-d", detector)[0]
            rows.append([detector, *(f"{each:.2f}" for each in seconds), "<= 3"])
    height, width = scene.first.shape
    title = f"Repeatability on six views of {width}x{height}, reading included: seconds"
    report(title, ("Detector", "Function", "Command", "Target"), rows)


def _report_edges() -> None:
    """A large disc has an edge at every angle, and no corner."""
    inside = np.hypot(*(np.indices((480, 480)) - 239.3)) < 200
    disc = ev.add_noise(blurred(60.0 + 140 * inside, 1), 2, np.random.default_rng(0))
    detectors = [*map(detector_named, ("fast7", "fast8")), cs.Detector.named("fast9")]
    counts = [len(detector.detect(disc)) for detector in detectors]
    title = "Corners at threshold 20 on the rim of a disc, 1257 px long"
    report(title, ("FAST-7", "FAST-8", "FAST-9"), [counts])


def _report_fast12(frames: list[Pixels]) -> None:
    trees = {
        "learned": shipped_tree("fast12"),
        "hand-ordered": hand_ordered_fast12(),
    }
    detectors = {"learned": "fast12", "hand-ordered": detector_named("fast12-hand")}
    times = [ev.speed(detectors, frames, backend=each).milliseconds for each in ("tree", "auto")]
    rows = [
        [name, f"{np.mean([cs.questions_per_pixel(tree, frame) for frame in frames]):.2f}"]
        + [f"{ms[row]:.3f}" for ms in times]
        for row, (name, tree) in enumerate(trees.items())
    ]
    columns = ("FAST-12", "Questions a pixel at 20", "Nested ifs, ms", "Vector, ms")
    report(f"FAST-12 at {CORNERS} corners a frame of 640x480", columns, rows)


def _report_taught(
    stills: list[Pixels], scenes: list[ev.ImageSequence], frames: list[Pixels]
) -> None:
    start = time.perf_counter()
    tree = cs.teach_tree(stills, "harris").tree
    seconds = time.perf_counter() - start
    ours = {"taught": cs.compile_tree(tree), "fast9": cs.Detector.named("fast9")}
    detectors = {"harris": "harris", **ours}
    areas, times = ev.repeatability(detectors, scenes), ev.speed(detectors, frames).summary()
    wanted = [(view, harris(view, CORNERS)) for scene in scenes for view in scene.images]

    def agreement(name: str, radius: float) -> str:
        if name not in ours:
            return ""
        found = [(ours[name].detect(view, max_corners=CORNERS).xy, xy) for view, xy in wanted]
        near = [len(set(close_pairs(own * 1.0, xy, radius)[0])) for own, xy in found]
        return f"{np.mean(near) / CORNERS:.0%}"

    rows = [
        [name, *(agreement(name, radius) for radius in (0.5, 2, 3))]
        + [f"{areas.area(name, epsilon):.0f}" for epsilon in (5, 2)]
        + [f"{times[name]['milliseconds']:.3f}"]
        for name in detectors
    ]
    report(
        f"A tree taught by Harris from {len(stills)} photos in {seconds:.1f} s: "
        f"{tree.node_count} nodes. Agreement and time at {CORNERS} corners",
        ("Detector", "On Harris's pixel", "Within 2 px", "Within 3", "Area, 5 px", "2 px", "ms"),
        rows,
    )
