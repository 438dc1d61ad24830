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

from cornersmith.evaluation.arguments import each_source
from cornersmith.evaluation.folders import read_sequence, sequence_folders, with_warps_read
from cornersmith.evaluation.photometric import eight_bit, random_photometric
from cornersmith.evaluation.resampling import oversampled_warp
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import Matrix, PixelWarp, random_homography, translation
from cornersmith.learner.frames import listed_names, named_pictures, sample_slot
from cornersmith.runtime.detection.detector import detect
from cornersmith.runtime.io.gray import ImageLike

Sources: TypeAlias = "ImageLike | ImageSequence | Iterable[ImageLike | ImageSequence]"
Picture = NDArray[np.uint8]

MAX_BYTES = 1 << 31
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
    for source in each_source(sources):
        if isinstance(source, ImageSequence):
            yield source, source.name
        elif isinstance(source, str | os.PathLike) and (found := sequence_folders(Path(source))):
            yield from _each(map(read_sequence, found))
        else:
            yield from ((eight_bit(pixels), name) for pixels, name in named_pictures(source))


class _Photos:
    """An even sample of photos. Of a large one, it keeps only the patches that pairs will show."""

    def __init__(self, pairs: int, rng: np.random.Generator) -> None:
        self._pairs, self._rng, self._seen = pairs, rng, 0
        self._parts: list[list[Picture]] = []  # for each photo: itself, or its patches
        self._uses = pairs  # the most pairs that one photo will serve

    def add(self, photo: Picture) -> None:
        slot = sample_slot(self._seen, self._pairs, self._rng)
        self._seen += 1
        if slot is None:
            return
        self._parts[slot : slot + 1] = [[photo]]
        before, self._uses = self._uses, -(-self._pairs // len(self._parts))
        for parts in self._parts if self._uses < before else [self._parts[slot]]:
            if parts[0].size > self._uses * _PATCH**2:
                parts[:] = [_patch(parts[0], self._rng) for _ in range(self._uses)]
            del parts[self._uses :]

    def pairs(self) -> Iterator[ImageSequence]:
        for index in range(self._pairs if self._parts else 0):
            turn, photo = divmod(index, len(self._parts))
            parts = self._parts[photo]
            yield _pair(_patch(parts[turn % len(parts)], self._rng), self._rng)


def _size(sequence: ImageSequence) -> int:
    tables = (each.table for each in sequence.warps.values() if isinstance(each, PixelWarp))
    return sum(array.nbytes for array in (*sequence.images, *tables))


def gather(sources: Sources, pairs: int, seed: int) -> tuple[list[ImageSequence], tuple[str, ...]]:
    """Return the given sequences and `pairs` rendered from any photos, and the sources' names.

    Photos are read once. Of more than `pairs` photos, a random `pairs` are kept.
    """
    sequences: list[ImageSequence] = []
    photos, held = _Photos(pairs, np.random.default_rng(seed)), 0
    names: dict[str, None] = {}
    for item, name in _each(sources):
        names[name] = None
        images = item.images if isinstance(item, ImageSequence) else [item]
        if min(chain(*(image.shape for image in images))) < SMALLEST_SIDE:
            raise ValueError(f"{name}: a picture needs {SMALLEST_SIDE} pixels a side or more")
        if not any(np.ptp(image) for image in images):
            continue  # as a fade to black gives
        if not isinstance(item, ImageSequence):
            photos.add(item)
            continue
        sequences.append(replace(with_warps_read(item), images=tuple(map(eight_bit, images))))
        held += _size(sequences[-1])
        if held > MAX_BYTES:
            raise ValueError(f"the sequences to learn from exceed {MAX_BYTES:,} bytes: give fewer")
    sequences += photos.pairs()
    if not sequences:
        raise ValueError("there are no photos or sequences to learn from, or all are blank")
    return sequences, listed_names(names)
