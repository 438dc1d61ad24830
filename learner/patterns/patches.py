"""Oriented patches of photos and of warped views of them, as `orb` sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.photometric import random_photometric
from cornersmith.evaluation.resampling import oversampled_warp
from cornersmith.evaluation.warps import Matrix, random_homography
from cornersmith.runtime.features.features import Features
from cornersmith.runtime.features.orb import orb_with_patches
from cornersmith.runtime.features.patterns import ORB_RADIUS, Pattern, within_disc
from cornersmith.runtime.geometry.warping import project

Bytes = NDArray[np.uint8]
Indices = NDArray[np.intp]

_SQUARE = np.indices((2 * ORB_RADIUS + 1,) * 2).reshape(2, -1).T - ORB_RADIUS
POINTS = _SQUARE[within_disc(_SQUARE, ORB_RADIUS)]  # all that a test may read

_FEATURES = 1000
# Two features are the same if they agree this well. The tests must put up with the rest.
_PIXELS, _LOG_SCALE, _RADIANS = 2.0, 0.2, 0.5


@dataclass(frozen=True)
class Patches:
    """Patches, and which of them show the same point.

    Attributes:
        samples: (N, len(POINTS)), the smoothed gray at each point, turned to the feature's angle.
        anchors: Rows from photos.
        partners: For each anchor, the row of the same point in a view.
        views: The range of anchors that belongs to each view, and the range of its rows.
    """

    samples: Bytes
    anchors: Indices
    partners: Indices
    views: list[tuple[slice, slice]]


@cache
def _places() -> Indices:
    """Return where each of POINTS lies in a patch, at each angle."""
    ends = np.resize(POINTS, (-(-len(POINTS) // 64) * 64, 2))
    return Pattern(np.hstack([ends, ends])).places()[:, : len(POINTS), 0]


def _sampled(image: Bytes) -> tuple[Features, Bytes]:
    features, patches = orb_with_patches(image, _FEATURES)
    places = _places()
    steps = np.rint(features.angle * len(places) / (2 * np.pi)).astype(int) % len(places)
    return features, np.take_along_axis(patches, places[steps], axis=1)


def random_view(photo: Bytes, rng: np.random.Generator) -> tuple[Bytes, Matrix]:
    """Return a photo under a strong change of view, light and focus, and the homography to it."""
    height, width = photo.shape
    homography = random_homography(
        rng, (width, height), rotation=(-180, 180), scale=(0.4, 2), tilt=(0, 55)
    )
    view = oversampled_warp(photo, homography, (width, height), fill=int(photo.mean()))
    blur = (0, 2.5 if rng.random() < 0.5 else 0)
    lit = random_photometric(view, rng, gain=(0.4, 1.1), gamma=(0.6, 1.6), blur=blur, noise=(1, 4))
    return lit, homography


def _same_points(first: Features, second: Features, homography: Matrix) -> tuple[Indices, Indices]:
    there = project(homography, first.xy)
    heading = np.stack([np.cos(first.angle), np.sin(first.angle)], axis=1)
    along = project(homography, first.xy + heading) - there
    across = project(homography, first.xy + heading[:, ::-1] * (-1, 1)) - there
    zoom = np.sqrt(np.abs(along[:, 0] * across[:, 1] - along[:, 1] * across[:, 0]))
    i, j, distance = close_pairs(
        there, second.xy.astype(float), _PIXELS * float(second.scale.max(initial=1))
    )
    turn = np.arctan2(along[i, 1], along[i, 0]) - second.angle[j]
    same = (
        (distance < _PIXELS * second.scale[j])
        & (np.abs(np.log(zoom[i] * first.scale[i] / second.scale[j])) < _LOG_SCALE)
        & (np.cos(turn) > np.cos(_RADIANS))
    )
    return i[same], j[same]


def collect(
    photos: Sequence[Bytes], views: int, rng: np.random.Generator, advance: Callable[[], None]
) -> Patches:
    """Find the features of each photo and of `views` views of it. Advances once for each view."""
    samples: list[Bytes] = []
    anchors, partners, ranges = [], [], []
    rows = pairs = 0
    for photo in photos:
        features, patches = _sampled(photo)
        samples.append(patches)
        photo_row, rows = rows, rows + len(patches)
        for _ in range(views):
            view, homography = random_view(photo, rng)
            seen, patches = _sampled(view)
            i, j = _same_points(features, seen, homography)
            samples.append(patches)
            anchors.append(photo_row + i)
            partners.append(rows + j)
            if len(i):
                ranges.append((slice(pairs, pairs + len(i)), slice(rows, rows + len(patches))))
            rows, pairs = rows + len(patches), pairs + len(i)
            advance()
    return Patches(
        np.concatenate(samples), np.concatenate(anchors), np.concatenate(partners), ranges
    )


def answers(by_point: Bytes, tests: Indices) -> NDArray[np.uint64]:
    """Run (T, 2) tests on (points, patches) samples. Return a row of packed bits for each test."""
    bits = np.packbits(by_point[tests[:, 0]] < by_point[tests[:, 1]], axis=1)
    return bits.view(np.uint64)


def ones(words: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Count the set bits of each row."""
    counts: NDArray[np.int32] = np.bitwise_count(words).sum(axis=-1, dtype=np.int32)
    return counts
