"""From frames to a tree: count the ring patterns, then learn from the counts."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from cornersmith.codegen.trees.model import Training, Tree
from cornersmith.codegen.trees.ring import checked_arc_length
from cornersmith.evaluation.arguments import each_source
from cornersmith.learner.frames import listed_names
from cornersmith.learner.trees.counting import Counter, counter_for
from cornersmith.learner.trees.growing import grow
from cornersmith.learner.trees.patterns import PatternCounts
from cornersmith.learner.trees.questions import mean_questions
from cornersmith.learner.trees.sample import Sample
from cornersmith.learner.trees.screen import learn_screen
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.batches.batch import Batch
from cornersmith.runtime.batches.workers import Workers
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.io.sources import OnError, list_files

Counted = Generator[tuple[int, str], None, None]  # each frame's threshold, and its source's name


class NoFramesError(ValueError):
    """No source gave a frame."""


def train_tree(
    frames: ImageLike | Iterable[ImageLike],
    n: int = 9,
    threshold: int | None = None,
    *,
    max_nodes: int | None = None,
    progress: Callable[[int], object] | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    on_error: OnError | None = None,
) -> Tree:
    """Learn an exact FAST-`n` tree that asks few questions about footage like `frames`.

    `frames` is a gray array, a PIL image or the path of a video, picture, folder or glob, or any
    iterable of those; it is read once, a frame at a time. `threshold` is as in `detect`: 20 by
    default, or that share of a 16-bit frame's range. It shapes the order of the questions only,
    and the tree is exact at every threshold. `max_nodes` caps the size, at the cost of more
    questions. `progress` is called with the number of frames read so far. Files are shared
    between `workers` as in `map_frames`, with the same tree as from one.
    """
    with Workers(executor, workers) as pool:
        counter = counter_for(pool, threshold)
        return _train(_count_any(frames, counter, pool, on_error), counter, n, max_nodes, progress)


def train_on_batch(
    batch: Batch,
    named: Iterable[str],
    n: int,
    threshold: int | None,
    max_nodes: int | None,
    progress: Callable[[int], object],
) -> Tree:
    """Do as `train_tree` does, on the files that were listed from the sources `named`."""
    counter = counter_for(batch.workers, threshold)
    counted = _count_files(batch, counter, set(map(Path, named)))
    return _train(counted, counter, n, max_nodes, progress)


def _train(
    counted: Counted,
    counter: Counter,
    n: int,
    max_nodes: int | None,
    progress: Callable[[int], object] | None,
) -> Tree:
    n = checked_arc_length(n)
    if max_nodes is not None:
        max_nodes = whole_number("max_nodes", max_nodes, 1)
    names: dict[str, None] = {}
    thresholds: set[int] = set()
    count = 0
    with closing(counted):
        for count, (level, name) in enumerate(counted, 1):
            thresholds.add(level)
            names[name] = None
            if progress:
                progress(count)
    if not count:
        raise NoFramesError("there are no frames to train on")
    patterns = counter.total()
    tree = learn_tree(patterns, n, max_nodes)
    training = Training(
        listed_names(names),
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


def _count_any(
    frames: ImageLike | Iterable[ImageLike],
    counter: Counter,
    workers: Workers,
    on_error: OnError | None,
) -> Counted:
    sources = each_source(frames)
    for are_paths, run in groupby(sources, lambda source: isinstance(source, str | os.PathLike)):
        if are_paths:
            named = list(run)
            batch = Batch(list_files(named, on_error), workers, on_error)
            yield from _count_files(batch, counter, set(map(Path, named)))
        else:
            yield from ((counter.count(as_pixels(image)), "frames in memory") for image in run)


def _count_files(batch: Batch, counter: Counter, named: Collection[Path]) -> Counted:
    """The names give away nothing of the machine. A folder's pictures go by the folder's."""
    with closing(batch.run(counter)) as results:
        for frame in results:
            in_sequence = frame.time is None and frame.source not in named
            folder = frame.source.absolute().parent.name
            yield frame.value, f"{folder}/" if in_sequence else frame.source.name
