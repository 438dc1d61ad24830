"""Learns a pattern of tests from photos."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
from PIL import Image

from cornersmith.evaluation.photometric import eight_bit
from cornersmith.learner.frames import named_pictures, sample_slot
from cornersmith.learner.patterns.greedy import choose_uncorrelated
from cornersmith.learner.patterns.patches import POINTS, Bytes, collect
from cornersmith.learner.patterns.triplets import choose_by_triplets
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.features.patterns import Pattern, checked_bits
from cornersmith.runtime.io.gray import ImageLike, Pixels

METHODS = {"pairs": choose_by_triplets, "greedy": choose_uncorrelated}
MAX_VIEWS = 1000
_MAX_PHOTOS = 100
_MAX_AREA = 640 * 480
_LEAST_SIDE = 64
_LEAST_PAIRS = 200


def _shrunk(pixels: Pixels) -> Bytes:
    picture = Image.fromarray(eight_bit(pixels))
    factor = min(1, max((_MAX_AREA / pixels.size) ** 0.5, _LEAST_SIDE / min(pixels.shape)))
    size = round(picture.width * factor), round(picture.height * factor)
    # Only a very long strip is still large, and the start of it will do.
    return np.asarray(picture.resize(size, Image.Resampling.LANCZOS))[:2048, :2048]


def _sample(
    frames: Iterable[tuple[Pixels, str]], most: int, rng: np.random.Generator
) -> list[tuple[Bytes, str]]:
    """Keep an even sample of named frames, so that a long video needs no more memory."""
    kept: list[tuple[Bytes, str]] = []
    usable = (frame for frame in frames if min(frame[0].shape) >= _LEAST_SIDE)
    for seen, (pixels, name) in enumerate(usable):
        if (slot := sample_slot(seen, most, rng)) is not None:
            kept[slot : slot + 1] = [(_shrunk(pixels), name)]
    if not kept:
        raise ValueError(f"there is no photo of at least {_LEAST_SIDE}×{_LEAST_SIDE} pixels")
    return kept


def train_pattern(
    photos: ImageLike | Iterable[ImageLike],
    *,
    method: str = "pairs",
    bits: int = 256,
    views: int = 200,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Pattern:
    """Learn the tests of a descriptor, for `orb(pattern=...)`.

    Args:
        photos: Pictures, or anything that `read_frames` takes. At most 100 are drawn from them.
        method: "pairs" chooses the tests that best match warped views of the photos, and that
            share few points. "greedy" is the ORB paper's search for balanced, uncorrelated tests.
        bits: The number of tests, a multiple of 64.
        views: How many warped views to learn from, shared among the photos.
        seed: The same photos and seed give the same pattern.
        progress: Is called with the steps done and their total.
    """
    if method not in METHODS:
        raise ValueError(f'method must be "pairs" or "greedy", not {method!r}')
    bits, views = checked_bits(bits), whole_number("views", views, 1, MAX_VIEWS)
    seed = whole_number("seed", seed, 0)
    rng = np.random.default_rng(seed)
    frames = named_pictures(photos, "frames in memory")
    sample, names = zip(*_sample(frames, min(_MAX_PHOTOS, views), rng), strict=True)
    views_each = views // len(sample)
    steps = count(1)

    def advance() -> None:
        if progress:
            progress(next(steps), views_each * len(sample) + bits)

    patches = collect(sample, views_each, rng, advance)
    if len(patches.anchors) < _LEAST_PAIRS:
        raise ValueError(
            f"only {len(patches.anchors)} features were found again in warped views, and "
            f"{_LEAST_PAIRS} are needed: use photos with more texture, or more views"
        )
    tests = POINTS[METHODS[method](patches, bits, rng, advance)].reshape(bits, 4)
    recipe = {
        "method": method,
        "views": views,
        "seed": seed,
        "sources": list(dict.fromkeys(names)),
        "photos": len(sample),
        "patches": len(patches.samples),
        "pairs": len(patches.anchors),
    }
    return Pattern(tests, recipe)
