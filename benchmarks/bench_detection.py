"""The detector beside OpenCV's FAST-9, both called from Python, with our default ties.

Each source gives eight different frames. The corners and scores are checked against OpenCV's
before anything is timed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.footage import bundled_photo, fitted, sources
from benchmarks.timing import race, report
from cornersmith import generated

THRESHOLDS = (20, 40)
_MEAN_TARGETS = {"avx512": "≥ 6 (aim 10)", "avx2": "≥ 3.5", "sse2": "≥ 2"}
_STOPWATCH = "{}\nimport time\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def run(data: Path | None) -> None:
    _vector_backends(data)
    _tree_backend()
    _start_up()


def _check(frame: np.ndarray, threshold: int, nonmax: bool, backend: str, keypoints) -> None:
    corners = cs.detect(frame, threshold, nonmax=nonmax, ties="drop", backend=backend)
    assert corners.xy.tolist() == [list(map(int, point.pt)) for point in keypoints]
    assert not nonmax or corners.score.tolist() == [point.response for point in keypoints]


def _race(frames, threshold: int, nonmax: bool, backends: list[str]) -> dict[str, float]:
    rivals = {"opencv": cv2.FastFeatureDetector_create(threshold, nonmax).detect}
    keypoints = rivals["opencv"](frames[0])
    for backend in backends:
        _check(frames[0], threshold, nonmax, backend, keypoints)
        rivals[backend] = partial(cs.detect, threshold=threshold, nonmax=nonmax, backend=backend)
    return race(rivals, frames)


def _vector_backends(data: Path | None) -> None:
    backends = cs.backends()[:-1] or ["tree"]
    gains, unsuppressed, rows = {backend: [] for backend in backends}, [], []
    for (name, frames), threshold in product(sources(data), THRESHOLDS):
        seconds = _race(frames, threshold, True, backends)
        plain = _race(frames, threshold, False, backends[:1])
        for backend in backends:
            gains[backend].append(seconds["opencv"] / seconds[backend])
        unsuppressed.append(plain["opencv"] / plain[backends[0]])
        micros = (f"{seconds[rival] * 1e6:.0f}" for rival in ("opencv", backends[0]))
        ratios = (f"{each[-1]:.1f}" for each in (*gains.values(), unsuppressed))
        rows.append([name, "{1}x{0}".format(*frames[0].shape), threshold, *micros, *ratios])
    columns = ["Source", "Size", "t", "OpenCV µs", "Our µs", *backends, "No suppression"]
    report("FAST-9: speed-up on OpenCV", columns, rows)

    summary = [
        [f"{name}, geometric mean", statistics.geometric_mean(each), _MEAN_TARGETS.get(name, "")]
        for name, each in gains.items()
    ]
    summary.append([f"{backends[0]}, worst case", min(gains[backends[0]]), "≥ 2"])
    summary.append([f"{backends[0]}, worst case without suppression", min(unsuppressed), "≥ 2"])
    rows = [[name, f"{gain:.2f}", target] for name, gain, target in summary]
    report("In summary", ["Back end", "Speed-up", "Target"], rows)


def _tree_backend() -> None:
    rows = []
    for name in ("camera", "astronaut", "motorcycle", "gravel"):
        photo = bundled_photo(name)
        flips = [photo[::down, ::right] for down, right in product((1, -1), repeat=2)]
        frames = [fitted(side, 640, 480) for flip in flips for side in (flip, flip.T)]
        seconds = _race(frames, 20, True, ["tree"])
        micros = (f"{each * 1e6:.0f}" for each in seconds.values())
        rows.append([name, *micros, f"{seconds['tree'] / seconds['opencv']:.2f}", "≤ 3.5"])
    columns = ["640x480, t = 20", "OpenCV µs", "tree µs", "Times OpenCV's", "Target"]
    report("The nested-if back end", columns, rows)


def _start_up() -> None:
    """Time each step in fresh processes, after the imports that its target leaves out."""
    shipped = Path(generated.__file__).with_name("fast9.json")
    loaded = f"import cornersmith as cs; cs.detect; tree = cs.Tree.load({str(shipped)!r})"
    noise = "import numpy as np; image = np.resize(np.arange(251, dtype=np.uint8), (480, 640))"
    steps = [
        ("compile_tree, cold", loaded, "cs.compile_tree(tree)", 1, "≤ 10,000"),
        ("compile_tree, cached", loaded, "cs.compile_tree(tree)", 7, "≤ 50"),
        ("Import and detect", noise, "import cornersmith as cs; cs.detect(image)", 7, "≤ 30"),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"CORNERSMITH_CACHE": cache}
        for name, before, step, runs, target in steps:
            command = [sys.executable, "-c", _STOPWATCH.format(before, step)]
            times = [float(subprocess.check_output(command, env=environment)) for _ in range(runs)]
            rows.append([name, f"{statistics.median(times) * 1e3:,.0f}", target])
    report("In a fresh process", ["Step", "ms", "Target"], rows)
