"""Trains a target from one picture (Taylor, Rosten and Drummond, 2009)."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from cornersmith.learner.targets.assembly import assemble
from cornersmith.learner.targets.blocks import cut_blocks
from cornersmith.learner.targets.features import Learned, learn_features
from cornersmith.learner.targets.rating import rate
from cornersmith.learner.targets.reference import Reference, read_reference
from cornersmith.learner.targets.views import plan_bins, sample_scale
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.io.gray import ImageLike
from cornersmith.runtime.targets.target import Target
from cornersmith.runtime.targets.target_file import check_name
from cornersmith.runtime.threads import cores, map_in_threads

MIN_BYTES = 16_000

# An extent is the square root of the target's area, in the pixels of a view or of a layer.
_SCALE_SPACING = 2 ** (1 / 3)
_SCALE_EXTENTS = (32, 340)
_LAYER_SPACING = 2**0.5
_LAYER_EXTENTS = (28, 460)
_PIXELS_A_SCALE = 4e6
_VIEWS = (24, 300)
_PIXELS_A_FEATURE, _MOST_FEATURES = 20, 300
_PIXELS_A_BLOCK, _FEWEST_BLOCKS = 320, 150


def _extents(reference: Reference, span: tuple[float, float], spacing: float) -> list[float]:
    """Return a geometric series of extents, up to about the reference's own."""
    largest = min(
        span[1] * min(1, 2 * reference.filled) ** 0.5,
        1.1 * reference.extent / reference.finest_step,
    )
    count = max(1, 1 + int(np.log(largest / span[0]) / np.log(spacing)))
    return [span[0] * spacing**i for i in range(count)]


def _learn_scale(reference: Reference, extent: float, seed: int) -> Learned:
    count = int(np.clip(_PIXELS_A_SCALE * reference.filled / extent**2, *_VIEWS))
    rng = np.random.default_rng([seed, 0, int(extent)])
    sample = sample_scale(
        reference, reference.extent / extent, _SCALE_SPACING, plan_bins(count), rng
    )
    return learn_features(sample, int(min(_MOST_FEATURES, extent**2 / _PIXELS_A_FEATURE)))


def train_target(
    image: ImageLike,
    name: str | None = None,
    *,
    mask: ImageLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    max_bytes: int | None = None,
) -> Target:
    """Learn how a flat picture looks from any viewpoint, so that a `Locator` can find it.

    A picture that is blank, or has too little detail ever to be found, raises ValueError.

    Args:
        image: A gray array, a PIL image or a path: the target seen square on.
        name: What sightings are called. The default is a path's stem, or "target".
        mask: Zero outside the target. The default is the picture's transparency, if it has any.
        seed: The same picture and seed give the same target, whatever the number of threads.
        threads: The default is every core.
        progress: Called with the steps done and their total, as each ends.
        max_bytes: Leave out the least useful parts, until both the target's file and a locator's
            constant data for it are no larger than this.
    """
    if name is None:
        name = Path(image).stem if isinstance(image, str | os.PathLike) else "target"
    check_name(name)
    seed = whole_number("seed", seed, 0)
    threads = whole_number("threads", cores() if threads is None else threads, 1)
    if max_bytes is not None:
        max_bytes = whole_number("max_bytes", max_bytes, MIN_BYTES)
    reference = read_reference(image, mask)

    extents = _extents(reference, _SCALE_EXTENTS, _SCALE_SPACING)
    steps, lock = iter(range(len(extents) + 3)), threading.Lock()

    def step_done() -> None:
        if progress is not None:
            with lock:
                progress(next(steps), len(extents) + 2)

    def learn(extent: float) -> Learned:
        learned = _learn_scale(reference, extent, seed)
        step_done()
        return learned

    step_done()
    scales = map_in_threads(learn, extents[::-1], threads)[::-1]  # the longest job first
    layers = {}
    for extent in _extents(reference, _LAYER_EXTENTS, _LAYER_SPACING):
        quota = max(_FEWEST_BLOCKS, int(extent**2 / _PIXELS_A_BLOCK))
        step = reference.extent / extent
        layers[step] = cut_blocks(reference.raster(step), quota)
    target = assemble(name, reference, scales, layers, max_bytes)
    step_done()
    rating, advice = rate(target, reference, seed)
    step_done()
    return replace(target, rating=rating, advice=advice)
