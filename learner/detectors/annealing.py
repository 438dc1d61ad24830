"""Learns a detector for repeatability itself, in the manner of FAST-ER."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.nodes import MAX_DEPTH
from cornersmith.codegen.trees.offsets import MAX_RADIUS
from cornersmith.codegen.trees.smoothing import smoothed
from cornersmith.learner.detectors.checkpoints import Checkpoint
from cornersmith.learner.detectors.distilling import distil
from cornersmith.learner.detectors.scenes import Sources, gather
from cornersmith.learner.detectors.search import Plan, Search
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.points import positive
from cornersmith.runtime.io.atomic import StrPath

MAX_PAIRS = 10_000
_SMALLEST_RADIUS, _FEWEST_OFFSETS = 3, 16
_SAVE_SECONDS = 10


def anneal_tree(
    sources: Sources,
    *,
    steps: int = 3000,
    seconds: float | None = 840,
    radius: float = 5,
    max_offsets: int = 24,
    smooth: bool = True,
    pairs: int = 480,
    seed: int = 0,
    checkpoint: StrPath | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Tree:
    """Learn a tree whose strongest corners are found again in other views.

    Args:
        sources: Photos, as `train_tree` takes them, from which pairs of views are rendered; or
            views with known warps, as `ImageSequence`s or Oxford or HPatches folders; or a mix.
        steps: How many changes to try. The same sources, options and seed give the same tree.
        seconds: Stop after this long, reading included, with the best so far. None is no limit.
        radius: How far from the centre the tree may ask, 3 to 7 pixels.
        max_offsets: How many pixels it may ask about, 16 to 64. More repeat a little better, and
            make the detector slower.
        smooth: Have the tree read the picture through a 3x3 binomial filter. That gains more than
            any choice of pixels, and costs a pixel of border and some speed.
        pairs: How many pairs to render from the photos.
        seed: Decides the rendered pairs and the changes.
        checkpoint: A file that is kept up to date. If it exists, the run goes on from it, and ends
            as it would have without the break.
        progress: Is called with the steps done and `steps`.
    """
    started = saved = time.monotonic()
    steps = whole_number("steps", steps, 0)
    pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    seed = whole_number("seed", seed, 0)
    budget = float("inf") if seconds is None else positive(seconds, "seconds")
    radius = positive(radius, "radius")
    if not _SMALLEST_RADIUS <= radius <= MAX_RADIUS:
        raise ValueError(f"radius must be from {_SMALLEST_RADIUS} to {MAX_RADIUS}, not {radius:g}")
    max_offsets = whole_number("max_offsets", max_offsets, _FEWEST_OFFSETS, MAX_DEPTH)
    plan = Plan(steps, radius, max_offsets, bool(smooth), seed)

    sequences, names = gather(sources, pairs, seed)
    if smooth:
        sequences = [replace(s, images=tuple(map(smoothed, s.images))) for s in sequences]
    file = None if checkpoint is None else Checkpoint(checkpoint, sequences, plan)
    search = Search(sequences, plan, file.load() if file else None)
    try:
        while True:
            if progress:
                progress(search.progress.step, steps)
            if search.progress.step == steps or time.monotonic() - started >= budget:
                break
            search.step()
            if file and time.monotonic() - saved >= _SAVE_SECONDS:
                file.save(search.progress)
                saved = time.monotonic()
    finally:
        if file:
            file.save(search.progress)
    images = [image for sequence in sequences for image in sequence.images]
    return replace(distil(search.progress.best, images, names), smoothed=plan.smooth)
