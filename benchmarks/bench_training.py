"""The learner: the trees that it makes, and its time and memory.

Reads are ring pixels read per pixel at threshold 20, as the mean over the first frame of each clip
in DATA/video, or else over scikit-image's photos. Nodes count equal subtrees once.

Training is the `train` command in a fresh process, from start to exit, on 640x480 H.264. Memory is
its peak resident size. "Footage" is the first 300 frames of the first 640x480 clip in DATA/video
that has as many, or else a pan over the photos. "Noisy" adds noise of σ = 12 to it, and "pure
noise" is the worst case. The long run names the first clip ten times.
"""

import statistics
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

import cornersmith as cs
from benchmarks.commands import in_fresh_process
from benchmarks.footage import fitted, listed, photos
from benchmarks.timing import report
from cornersmith import generated
from cornersmith.runtime.io.gray import Pixels

FRAMES, WIDTH, HEIGHT = 300, 640, 480


def run(data: Path | None) -> None:
    clips = listed(data, "video/*")
    _report_trees(clips)
    with tempfile.TemporaryDirectory() as folder:
        _report_training(clips, Path(folder))


def _report_trees(clips: list[Path]) -> None:
    frames = [next(cs.read_frames(clip)) for clip in clips] or [photo for _, photo in photos(None)]

    def row(name: str, tree: cs.Tree, target: str = "") -> tuple[object, ...]:
        tree.verify()
        reads = statistics.mean(cs.questions_per_pixel(tree, frame, 20) for frame in frames)
        return name, f"{reads:.3f}", tree.node_count, target

    shipped = Path(generated.__file__).parent
    targets = {9: "≤ 2.43 reads; ≤ 490 nodes at ≤ 2.50"} if clips else {}
    rows = [
        row(f"shipped FAST-{n}", cs.Tree.load(shipped / f"fast{n}.json"), targets.get(n, ""))
        for n in range(9, 13)
    ]
    rows.append(row("FAST-9, --max-nodes 250", cs.train_tree(clips or frames, max_nodes=250)))
    rows.append(
        row("FAST-9 from scikit-image's photos", cs.train_tree(dict(photos(None)).values()))
    )
    rows.append(row("FAST-9 from a blank frame", cs.train_tree(np.zeros((64, 64), np.uint8))))
    report("Trees", ("tree", "reads per pixel", "nodes", "target"), rows)


def _report_training(clips: list[Path], folder: Path) -> None:
    frames = _footage(clips)
    rng = np.random.default_rng(0)
    noisy = (frame + 12 * rng.standard_normal(frame.shape, np.float32) for frame in frames)
    clean = _encoded(folder / "clean.mp4", frames)
    pure = (rng.integers(0, 256, frame.shape, np.uint8) for frame in frames)
    target = "≤ 5 s, ≤ 500 MB"
    cases = [
        ("footage", [clean], target),
        ("noisy", [_encoded(folder / "noisy.mp4", (f.clip(0, 255) for f in noisy))], target),
        ("pure noise", [_encoded(folder / "pure.mp4", pure)], ""),
        ("footage, ten times", [clean] * 10, "no more memory"),
    ]
    rows = [
        (name, FRAMES * len(sources), *_train(sources, folder / "tree.json"), goal)
        for name, sources, goal in cases
    ]
    report("Training FAST-9 at 640x480", ("input", "frames", "seconds", "MB", "target"), rows)


def _footage(clips: list[Path]) -> list[Pixels]:
    for clip in clips:
        if next(cs.read_frames(clip)).shape == (HEIGHT, WIDTH):
            frames = list(islice(cs.read_frames(clip), FRAMES))
            if len(frames) == FRAMES:
                return frames
    return list(islice(_pan(), FRAMES))


def _pan() -> Iterator[Pixels]:
    for _, photo in photos(None):
        wide = fitted(photo, WIDTH + 120, HEIGHT)
        yield from (wide[:, left : left + WIDTH] for left in range(0, 120, 3))


def _encoded(path: Path, frames: Iterable[np.ndarray]) -> Path:
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 30, {"crf": "18", "preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.astype(np.uint8), "gray")))
        container.mux(stream.encode())
    return path


def _train(sources: list[Path], output: Path) -> tuple[str, str]:
    """Return the seconds and megabytes that the command takes."""
    seconds, megabytes = in_fresh_process("train", *sources, "-o", output)
    return f"{seconds:.2f}", f"{megabytes:.0f}"
