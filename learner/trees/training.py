"""From frames to a tree: count the ring patterns, then learn from the counts."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from cornersmith.codegen.trees.model import Training, Tree
from cornersmith.codegen.trees.ring import checked_arc_length
from cornersmith.learner.trees.growing import grow
from cornersmith.learner.trees.patterns import PatternCounts, Tally
from cornersmith.learner.trees.questions import mean_questions, threshold_for
from cornersmith.learner.trees.sample import Sample
from cornersmith.learner.trees.screen import learn_screen
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.io.frames import Footage
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels

_MAX_NAMES = 100


def train_tree(
    frames: ImageLike | Iterable[ImageLike],
    n: int = 9,
    threshold: int | None = None,
    *,
    max_nodes: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Tree:
    """Learn an exact FAST-`n` tree that asks few questions about footage like `frames`.

    `frames` is a gray array, a PIL image or the path of a video, picture, folder or glob, or any
    iterable of those; it is read once, a frame at a time. `threshold` is as in `detect`: 20 by
    default, or that share of a 16-bit frame's range. It shapes the order of the questions only,
    and the tree is exact at every threshold. `max_nodes` caps the size, at the cost of more
    questions. `progress` is called with the number of frames read so far.
    """
    n = checked_arc_length(n)
    if max_nodes is not None:
        max_nodes = whole_number("max_nodes", max_nodes, 1)
    tally = Tally()
    names: dict[str, None] = {}
    thresholds: set[int] = set()
    count = 0
    for count, (pixels, name) in enumerate(_named_frames(frames), 1):
        level = threshold_for(threshold, pixels)
        tally.add(pixels, level)
        thresholds.add(level)
        names[name] = None
        if progress:
            progress(count)
    if not count:
        raise ValueError("there are no frames to train on")
    patterns = tally.counts()
    del tally
    tree = learn_tree(patterns, n, max_nodes)
    training = Training(
        _listed(names),
        count,
        patterns.total,
        thresholds.pop() if len(thresholds) == 1 else None,
        round(mean_questions(tree, patterns), 4),
    )
    return replace(tree, training=training)


def learn_tree(patterns: PatternCounts, n: int = 9, max_nodes: int | None = None) -> Tree:
    """Learn a tree and its screen from counts, which may be the sum of several sources'."""
    sample = Sample.joined([Sample.of(patterns), Sample.prior()])
    tree = Tree(n, grow(n, sample, max_nodes), learn_screen(n, sample))
    tree.verify()
    return tree


def _named_frames(frames: ImageLike | Iterable[ImageLike]) -> Iterator[tuple[Pixels, str]]:
    """Yield each frame with a name for its source that gives away nothing of the machine."""
    if isinstance(frames, np.ndarray):
        is_stack = frames.ndim == 4 or (frames.ndim == 3 and frames.shape[2] > 4)
        is_many = is_stack or (frames.ndim == 1 and frames.dtype.kind in "OU")
    else:
        is_many = not isinstance(frames, str | bytes)
    for source in frames if is_many and isinstance(frames, Iterable) else [frames]:
        if not isinstance(source, str | os.PathLike):
            yield as_pixels(source), "frames in memory"  # type: ignore[arg-type]
            continue
        footage = Footage(source)
        for frame in footage:
            in_sequence = frame.time is None and len(footage.files) > 1
            folder = frame.source.absolute().parent.name
            yield frame.pixels, f"{folder}/" if in_sequence else frame.source.name


def _listed(names: dict[str, None]) -> tuple[str, ...]:
    more = [f"and {len(names) - _MAX_NAMES} more"] if len(names) > _MAX_NAMES else []
    return (*islice(names, _MAX_NAMES), *more)
