"""The views that annealing learns from: the user's own sequences, or pairs rendered from photos."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.folders import read_sequence, sequence_folders
from cornersmith.evaluation.photometric import eight_bit, random_photometric
from cornersmith.evaluation.resampling import oversampled_warp
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import Matrix, random_homography, translation
from cornersmith.learner.frames import named_pictures
from cornersmith.learner.trees.training import listed_names
from cornersmith.runtime.detection.detector import detect
from cornersmith.runtime.io.gray import ImageLike

Sources: TypeAlias = "ImageLike | ImageSequence | Iterable[ImageLike | ImageSequence]"
Picture = NDArray[np.uint8]

MAX_PIXELS = 1 << 31
SMALLEST_SIDE = 64
_SIZE = 328, 240
_PATCH = 800  # pixels of a photo that a pair may see, along each axis
_LEAST_SCALE = 0.4
_WARP_ERROR = 0.4  # pixels; no real scene is quite flat, and no real lens quite true


def _patch(photo: Picture, rng: np.random.Generator) -> Picture:
    """Cut out the surroundings of a corner, since blank regions teach nothing."""
    corners = detect(photo, max_corners=1000).xy
    centre = rng.choice(corners)[::-1] if len(corners) else (0, 0)
    sides = np.minimum(photo.shape, _PATCH)
    top, left = np.clip(centre - sides // 2, 0, photo.shape - sides)
    return photo[top : top + sides[0], left : left + sides[1]].copy()


def _view(texture: Picture, homography: Matrix, rng: np.random.Generator) -> Picture:
    sharp = oversampled_warp(texture, homography, _SIZE)
    blur = 3.2 * rng.random() ** 6
    return random_photometric(sharp, rng, gain=(0.55, 1.1), blur=(blur, blur), noise=(0.5, 2))


def _pair(patch: Picture, rng: np.random.Generator) -> ImageSequence:
    """Render two views. Some differ mostly in focus and light, and some in zoom and tilt too."""
    change = rng.random()
    turn, zoom = 180 if rng.random() < 0.4 else 10, np.exp(0.8 * change)
    move = random_homography(
        rng, _SIZE, rotation=(-turn, turn), scale=(1, zoom), tilt=(0, 50 * change**0.5), shift=0.02
    )
    margin = _PATCH
    texture = np.pad(patch, margin, "symmetric")
    # Neither view magnifies the photo, which would blur it as no real zoom does.
    scale = max(_LEAST_SCALE, rng.uniform(0.55, 0.85) / zoom)
    centre = (np.array(texture.shape[::-1]) + rng.random(2)) / 2
    first = translation(*np.divide(_SIZE, 2)) @ np.diag([scale, scale, 1]) @ translation(*-centre)
    views = [_view(texture, each, rng) for each in (first, move @ first)]
    return ImageSequence.planar("pair", views, [translation(*rng.normal(0, _WARP_ERROR, 2)) @ move])


def _each(sources: Any) -> Iterator[tuple[ImageSequence | Picture, str]]:
    is_many = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | np.ndarray)
    for source in sources if is_many else [sources]:
        if isinstance(source, ImageSequence):
            yield source, source.name
        elif isinstance(source, str | os.PathLike) and (found := sequence_folders(Path(source))):
            yield from _each(map(read_sequence, found))
        else:
            yield from ((eight_bit(pixels), name) for pixels, name in named_pictures(source))


def gather(sources: Sources, pairs: int, seed: int) -> tuple[list[ImageSequence], tuple[str, ...]]:
    """Return the given sequences and `pairs` rendered from any photos, and the sources' names.

    Photos are read once. Of more than `pairs` photos, a random `pairs` are kept.
    """
    rng = np.random.default_rng(seed)
    given: list[ImageSequence] = []
    photos: list[Picture] = []
    names: dict[str, None] = {}
    seen = held = 0
    for item, name in _each(sources):
        names[name] = None
        images = item.images if isinstance(item, ImageSequence) else [item]
        if min(chain(*(image.shape for image in images))) < SMALLEST_SIDE:
            raise ValueError(f"{name}: a picture needs {SMALLEST_SIDE} pixels a side or more")
        if not any(np.ptp(image) for image in images):
            continue  # as a fade to black gives
        if isinstance(item, ImageSequence):
            given.append(replace(item, images=tuple(map(eight_bit, images))))
            held += sum(image.size for image in images)
        elif (slot := seen if seen < pairs else int(rng.integers(seen + 1))) < pairs:
            held += item.size - (photos[slot].size if slot < seen else 0)
            photos[slot : slot + 1] = [item]
        seen += not isinstance(item, ImageSequence)
        if held > MAX_PIXELS:
            raise ValueError(f"the pictures to learn from exceed {MAX_PIXELS:,} pixels: give fewer")
    if not given and not photos:
        raise ValueError("there are no photos or sequences to learn from, or all are blank")
    rendered = [_pair(_patch(photos[i % len(photos)], rng), rng) for i in range(pairs) if photos]
    return given + rendered, listed_names(names)
